package journal

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/internal/units"
)

// Damage is a stretch of the journal that had been synced and cannot be read.
type Damage struct {
	File string
	At   Position
	Size units.Size
}

// Replay is given each sound record's payload, oldest first. The bytes are not used again.
type Replay func(at Position, payload []byte) error

// Open recovers the journal in a folder, or begins one. If there was one, Holds is false until a
// sync, which Open begins, has proved all that was replayed.
func Open(config Config, replay Replay) (*Journal, []Damage, error) {
	j := &Journal{fs: config.FS, identity: config.Identity, record: -1, syncing: -1, sealed: true}
	j.leastSize = max(cmp.Or(config.SegmentSize, DefaultSegmentSize), minSegmentSize)
	if j.spare = config.Spare; j.spare == nil {
		j.spare = new([]byte)
	}
	j.HasRoom(0)
	r := recovery{Journal: j}
	if err := r.read(); err != nil || len(j.segments) == 0 {
		return j, nil, err
	}
	r.findEnd()
	damage := r.findDamage()
	for _, record := range r.records {
		if err := replay(record.start, record.payload); err != nil {
			return nil, nil, err
		}
	}
	return j, damage, r.prove()
}

type recovery struct {
	*Journal
	contents [][]byte   // of each segment
	soundTo  []Position // where each segment's first unreadable byte is, or its end
	records  []record   // the sound ones
}

func (r *recovery) read() error {
	names, err := r.fs.List()
	if err != nil || len(names) == 0 {
		return err
	}
	if names, _, err = Segments(names); err != nil {
		return err
	}
	for _, name := range names {
		identity, start, _ := parseSegmentName(name)
		r.identity, r.segments = identity, append(r.segments, segment{name: name, start: start})
	}
	for i := 0; i < len(r.segments) && err == nil; i++ {
		err = r.readSegment(i)
	}
	return err
}

// readSegment ignores whatever lies beyond the start of the next segment.
func (r *recovery) readSegment(place int) (err error) {
	s := &r.segments[place]
	if s.file[0], err = r.fs.Open(s.name); err != nil {
		return err
	}
	content, err := s.file[0].Read()
	if s.end = s.start + Position(len(content)); place+1 < len(r.segments) {
		s.end = min(s.end, r.segments[place+1].start)
	}
	content = content[:s.size()]
	soundTo, earlier := s.start, len(r.records)
	r.records = appendSound(r.records, content, r.identity, s.start)
	for _, found := range r.records[earlier:] {
		if found.start == soundTo {
			soundTo = found.end
		}
	}
	r.contents, r.soundTo = append(r.contents, content), append(r.soundTo, soundTo)
	return err
}

// findEnd cuts the torn tail: all from the first hole that nothing shows to have been synced. Sound
// records beyond it go too, or a later mark would vouch for a message that is gone.
func (r *recovery) findEnd() {
	for _, record := range r.records {
		r.synced = max(r.synced, record.synced)
	}
	r.written = r.synced
	for i, record := range r.records {
		if record.start > r.written {
			r.records = r.records[:i]
			break
		}
		r.written, r.floor = max(r.written, record.end), max(r.floor, record.floor)
	}
	r.records = slices.DeleteFunc(r.records, func(record record) bool { return record.start < r.floor })
	if len(r.records) == 0 && r.segments[0].start > r.written {
		// The only records left of a long journal were damaged. Positions go on from where they were.
		r.synced, r.written, r.floor = r.segments[0].start, r.segments[0].start, r.segments[0].start
	}
}

func (r *recovery) findDamage() (damage []Damage) {
	// This includes a segment that was copied forward, but not yet set aside.
	for i := range r.segments {
		r.segments[i].damaged = r.soundTo[i] < min(r.segments[i].end, r.written)
	}
	expected := r.floor
	note := func(until Position) {
		if until > expected {
			name := r.segments[max(0, r.segmentAt(expected))].name
			damage = append(damage, Damage{name, expected, units.Size(until - expected)})
		}
	}
	for _, record := range r.records {
		note(record.start)
		expected = record.end
	}
	note(r.written)
	return damage
}

func (r *recovery) segmentAt(position Position) int {
	after, _ := slices.BinarySearchFunc(r.segments, position+1, func(s segment, p Position) int { return cmp.Compare(s.start, p) })
	return after - 1
}

// prove makes the disk hold exactly what was replayed. The tail may have been read from a cache,
// even one whose sync failed, so it is written again. Nothing new is written until this is synced,
// or it could be mixed with a tail whose cutting was undone.
func (r *recovery) prove() error {
	// The first segment stays, even if it is empty, because its name holds the identity.
	last := max(0, r.segmentAt(r.written))
	for _, s := range r.segments[last+1:] {
		if err := r.fs.Remove(s.name); err != nil {
			return err
		}
	}
	r.segments = r.segments[:last+1]
	first := max(0, r.segmentAt(r.synced))
	for i := first; i <= last; i++ {
		if err := r.rewrite(&r.segments[i], r.contents[i]); err != nil {
			return err
		}
	}
	r.sealed = r.segments[last].end != r.written
	r.measureSegments()
	r.recovering, r.folderDirty = true, true
	r.required, r.wanted = r.written, r.written
	r.syncFrom(first)
	return nil
}

func (r *recovery) rewrite(s *segment, content []byte) error {
	if s.end > r.written {
		s.end = max(r.written, s.start)
		if err := s.file[0].Truncate(int64(s.size())); err != nil {
			return err
		}
	}
	if from := max(r.synced, s.start); from < s.end {
		return s.file[0].WriteAt(content[from-s.start:s.size()], int64(from-s.start))
	}
	return nil
}
