package folder

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func allocate(file *os.File, offset, length int64) error {
	err := unix.Fallocate(int(file.Fd()), 0, offset, length)
	if errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.EINTR) {
		return fill(file, offset, length)
	}
	return err
}
