package engine

import (
	"time"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/units"
)

// kept is the journal's hold on an entry, an inlet's mark, a channel's status or a note.
type kept struct {
	older, newer *kept // nil if the journal does not hold it
	at           journal.Position
	added        int32 // bytes
	updated      int32
	owner        keepsake
}

// keepsake is something that the journal holds.
type keepsake interface {
	// copyForward journals it anew.
	copyForward(s *store)
}

func (e *entry) copyForward(s *store)   { s.writeAdd(e) }
func (in *inlet) copyForward(s *store)  { s.saveMark(in) }
func (st *status) copyForward(s *store) { s.saveStatus(st) }

// keep adds what has just been journalled to the ring, as its newest.
func (s *store) keep(k *kept, at journal.Position, size int) {
	k.at, k.added, k.updated = at, int32(size), 0
	if s.oldest == nil {
		s.oldest, k.older, k.newer = k, k, k
	} else {
		k.newer, k.older = s.oldest, s.oldest.older
		k.older.newer, k.newer.older = k, k
	}
	s.journal.Account(1, units.Size(size))
}

// forget lets reclaiming drop what the journal holds of something.
func (s *store) forget(k *kept) {
	if k.newer == k {
		s.oldest = nil
	} else if s.oldest == k {
		s.oldest = k.newer
	}
	k.older.newer, k.newer.older = k.newer, k.older
	k.older, k.newer = nil, nil
	s.journal.Account(-1, -units.Size(k.added+k.updated))
}

func (k *kept) held() bool { return k.newer != nil }

func (s *store) noteUpdate(k *kept, size int) {
	s.journal.Account(0, units.Size(int32(size)-k.updated))
	k.updated = int32(size)
}

// reclaim copies forward what is still needed from the oldest segment, when the journal asks.
func (s *store) reclaim(now time.Duration) {
	needed := s.journal.End()
	if s.oldest != nil {
		needed = s.oldest.at
	}
	floor, due := s.journal.Reclaimable(needed, now)
	if !due {
		return
	}
	for k := s.oldest; k != nil && k.at < floor; k = s.oldest {
		s.forget(k)
		k.owner.copyForward(s)
		s.journal.Boundary()
	}
	s.journal.Reclaim(floor)
}
