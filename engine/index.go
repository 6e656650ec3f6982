package engine

import (
	"hash/crc32"
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// index finds a local queue's ready entries by unique id, message id, correlation id and fields. It is
// nil until a filter first needs it, and keeps only what filters have needed, so plain gets pay nothing for it.
type index struct {
	entries map[indexKey][]*entry // each in order
	uses    []use
	// The rest is scratch.
	keys    []indexKey
	decoded message.Message
}

// use is a kind of key.
type use struct {
	by indexedBy
	// like is a filter that has fields of the same names as all others of this use.
	like message.Fields
}

// maxUses bounds what keeping the index costs. A filter that comes after so many is served by searching.
const maxUses = 256

// indexKey is a checksum, the place of a use, and a level. Unlike messages may share one, so what it finds is still tested.
type indexKey uint64

func (k indexKey) atLevel(level uint8) indexKey { return k&^0xff | indexKey(level) }

var keyTable = crc32.MakeTable(crc32.Castagnoli)

type indexedBy uint8

const (
	byUniqueID indexedBy = iota + 1
	byMessageID
	byCorrelationID
	byFields
)

// useOf is the most telling thing that a filter gives, or the zero use.
func useOf(filter *message.Filter) use {
	switch {
	case filter == nil:
	case filter.ID != message.ID{}:
		return use{by: byUniqueID}
	case len(filter.MessageID) > 0:
		return use{by: byMessageID}
	case len(filter.CorrelationID) > 0:
		return use{by: byCorrelationID}
	case len(filter.Fields) > 0:
		return use{byFields, filter.Fields}
	}
	return use{}
}

// sumOf is the checksum under which a message is found, if it has one for this use.
func (u use) sumOf(m *message.Message) (sum uint32, has bool) {
	switch u.by {
	case byUniqueID:
		return uint32(m.ID.Origin) + uint32(m.ID.Serial), true
	case byMessageID:
		return crc32.Checksum(m.MessageID, keyTable), len(m.MessageID) > 0
	case byCorrelationID:
		return crc32.Checksum(m.CorrelationID, keyTable), len(m.CorrelationID) > 0
	}
	for like, rest := u.like.Cut(); like != nil; like, rest = rest.Cut() {
		field := m.Fields.Namesake(like)
		if field == nil {
			return 0, false
		}
		sum = crc32.Update(sum, keyTable, field)
	}
	return sum, true
}

func keyOf(sum uint32, use int) indexKey { return indexKey(sum)<<32 | indexKey(use)<<8 }

// keysOf are an entry's keys for the uses from some place on. They last until it is next called.
func (x *index) keysOf(e *entry, from int) []indexKey {
	m := e.decode(&x.decoded)
	x.keys = x.keys[:0]
	for place := from; place < len(x.uses); place++ {
		if sum, has := x.uses[place].sumOf(m); has {
			x.keys = append(x.keys, keyOf(sum, place).atLevel(e.level))
		}
	}
	return x.keys
}

func placeIn(entries []*entry, e *entry) int {
	place, _ := slices.BinarySearchFunc(entries, e, byOrder)
	return place
}

// add indexes an entry for the uses from some place on, and gives its keys.
func (x *index) add(e *entry, from int) []indexKey {
	keys := x.keysOf(e, from)
	for _, key := range keys {
		entries := x.entries[key]
		x.entries[key] = slices.Insert(entries, placeIn(entries, e), e)
	}
	return keys
}

func (x *index) remove(e *entry) {
	if x != nil {
		x.drop(e)
	}
}

func (x *index) drop(e *entry) {
	for _, key := range x.keysOf(e, 0) {
		entries := x.entries[key]
		switch place := placeIn(entries, e); {
		case len(entries) == 1:
			delete(x.entries, key)
		case place < len(entries)/2:
			copy(entries[1:], entries[:place])
			x.entries[key] = entries[1:]
		default:
			x.entries[key] = slices.Delete(entries, place, place+1)
		}
	}
}

// first is the first ready entry that a filter selects, or nil.
func (queue *queue) first(filter *message.Filter) *entry {
	if filter == nil || queue.ready.empty() {
		return queue.ready.first()
	}
	return firstOf(queue.matching(filter))
}

func firstOf(entries iter.Seq[*entry]) *entry {
	for e := range entries {
		return e
	}
	return nil
}

// matching yields the ready entries that a filter selects, in order.
func (queue *queue) matching(filter *message.Filter) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		key, indexed := queue.keyFor(filter)
		show := func(e *entry) bool { return !queue.q.selects(filter, e) || yield(e) }
		for level := defs.Levels - 1; level >= 0; level-- {
			if queue.ready.levels[level].first == nil || filter != nil && filter.Priority != 0 && filter.Priority.Level() != level {
				continue
			}
			if indexed && slices.ContainsFunc(queue.index.entries[key.atLevel(uint8(level))], func(e *entry) bool { return !show(e) }) {
				return
			}
			for e := queue.ready.levels[level].first; e != nil && !indexed; e = queue.ready.levels[level].after(e) {
				if !show(e) {
					return
				}
			}
		}
	}
}

// keyFor has the index serve a filter, if it can, and gives the filter's key.
func (queue *queue) keyFor(filter *message.Filter) (key indexKey, indexed bool) {
	u := useOf(filter)
	if u.by == 0 {
		return key, false
	}
	if queue.index == nil {
		queue.index = &index{entries: map[indexKey][]*entry{}}
	}
	x := queue.index
	place := slices.IndexFunc(x.uses, func(known use) bool { return known.by == u.by && known.like.SameNames(u.like) })
	if place < 0 {
		if len(x.uses) >= maxUses && u.by == byFields {
			return key, false
		}
		place, x.uses = len(x.uses), append(x.uses, use{u.by, slices.Clone(u.like)})
		for e := range queue.ready.all() {
			x.add(e, place)
		}
	}
	x.decoded = filter.Like()
	sum, _ := u.sumOf(&x.decoded)
	return keyOf(sum, place), true
}
