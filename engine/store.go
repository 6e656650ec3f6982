package engine

import (
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// A journal record is a list of these operations, which happen together. Each says all that it
// means, so that the sound ones are of use when others are damaged.
//
//	add     id  place  expires  message         a message that is left out is empty; one may be sealed
//	update  id  order  state  claim  [backouts]  [session]  replaces the last update
//	delete  id
//	mark    lane  token  number
//	status  channel  state  retries             replaces the channel's last
//	note    kind  name  value                   replaces the last; one with no value is erased
const (
	addOperation byte = iota + 1
	updateOperation
	deleteOperation
	markOperation
	statusOperation
	noteOperation
	operationsEnd
)

// These say which parts an update has.
const (
	hasClaim = 1 << iota
	hasBackouts
	updateFlagsEnd
)

// store writes a queue manager's changes to its journal.
type store struct {
	journal   *journal.Journal // nil if all storage is memory
	identity  wire.Identity
	lastEntry entryID
	// oldest is in a ring of all that the journal holds, in order of position.
	oldest *kept
	// settled are entries whose deletion is yet to be journalled. See deleteLater.
	settled      [4]entryID
	settledCount int
	sealed       []byte // scratch
}

// numberRoom is what an operation's code and one number fit in.
const numberRoom = 1 + codec.MaxNumberSize

// room returns the open record, with room for so many more bytes. It must go to Journal.Filled.
func (s *store) room(size int) []byte {
	if s.settledCount > 0 {
		s.writeSettled()
	}
	return s.journal.Room(size)
}

// deleteLater saves a write of its own for the deletion of a message that has been acknowledged.
// If that is lost, the receiver's mark settles the message again. It goes into the next record.
func (s *store) deleteLater(e *entry) {
	if !e.kept.held() {
		return
	}
	if s.settledCount == len(s.settled) {
		s.writeSettled()
	}
	s.settled[s.settledCount] = e.id
	s.settledCount++
	s.forget(&e.kept)
}

func (s *store) writeSettled() {
	for _, id := range s.settled[:s.settledCount] {
		s.writeDelete(id)
	}
	s.settledCount = 0
}

func (s *store) writeDelete(id entryID) {
	s.journal.Filled(codec.PutNumber(codec.PutByte(s.journal.Room(numberRoom), deleteOperation), id))
}

func (s *store) required() journal.Position {
	if s.journal == nil {
		return 0
	}
	return s.journal.Required()
}

func (s *store) holds(position journal.Position) bool {
	return s.journal == nil || s.journal.Holds(position)
}

// requireSync makes the effects that follow wait until all that is journalled is synced.
func (s *store) requireSync() {
	if s.settledCount > 0 {
		s.writeSettled()
	}
	if s.journal != nil {
		s.journal.Require()
	}
}

// depend says that effects will depend on what was journalled for a place.
func (s *store) depend(p *place) {
	if p.synced {
		s.requireSync()
	}
}

// boundary says that what is journalled next need not happen together with what was.
func (s *store) boundary() {
	if s.journal != nil {
		s.journal.Boundary()
	}
}

func (s *store) hasRoom(p *place, size units.Size) bool {
	return s.journal == nil || s.journal.HasRoom(p.roomFor(size))
}

// roomFor is what a message of this size takes in the journal, at most.
func (p *place) roomFor(size units.Size) units.Size {
	if size += message.MaxOverhead; p.inMemory {
		size = 0
	} else if p.vault != nil {
		size += sealingOverhead
	}
	return size + units.Size(len(p.encoded))
}

// add journals a new entry. A fleeting one is journalled only if it has a claim, and without its message.
func (s *store) add(e *entry) {
	if s.journal == nil || e.fleeting && e.claim.confirm == 0 {
		return
	}
	s.writeAdd(e)
	s.depend(e.place)
}

func (s *store) writeAdd(e *entry) {
	data, place := e.data, e.place.encoded
	if e.fleeting {
		data = nil
	} else if vault := e.place.vault; vault != nil {
		s.sealed = vault.Seal(append(s.sealed[:0], sealedMark), data)
		data = s.sealed
	}
	b := s.room(4*numberRoom + len(place) + len(data))
	start, at := len(b), s.journal.End()
	b = codec.PutNumber(codec.PutByte(b, addOperation), e.id)
	b = codec.PutFixed(codec.PutBytes(codec.PutNumber(b, len(place)), place), e.expires)
	b = codec.PutBytes(codec.PutNumber(b, len(data)), data)
	s.journal.Filled(b)
	e.kept.owner = e
	s.keep(&e.kept, at, len(b)-start)
	if e.claim.confirm != 0 || e.session != nil || e.order != e.id || e.backouts != 0 {
		s.writeUpdate(e)
	}
}

// update journals an entry's state, claim and number.
func (s *store) update(e *entry) {
	if e.kept.held() {
		s.writeUpdate(e)
		s.depend(e.place)
	}
}

func (s *store) writeUpdate(e *entry) {
	var session []byte
	var number wire.Number
	if e.session != nil {
		session, number = e.session.encoded, e.number
	}
	b := s.room(8*numberRoom + len(session))
	start := len(b)
	b = codec.PutByte(codec.PutNumber(codec.PutNumber(codec.PutByte(b, updateOperation), e.id), e.order-e.id), 0)
	if e.claim.confirm != 0 || e.backouts != 0 {
		b = e.putHolds(b)
	}
	b = codec.PutBytes(codec.PutNumber(b, number), session)
	s.journal.Filled(b)
	s.noteUpdate(&e.kept, len(b)-start)
}

// putHolds appends an update's claim and backouts, after its flags.
func (e *entry) putHolds(b []byte) []byte {
	flags := &b[len(b)-1]
	if e.claim.confirm != 0 && e.state != browsed {
		*flags |= hasClaim
		b = codec.PutByte(codec.PutByte(codec.PutByte(b, byte(e.state)), byte(e.outcome)), byte(e.reason))
		b = e.claim.message.Put(codec.PutFixed(b, e.claim.confirm))
	}
	if e.backouts != 0 {
		*flags |= hasBackouts
		b = codec.PutNumber(b, int64(e.backouts))
	}
	return b
}

// delete journals an entry's end. Whoever depends on that says so.
func (s *store) delete(e *entry) {
	if e.kept.held() {
		s.writeDelete(e.id)
		s.forget(&e.kept)
	}
}

// rewrite journals an entry anew, in place of all that the journal said of it.
func (s *store) rewrite(e *entry) {
	if e.kept.held() {
		s.delete(e)
	}
	s.add(e)
}

// saveMark journals an inlet's mark, which must go into the same record as the message that moved it.
func (s *store) saveMark(in *inlet) {
	if s.journal == nil {
		return
	}
	const size = 1 + len(in.lane) + wire.MarkSize
	b := codec.PutByte(s.room(size), markOperation)
	at := s.journal.End()
	s.journal.Filled(in.mark.Put(codec.PutBytes(b, in.lane[:])))
	// A mark keeps the position of its first writing, which at worst has it copied needlessly.
	if !in.kept.held() {
		in.kept.owner = in
		s.keep(&in.kept, at, size)
	}
}
