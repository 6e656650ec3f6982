package warm

import "golang.org/x/sys/unix"

// PreferLargePages asks for memory that is yet to be touched to come in large pages. Where a fleet
// lies in those, a fetch seldom has to look its page up first.
func PreferLargePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // A refusal costs only time.
}
