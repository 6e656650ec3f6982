//go:build !linux

package warm

// InLargePages gives nothing: only Linux takes such advice.
func InLargePages(int64) []byte { return nil }
