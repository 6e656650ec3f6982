package folder

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/mqesim/mqesim/internal/units"
)

// SyncNames has nothing to do, as Windows cannot sync a folder.
func SyncNames(string) error { return nil }

func isFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

func isPastLimit(err error) bool { return errors.Is(err, windows.ERROR_FILE_TOO_LARGE) }

func placeOf(path string) string {
	machine, _ := os.Hostname()
	whole, _ := filepath.Abs(path)
	return strings.ToLower(machine + " " + whole)
}

func room(path string) units.Size {
	free := uint64(units.GiB)
	if name, err := windows.UTF16PtrFromString(path); err == nil {
		_ = windows.GetDiskFreeSpaceEx(name, &free, nil, nil) // or it is taken to be large
	}
	return units.Size(free)
}
