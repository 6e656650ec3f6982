//go:build !linux

package tuning

// RunAsBatch does nothing: only Linux has a policy for processes that just compute.
func RunAsBatch() {}
