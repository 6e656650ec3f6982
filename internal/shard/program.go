package shard

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"
)

const unknownVersion = "(devel)"

// Version is that of the program.
func Version() string {
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" {
		return info.Main.Version
	}
	return unknownVersion
}

// Build is a checksum of the program. It is that of no bytes if the program cannot be read, which
// leaves only its version to go by.
var Build = sync.OnceValue(func() string {
	sum := crc32.NewIEEE()
	path, _ := os.Executable()
	if program, err := os.Open(path); err == nil {
		_, _ = io.Copy(sum, program)
		_ = program.Close()
	}
	return fmt.Sprintf("%08x", sum.Sum32())
})

// buildUnder is empty for a version that fixes the source, so that builds for several processors may share work.
func buildUnder(version string) string {
	if version == unknownVersion || strings.HasSuffix(version, "+dirty") {
		return Build()
	}
	return ""
}
