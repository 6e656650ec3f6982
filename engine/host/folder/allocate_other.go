//go:build !linux

package folder

import "os"

func allocate(file *os.File, offset, length int64) error { return fill(file, offset, length) }
