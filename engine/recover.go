package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/collections"
)

// recovery rebuilds a queue manager's state from the operations in store.go.
type recovery struct {
	*QueueManager
	entries     entryIndex
	places      map[string]*place // by encoding
	lastPlace   *place
	lastEncoded []byte
	sessions    map[wire.Token]*session
	locked      bool // see unseal
	// lastClear is, for each place, the last record that has a message for it unsealed.
	lastClear map[*place]journal.Position
	// added is all that were ever among the entries. It is nearly in order, so it is quick to sort.
	added []*entry
	// replayed is the size of all the records.
	replayed int64
}

func (q *QueueManager) recover(folder journal.FS) error {
	r := recovery{QueueManager: q}
	config := journal.Config{FS: folder, Identity: journal.Identity(q.identity), SegmentSize: q.tuning.SegmentSize, Spare: &q.pool.records}
	opened, damage, err := journal.Open(config, r.replay)
	if err == nil && r.locked {
		err = errors.New("its journal is sealed with other credentials")
	}
	if err != nil {
		return fmt.Errorf("recovering %s: %w", q.name(), err)
	}
	q.journal, q.identity = opened, wire.Identity(opened.Identity())
	for _, d := range damage {
		q.observer.Damaged(d)
	}
	entries := slices.DeleteFunc(r.added, func(e *entry) bool { return e.retired })
	slices.SortFunc(entries, byOrder)
	r.keepAll(entries)
	r.unpin(entries)
	q.resumeAdministration()
	r.resumeSealing()
	for _, e := range entries {
		r.reinstate(e)
	}
	return nil
}

func (r *recovery) replay(at journal.Position, payload []byte) error {
	if r.replayed += int64(len(payload)); r.places == nil {
		r.places, r.sessions, r.lastClear = map[string]*place{}, map[wire.Token]*session{}, map[*place]journal.Position{}
	}
	reader := codec.NewReader(payload)
	for reader.More() {
		left := reader.Len()
		switch reader.Choice(int(operationsEnd)) {
		case addOperation:
			e := r.replayAdd(&reader, at)
			e.kept = kept{owner: e, at: at, added: int32(left - reader.Len())}
		case updateOperation:
			r.replayUpdate(&reader).kept.updated = int32(left - reader.Len())
		case deleteOperation:
			r.drop(r.readID(&reader))
		case markOperation:
			var lane wire.LaneID
			copy(lane[:], reader.Take(int64(len(lane))))
			in := r.inletOf(lane)
			in.mark = wire.ReadMark(&reader)
			in.kept = kept{owner: in, at: at, added: int32(left - reader.Len())}
		case statusOperation:
			st := r.replayStatus(&reader)
			st.kept = kept{owner: st, at: at, added: int32(left - reader.Len())}
		case noteOperation:
			n := r.replayNote(&reader)
			n.kept = kept{owner: n, at: at, added: int32(left - reader.Len())}
		default:
			reader.Fail()
		}
	}
	return reader.End()
}

// readID also keeps new entries from having an id that the journal still speaks of.
func (r *recovery) readID(reader *codec.Reader) entryID {
	id := entryID(reader.Number())
	r.lastEntry = max(r.lastEntry, id)
	return id
}

func (r *recovery) replayAdd(reader *codec.Reader, at journal.Position) *entry {
	id := r.readID(reader)
	e := &entry{id: id, order: id, place: r.readPlace(reader), fleeting: true}
	expires := message.WallTime(reader.Fixed())
	if data := reader.Bytes(); len(data) > 0 {
		if data[0] == sealedMark {
			data = r.unseal(data[1:])
		} else {
			r.noteClear(e.place, at)
		}
		if r.pool.decoded.Decode(data) != nil {
			reader.Fail()
		}
		e.describe(&r.pool.decoded)
		e.data = data
	}
	r.drop(id) // one that was copied forward
	e.expires, *r.entries.slot(id), r.added = expires, e, collections.Append(r.added, e)
	return e
}

func (r *recovery) drop(id entryID) {
	if slot := r.entries.slot(id); *slot != nil {
		(*slot).retired, *slot = true, nil
	}
}

// entryIndex finds entries by id. Neighbours share a page, as they mostly come one after another.
type entryIndex struct {
	pages      map[entryID]*[entriesInPage]*entry
	last       *[entriesInPage]*entry
	lastNumber entryID
}

const entriesInPage = 16

func (x *entryIndex) slot(id entryID) **entry {
	if number := id / entriesInPage; x.last == nil || number != x.lastNumber {
		if x.pages == nil {
			x.pages = map[entryID]*[entriesInPage]*entry{}
		}
		if x.last, x.lastNumber = x.pages[number], number; x.last == nil {
			x.last = new([entriesInPage]*entry)
			x.pages[number] = x.last
		}
	}
	return &x.last[id%entriesInPage]
}

