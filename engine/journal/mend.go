package journal

import (
	"slices"

	"github.com/mqesim/mqesim/internal/collections"
)

// Segments picks a journal's files from a folder's names, oldest first.
func Segments(names []string) (segments []string, identity Identity, err error) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		switch own, _, format := parseSegmentName(name); {
		case format > Format:
			return nil, 0, ErrNewerFormat
		case format > 0 && len(segments) > 0 && own != identity:
			err = ErrMixed
		case format > 0:
			segments, identity = append(segments, name), own
		}
	}
	return segments, identity, err
}

// Mend fills the holes in a segment with the sound records of a copy. It never replaces a sound
// record, and counts those that it took.
func Mend(name string, content, copied []byte) (mended []byte, taken int) {
	identity, start, _ := parseSegmentName(name)
	sound := appendSound(nil, content, identity, start)
	mended = slices.Clone(content)
	for _, spare := range appendSound(nil, copied, identity, start) {
		for len(sound) > 0 && sound[0].end <= spare.start {
			sound = sound[1:]
		}
		if len(sound) == 0 || sound[0].start >= spare.end {
			from, to := int(spare.start-start), int(spare.end-start)
			mended = append(mended, make([]byte, max(0, to-len(mended)))...)
			copy(mended[from:], copied[from:to])
			taken++
		}
	}
	return mended, taken
}

// appendSound appends the sound records of a segment.
func appendSound(records []record, content []byte, identity Identity, start Position) []record {
	for offset := 0; offset < len(content); offset++ {
		if found, sound := readRecord(content[offset:], identity, start+Position(offset)); sound {
			records, offset = collections.Append(records, found), int(found.end-start)-1
		}
	}
	return records
}
