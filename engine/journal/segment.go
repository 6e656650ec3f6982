package journal

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/mqesim/mqesim/internal/units"
)

// Format is the version of what this package and its callers write.
const Format = 1

const extension, damagedSuffix = ".journal", ".damaged"

type segment struct {
	name       string
	file       [1]File // as FS.Sync takes it
	start, end Position
	damaged    bool
}

func (s *segment) size() units.Size { return units.Size(s.end - s.start) }

// before reports whether all of the segment lies before a position.
func (s *segment) before(position Position) bool { return s.start < position && s.end <= position }

func segmentName(identity Identity, start Position) string {
	name := hex.AppendEncode(make([]byte, 0, 48), binary.BigEndian.AppendUint64(nil, uint64(identity)))
	name = hex.AppendEncode(append(name, '-'), binary.BigEndian.AppendUint64(nil, uint64(start)))
	return string(strconv.AppendInt(append(name, extension...), Format, 10))
}

// parseSegmentName gives a format of 0 for a file that is no segment. A newer format may name its
// files in any way.
func parseSegmentName(name string) (identity Identity, start Position, format uint64) {
	stem, version, _ := strings.Cut(name, extension)
	if format, _ = strconv.ParseUint(version, 10, 16); format > Format {
		return 0, 0, format
	}
	first, second, _ := strings.Cut(stem, "-")
	id, _ := strconv.ParseUint(first, 16, 64)
	position, _ := strconv.ParseUint(second, 16, 61)
	// Only names written in full sort by position.
	if name != segmentName(Identity(id), Position(position)) {
		return 0, 0, 0
	}
	return Identity(id), Position(position), Format
}
