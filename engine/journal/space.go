package journal

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
)

// space keeps the journal's size in step with what is stored, and keeps room to go on when the disk fills.
type space struct {
	liveBytes units.Size
	liveItems int64

	floor      Position   // all before it has been copied forward
	floorSaid  Position   // the end of the record that first says so
	outdated   Position   // all before it is to go, waste or not
	tight      bool       // the disk has lately had too little room
	wasteful   bool       // there may be something to reclaim
	largest    units.Size // of the segments
	leastSize  units.Size
	pacedSize  units.Size
	segmentAge time.Duration // when the last segment was begun
	// reserved is what is left of the room that the folder last set aside.
	reserved units.Size
	drain    *drain // nil until the disk has been tight
}

const (
	maxPacedSize   = 256 * units.KiB
	maxSegmentSize = 64 * units.MiB
	// roomForItem is what one item's later changes and its deletion take.
	roomForItem = 128
	// reclaimWaste is the most that reclaiming one segment leaves behind, in record headers.
	reclaimWaste = 64
	// minSegmentSize has reclaiming gain more than it wastes, so that it ends.
	minSegmentSize = 3 * reclaimWaste
	// On a tight disk the waste may be one part in so many of what is stored, which is then about how
	// many bytes are copied for each that is won. Record headers are waste that copying cannot get rid of.
	tightParts, drainingParts = 64, 8
)

// Account notes that the caller's state gained or lost items, which take so many bytes to write.
func (j *Journal) Account(items int64, bytes units.Size) {
	j.liveItems += items
	j.liveBytes += bytes
}

// HasRoom reports whether so many more bytes may be stored. It keeps back enough to change and
// delete all that is stored and to copy a segment forward, so that a full disk can always be emptied.
func (j *Journal) HasRoom(size units.Size) bool {
	if j.reserve(j.headroom(size)) {
		return true
	}
	if j.tight, j.wasteful = true, true; j.drain == nil {
		j.drain = &drain{grew: true}
	}
	return false
}

func (j *Journal) reserve(size units.Size) bool {
	granted := j.fs.Reserve(size)
	if granted {
		j.reserved = size
	}
	return granted
}

// Largest is a size beyond which HasRoom is never true, or 0 if there is none.
func (j *Journal) Largest() units.Size { return j.fs.Capacity() / 2 }

func (j *Journal) headroom(size units.Size) units.Size {
	copying := min(max(j.largest, j.segmentSize()), j.liveBytes) + size
	return units.Size(len(j.buffer)) + size + copying + j.liveBytes/tightParts + j.roomForChanges()
}

func (j *Journal) roomForChanges() units.Size { return units.Size(j.liveItems+8) * roomForItem }

// tightWaste is what a tight disk may have. While a backlog drains, the oldest segments are dying
// by themselves, so copying waits unless the reserve is running out.
func (j *Journal) tightWaste(now time.Duration) units.Size {
	parts := units.Size(tightParts)
	if j.drain.goesOn(now) && j.reserved >= j.headroom(0)-j.roomForChanges()/2 {
		parts = drainingParts
	}
	return j.liveBytes/parts + units.Size(len(j.segments)+2)*reclaimWaste
}

func (j *Journal) segmentSize() units.Size {
	return min(max(j.leastSize, j.pacedSize, j.liveBytes/8), maxSegmentSize)
}

// pace makes segments larger while they fill quickly, since each costs a sync of the folder. They
// stay small beside the room that is left, so that there is always enough to copy one.
func (j *Journal) pace(now time.Duration) {
	larger := min(2*max(j.pacedSize, j.leastSize), maxPacedSize)
	busy := j.leastSize >= DefaultSegmentSize && len(j.segments) > 0 && now-j.segmentAge < time.Second
	if busy && !j.tight && j.reserve(j.headroom(0)+4*larger) {
		j.pacedSize = larger
	} else {
		j.pacedSize /= 2
	}
	j.segmentAge = now
}

