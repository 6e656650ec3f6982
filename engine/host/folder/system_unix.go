//go:build unix

package folder

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/mqesim/mqesim/internal/units"
)

// SyncNames makes the making and removing of a folder's files last.
func SyncNames(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func isFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func isPastLimit(err error) bool { return errors.Is(err, unix.EFBIG) }

// placeOf leaves out the device, whose number may change when the machine starts.
func placeOf(path string) string {
	var info unix.Stat_t
	_ = unix.Stat(path, &info) // It has just been locked.
	return "inode " + strconv.FormatUint(info.Ino, 10)
}

// room is the least of what is free and how large a file may be.
func room(path string) units.Size {
	most := uint64(units.GiB)
	var disk unix.Statfs_t
	if unix.Statfs(path, &disk) == nil {
		most = min(most, disk.Bavail*uint64(disk.Bsize))
	}
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil {
		most = min(most, limit.Cur)
	}
	return units.Size(most)
}
