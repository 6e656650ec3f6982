package warm

import "golang.org/x/sys/unix"

// InLargePages gives a part of the heap that is to come in large pages once it is touched. Where a
// fleet lies in those, a fetch seldom has to look its page up first.
func InLargePages(size int64) []byte {
	memory := make([]byte, size)
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // A refusal costs only time.
	return memory
}