// unpin copies the messages out of the bytes that were read, unless they are most of those.
func (r *recovery) unpin(entries []*entry) {
	var live int64
	for _, e := range entries {
		live += int64(len(e.data))
	}
	for _, e := range entries {
		if e.borrowed = 2*live > r.replayed; !e.borrowed {
			e.data = slices.Clone(e.data)
		}
	}
}

func (r *recovery) readPlace(reader *codec.Reader) *place {
	encoded := reader.Bytes()
	if r.lastPlace != nil && bytes.Equal(encoded, r.lastEncoded) {
		return r.lastPlace
	}
	p := r.places[string(encoded)]
	if p == nil {
		inner := codec.NewReader(encoded)
		if p = r.placeOf(readPlaceKey(&inner)); inner.End() != nil {
			reader.Fail()
		}
		r.places[string(encoded)] = p
	}
	r.lastPlace, r.lastEncoded = p, encoded
	return p
}

func (r *recovery) replayUpdate(reader *codec.Reader) *entry {
	id := r.readID(reader)
	e := *r.entries.slot(id)
	if e == nil {
		e = &entry{} // it was added before the floor, and is added again further on
	}
	e.order, e.state, e.claim, e.session = id+entryID(reader.Number()), ready, claim{}, nil
	r.lastEntry = max(r.lastEntry, e.order)
	flags := reader.Choice(updateFlagsEnd)
	if flags&hasClaim != 0 {
		e.state, e.outcome, e.reason = entryState(reader.Choice(int(browsed))), Status(reader.Choice(int(statusesEnd))), wire.ReadReason(reader)
		e.claim = claim{confirm: ConfirmID(reader.Fixed()), message: message.ReadID(reader), got: e.state == taken}
	}
	if flags&hasBackouts != 0 {
		e.backouts = uint16(reader.Number())
	}
	if e.number = wire.Number(reader.Number()); e.number != 0 {
		e.session = readSession(reader, r.sessions)
	}
	if e.state != ready && e.claim.confirm == 0 || e.place != nil && !e.possible() {
		reader.Fail()
	}
	return e
}

// possible reports whether an entry's state is one that its place allows.
func (e *entry) possible() bool {
	if e.session != nil && (e.state != ready || e.place.lane == nil) {
		return false
	}
	switch e.state {
	case taken:
		return e.place.lane == nil
	case ready:
		return e.claim.confirm == 0 || e.place.queue == nil
	}
	return true
}

func (r *recovery) keepAll(entries []*entry) {
	all := make([]*kept, 0, len(entries))
	for _, e := range entries {
		all = append(all, &e.kept)
	}
	for in := range r.inlets.Values() {
		all = append(all, &in.kept)
	}
	if r.ibm != nil {
		for st := range r.ibm.statuses.Values() {
			all = append(all, &st.kept)
		}
	}
	for _, n := range r.sortedNotes() {
		all = append(all, &n.kept)
	}
	slices.SortStableFunc(all, func(a, b *kept) int { return cmp.Compare(a.at, b.at) })
	for _, k := range all {
		updated := k.updated
		r.keep(k, k.at, int(k.added))
		r.noteUpdate(k, int(updated))
	}
}

// reinstate puts an entry where its state calls for.
func (r *recovery) reinstate(e *entry) {
	if e.claim.confirm != 0 {
		r.claims.note(e)
	}
	queue, waited := e.place.queue, e.place.queue == nil && e.claim.confirm != 0
	switch {
	case e.state == receipt:
		return
	case waited && e.session != nil:
		r.waitingPuts++
	case e.data == nil && (e.state == unconfirmed || waited):
		r.conclude(e, Undone, 0)
		return
	case e.data == nil || queue == nil && !waited:
		r.claims.drop(e)
		r.delete(e)
		return
	case waited && e.state == ready:
		r.waitingPuts++
	case queue != nil:
		e.level = queue.levelOf(e)
		queue.resize(+1)
	}
	if r.ibm != nil && e.fleeting && e.data != nil {
		r.rewrite(e) // NPMCLASS(HIGH) kept it for this one restart
	}
	switch {
	case e.state != ready:
		r.claims.hold(e)
	case e.session != nil && e.place.lane != nil && e.place.lane.sender != nil:
		e.place.lane.resume(e)
	case e.session != nil && e.place.lane != nil:
		r.laneOf(laneKey{e.place.placeKey, e.session.minSize}).resume(e)
	default:
		r.makeReady(e)
	}
}
