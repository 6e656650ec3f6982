//go:build !linux

package tuning

// runAsBatch does nothing: only Linux has a policy for processes that just compute.
func runAsBatch() {}
