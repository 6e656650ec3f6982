// Package journal keeps a queue manager's state as checksummed records in segment files, and reads
// it back after a crash. It does not know what the records mean.
//
// A position counts bytes from the journal's first ever. A segment is named
// IDENTITY-POSITION.journalFORMAT and holds only records, so no header can take the rest with it:
//
//	length  guard  checksum  position-synced  position-floor  payload
//	  4       2       4           number          number
//
// A record's payload is replayed whole or not at all. The caller's duties, in order: put what
// changed in the Room; call Require if something will depend on it; Flush; and let nothing that
// depends on it out until Holds says so.
package journal

import (
	"errors"
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
)

// Position is a place in a journal.
type Position int64

// Identity is drawn when a journal is made.
type Identity uint64

// Config is what a journal needs.
type Config struct {
	FS FS
	// Identity is used if the folder holds no journal.
	Identity Identity
	// SegmentSize is the least size at which a segment is ended. 0 is DefaultSegmentSize, and
	// less than 192 bytes counts as that.
	SegmentSize units.Size
	// Spare, if not nil, is a buffer that journals on one goroutine pass around, so that a quiet one holds none.
	Spare *[]byte
}

// DefaultSegmentSize is small so that a quiet queue manager's journal is. Segments grow with what
// is stored and with how fast it is written.
const DefaultSegmentSize = 2 * units.KiB

// A record ends at the first boundary past this size, so that damage costs little.
const recordSize = 2 << 10

// Journal is an open journal.
type Journal struct {
	fs       FS
	identity Identity

	buffer []byte // what lies beyond written
	spare  *[]byte
	record int // where in buffer the open record begins, or -1

	written  Position
	synced   Position
	syncing  Position // where the sync under way reaches, or -1
	required Position // what the caller's effects wait for
	wanted   Position // what is to be synced; at least required

	segments    []segment // oldest first
	sealed      bool      // the next write begins a segment
	folderDirty bool
	recovering  bool
	space
}

// Identity names this journal.
func (j *Journal) Identity() Identity { return j.identity }

// End is the position of what is appended next.
func (j *Journal) End() Position { return j.written + Position(len(j.buffer)) }

// Room returns the open record, with room for so many more bytes. The caller appends at most those,
// and hands the slice to Filled.
func (j *Journal) Room(size int) []byte {
	if j.record < 0 || cap(j.buffer)-len(j.buffer) < size {
		j.makeRoom(size)
	}
	return j.buffer
}

// Filled takes back the slice from Room.
func (j *Journal) Filled(b []byte) { j.buffer = j.buffer[:len(b)] }

// openRecord has a record written, even if nothing is put in it.
func (j *Journal) openRecord() { j.Room(0) }

func (j *Journal) makeRoom(size int) {
	if j.buffer == nil {
		j.buffer, *j.spare = *j.spare, nil
	}
	if size += headerRoom; cap(j.buffer)-len(j.buffer) < size {
		j.buffer = slices.Grow(j.buffer, size+len(j.buffer))
	}
	if j.record < 0 {
		j.record = len(j.buffer)
		j.Filled(beginRecord(j.buffer, j.End(), j.synced, j.floor))
	}
}

// Boundary says that what comes next need not happen together with what came before.
func (j *Journal) Boundary() {
	if j.record >= 0 && len(j.buffer)-j.record >= recordSize {
		j.endRecord()
	}
}

func (j *Journal) endRecord() {
	if j.record >= 0 {
		sealRecord(j.buffer[j.record:], j.identity, j.written+Position(j.record))
		j.record = -1
	}
}

// Require has all that was appended so far synced, and makes Required wait for it.
func (j *Journal) Require() {
	j.required = j.End()
	j.wanted = j.required
}

// RequireIdentity has the journal's identity synced, if it never was.
func (j *Journal) RequireIdentity() {
	if j.synced == 0 && j.required == 0 {
		j.openRecord()
		j.Require()
	}
}

// Required is the position that something which depends on the journal as it stands must wait for.
func (j *Journal) Required() Position { return j.required }

// Holds reports whether all is written, and synced up to the position.
func (j *Journal) Holds(position Position) bool {
	return position <= j.synced && len(j.buffer) == 0 && !j.recovering
}

// Pending reports whether Reclaimable or Flush may have anything to do.
func (j *Journal) Pending() bool {
	return len(j.buffer) > 0 || j.syncing < 0 && (j.wanted > j.synced || j.wasteful)
}

// Flush writes what was appended, and begins a sync if one is wanted. After ErrFull it may be
// called again. After any other error the journal must not be used.
func (j *Journal) Flush(now time.Duration) error {
	var err error
	if len(j.buffer) > 0 && !j.recovering {
		err = j.write(now)
	}
	if j.syncing < 0 && min(j.wanted, j.written) > j.synced {
		j.beginSync()
	}
	return err
}

func (j *Journal) write(now time.Duration) error {
	j.endRecord()
	if j.sealed {
		if err := j.beginSegment(now); err != nil {
			return err
		}
	}
	last := &j.segments[len(j.segments)-1]
	j.HasRoom(0)
	if err := last.file[0].WriteAt(j.buffer, int64(last.size())); err != nil {
		return err
	}
	j.written += Position(len(j.buffer))
	j.reserved = max(0, j.reserved-units.Size(len(j.buffer)))
	last.end, j.sealed = j.written, j.written-last.start >= Position(j.segmentSize())
	j.largest = max(j.largest, last.size())
	j.emptyBuffer()
	return nil
}

// emptyBuffer hands a small buffer on. It keeps a large one, for the next segment that is copied
// forward, only while that is little beside what is stored.
func (j *Journal) emptyBuffer() {
	switch size := units.Size(cap(j.buffer)); {
	case size <= units.MiB:
		*j.spare, j.buffer = j.buffer[:0], nil
	case size <= j.liveBytes/2:
		j.buffer = j.buffer[:0]
	default:
		j.buffer = nil
	}
}

func (j *Journal) beginSegment(now time.Duration) error {
	name := segmentName(j.identity, j.written)
	file, err := j.fs.Open(name)
	if err != nil {
		return err
	}
	j.pace(now)
	j.segments = append(j.segments, segment{name: name, file: [1]File{file}, start: j.written, end: j.written})
	j.sealed, j.folderDirty = false, true
	return nil
}

func (j *Journal) beginSync() {
	first := len(j.segments)
	for first > 0 && j.segments[first-1].end > j.synced {
		first--
	}
	j.syncFrom(first)
}

func (j *Journal) syncFrom(first int) {
	folder := j.folderDirty
	j.syncing, j.folderDirty = j.written, false
	j.fs.Sync(j.filesFrom(first), folder)
}

// filesFrom lists the files of the last segments, of which there is mostly one.
func (j *Journal) filesFrom(first int) (files []File) {
	if first == len(j.segments)-1 {
		return j.segments[first].file[:]
	}
	for i := first; i < len(j.segments); i++ {
		files = append(files, j.segments[i].file[0])
	}
	return files
}

// Synced reports the outcome of FS.Sync. After a failed sync nobody knows what is on the disk, and
// a second might succeed without writing it, so the journal must be opened anew. After one that
// succeeded there may be something to Flush.
func (j *Journal) Synced(err error) error {
	if err != nil {
		return errors.Join(errors.New("the journal could not be synced"), err)
	}
	j.synced, j.syncing, j.recovering = j.syncing, -1, false
	return j.removeReclaimed()
}
