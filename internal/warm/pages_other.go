//go:build !linux

package warm

// PreferLargePages does nothing: only Linux takes such advice.
func PreferLargePages([]byte) {}
