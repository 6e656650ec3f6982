package engine

import (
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
}

// use is a kind of key. For fields it also says which.
type use struct {
	by     indexedBy
	fields string
}

// maxUses bounds what keeping the index costs. A filter that comes after so many is served by searching.
const maxUses = 256

type indexKey struct {
	by    indexedBy
	level uint8
	id    message.ID
	text  string
}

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
		return use{byFields, string(filter.Fields)}
	}
	return use{}
}

// keyOf is the key under which a message is found, if it has one for this use.
func (u use) keyOf(m *message.Message, level uint8) (key indexKey, has bool) {
	switch key = (indexKey{by: u.by, level: level}); u.by {
	case byUniqueID:
		key.id = m.ID
	case byMessageID:
		key.text = string(m.MessageID)
	case byCorrelationID:
		key.text = string(m.CorrelationID)
	default:
		if m.Fields.Contains(message.Fields(u.fields)) {
			key.text = u.fields
		}
	}
	return key, u.by == byUniqueID || key.text != ""
}

func (e *entry) keys(uses []use) iter.Seq[indexKey] {
	return func(yield func(indexKey) bool) {
		var m message.Message
		e.decode(&m)
		for _, u := range uses {
			if key, has := u.keyOf(&m, e.level); has && !yield(key) {
				return
			}
		}
	}
}

func placeIn(entries []*entry, e *entry) int {
	place, _ := slices.BinarySearchFunc(entries, e, byOrder)
	return place
}

func (x *index) add(e *entry) {
	if x != nil {
		x.addFor(x.uses, e)
	}
}

func (x *index) addFor(uses []use, e *entry) {
	for key := range e.keys(uses) {
		entries := x.entries[key]
		x.entries[key] = slices.Insert(entries, placeIn(entries, e), e)
	}
}

func (x *index) remove(e *entry) {
	if x != nil {
		x.drop(e)
	}
}

func (x *index) drop(e *entry) {
	for key := range e.keys(x.uses) {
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
	if filter == nil {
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
			if key.level = uint8(level); indexed && slices.ContainsFunc(queue.index.entries[key], func(e *entry) bool { return !show(e) }) {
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
	if x := queue.index; !slices.Contains(x.uses, u) {
		if len(x.uses) >= maxUses && u.by == byFields {
			return key, false
		}
		x.uses = append(x.uses, u)
		for e := range queue.ready.all() {
			x.addFor(x.uses[len(x.uses)-1:], e)
		}
	}
	return u.keyOf(&message.Message{ID: filter.ID, MessageID: filter.MessageID, CorrelationID: filter.CorrelationID, Fields: filter.Fields}, 0)
}