// Outdate has all before a position reclaimed soon, so that its bytes leave the folder. It is not remembered across a restart.
func (j *Journal) Outdate(before Position) {
	j.outdated, j.wanted, j.wasteful = max(j.outdated, before), max(j.wanted, before), true
}

// Reclaimable reports whether it is time to let the oldest segment go, given the first position that
// the caller still needs. If so, the caller appends again all that it needs from before the
// position that is returned, and calls Reclaim.
func (j *Journal) Reclaimable(needed Position, now time.Duration) (Position, bool) {
	if j.drain != nil {
		j.drain.follow(j.liveItems, now)
	}
	if len(j.segments) == 0 || j.segments[0].before(j.floor) || j.recovering {
		j.wasteful = len(j.segments) > 0
		return 0, false
	}
	waste, allowed := units.Size(j.written-j.floor)-j.liveBytes, j.liveBytes+j.segmentSize()
	if j.pacedSize == maxPacedSize {
		// Small items that stay, such as a fleet's marks, would be copied more often than they change.
		allowed += min(units.Size(j.liveItems)*units.KiB/2, maxSegmentSize/4)
	}
	if j.tight {
		allowed = min(allowed, j.tightWaste(now))
	}
	outdated := j.floor < j.outdated
	if j.wasteful = waste > allowed || outdated; !j.wasteful && !j.freeToReclaim(needed) {
		return 0, false
	}
	if len(j.segments) == 1 {
		j.sealed = j.sealed || (j.tight || outdated) && j.segments[0].size() > 0
		if !j.sealed {
			return 0, false
		}
	}
	// Recovery tells a removed segment from a torn one by a later record's word that it was synced.
	floor := j.segments[0].end
	if len(j.segments) > 1 {
		floor = j.segments[1].start
	}
	if j.wanted = max(j.wanted, floor); floor > j.synced {
		return 0, false
	}
	return floor, j.makeWayForCopies()
}

// freeToReclaim reports whether letting the oldest segment go would cost no copy, and no sync of its own.
func (j *Journal) freeToReclaim(needed Position) bool {
	oldest := &j.segments[0]
	return oldest.before(min(needed, j.synced)) && len(j.buffer) > 0 && j.wanted == j.End()
}

// makeWayForCopies keeps the copies from making a segment larger than HasRoom has kept room to copy
// in its turn. If they cannot go with what waits to be written, they wait for its sync.
func (j *Journal) makeWayForCopies() (now bool) {
	limit, copies := max(j.largest, j.segmentSize()), min(j.segments[0].size(), j.liveBytes)
	if len(j.buffer) > 0 && units.Size(len(j.buffer))+copies > limit {
		j.wanted = j.End()
		return false
	}
	last := j.segments[len(j.segments)-1].size()
	j.sealed = j.sealed || last > 0 && last+units.Size(len(j.buffer))+copies > limit
	return true
}

// Reclaim has the segments before the position removed, once what was copied from them is synced.
func (j *Journal) Reclaim(floor Position) {
	j.endRecord()
	j.floor = floor
	j.openRecord()
	j.floorSaid, j.wanted, j.tight = j.End(), j.End(), false
}

func (j *Journal) removeReclaimed() error {
	for j.synced >= j.floorSaid && len(j.segments) > 1 && j.segments[0].before(j.floor) {
		oldest := j.segments[0]
		j.segments = slices.Delete(j.segments, 0, 1)
		j.measureSegments()
		// A record, if only an empty one, must show that the copies were synced: they are all there is.
		j.openRecord()
		if err := j.discard(oldest); err != nil {
			return err
		}
	}
	return nil
}

// discard keeps a damaged segment for whoever must find out what it held, unless the journal needs
// its room to go on.
func (j *Journal) discard(s segment) error {
	if s.damaged && j.HasRoom(0) {
		return j.fs.Rename(s.name, s.name+damagedSuffix)
	}
	j.reserved = min(j.reserved+s.size(), j.headroom(0))
	return j.fs.Remove(s.name)
}

func (j *Journal) measureSegments() {
	j.largest = 0
	for i := range j.segments {
		j.largest = max(j.largest, j.segments[i].size())
	}
}
