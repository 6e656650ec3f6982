package tomlfile

import (
	"errors"
	"slices"

	"github.com/mqesim/mqesim/internal/source"
)

// Table is a table that is being read. Close it once every key has been asked for.
type Table struct {
	*Value
	parent *Table // nil for the root
	what   string // as a message names it: "[[qmgr]]", "a queue"
	shape  *Shape // nil except in a survey

	asked     []string
	waived    []string // keys that need not be given after all
	lists     []string // the keys asked for as lists of tables
	unsound   []string // keys that are wrong, misspelt or missing
	deciders  []string // the keys of the When calls under way
	misplaced string   // why the keys now being asked for mean nothing, if they do not
	pending   []pending
}

// pending is a complaint that waits for Close, because another mistake may yet explain it.
type pending struct {
	source.Problem
	key      string
	deciders []string
}

// Read parses a key's value, if there is one, and reports whether it has stored a sound one.
func Read[T any](t *Table, key string, into *T, parse Parser[T]) bool {
	if t.shape != nil {
		_, _ = parse(t.probe(t.shape.key(key)))
	}
	v := t.ask(key)
	if v == nil {
		return false
	}
	parsed, err := parse(v)
	if err != nil {
		t.Reject(key, err)
		return false
	}
	*into = parsed
	return true
}

// Need is Read for a key that must be given.
func Need[T any](t *Table, key string, into *T, parse Parser[T]) bool {
	if t.shape != nil && len(t.deciders) == 0 && !slices.Contains(t.waived, key) {
		t.shape.key(key).needed++
	}
	t.NeedOne(key)
	return Read(t, key, into, parse)
}

// NeedOne demands at least one of some keys.
func (t *Table) NeedOne(keys ...string) {
	if t.misplaced == "" && !slices.ContainsFunc(keys, t.Has) && !slices.Contains(t.waived, keys[0]) {
		t.postpone(keys[0], t.At, t.what+" needs "+source.List(keys, "or"), keys...)
	}
}

// When asks for keys that apply only in some cases, which the decider key tells apart. If they do
// not apply, each that is given is refused as being "only for" whom. Nothing is said about them if
// the decider itself is wrong.
func (t *Table) When(decider string, applies bool, whom string, read func()) {
	outer := t.misplaced
	if !applies && outer == "" {
		t.misplaced = whom
	}
	t.deciders = append(t.deciders, decider)
	read()
	t.deciders, t.misplaced = t.deciders[:len(t.deciders)-1], outer
}

// Skip accepts keys that another reader is responsible for.
func (t *Table) Skip(keys ...string) { t.asked = append(t.asked, keys...) }

// Has reports whether a key is given, without asking for it.
func (t *Table) Has(key string) bool { return t.get(key) != nil }

// HasTable reports whether a key is given as a table.
func (t *Table) HasTable(key string) bool { return t.Has(key) && t.get(key).kind == tableKind }

// Peek is a key's text, or "", without asking for it.
func (t *Table) Peek(key string) string {
	if v := t.get(key); v != nil && v.kind == textKind {
		return v.text
	}
	return ""
}

// Waive has Need ask for some keys as Read does.
func (t *Table) Waive(keys ...string) { t.waived = keys }

// Where is the line of a key, or of the table if the key is not given.
func (t *Table) Where(key string) source.Position {
	if v := t.get(key); v != nil {
		return v.At
	}
	return t.At
}

// Overridden reports whether a flag gave a key.
func (t *Table) Overridden(key string) bool {
	v := t.get(key)
	return v != nil && v.origin == override
}

// Reject reports what is wrong with the value of a key, or with the table if the key is not given.
func (t *Table) Reject(key string, err error) {
	if v := t.get(key); v != nil {
		v.Reject(err)
	} else if !errors.Is(err, ErrReported) {
		t.report.Add(t.At, "%s %v", t.what, err)
	}
	t.unsound = append(t.unsound, key)
}

// Sound reports, after Close, whether none of some keys is wrong, misspelt or needed but missing.
func (t *Table) Sound(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(t.unsound, key) })
}

// Flawless reports, after Close, whether nothing at all is wrong with the table's own keys.
func (t *Table) Flawless() bool { return len(t.unsound) == 0 }

// Place is the position of a given key among the table's keys, in file order.
func (t *Table) Place(key string) int { return slices.Index(t.items, t.get(key)) }

// Close reports the keys that are unknown, misplaced or missing.
func (t *Table) Close() {
	if t.shape != nil {
		t.shape.closed++
	}
	var description string
	Read(t, "description", &description, Text)
	for _, v := range t.items {
		if !slices.Contains(t.asked, v.key) && !t.report.Full() {
			t.report.Add(v.At, "%s has no key %s%s", t.what, source.Quote(v.key), t.advice(v))
			t.unsound = append(t.unsound, v.key)
		}
	}
	for _, p := range t.pending {
		if t.Sound(p.deciders...) {
			t.report.Add(p.Position, "%s", p.Message)
		}
		t.unsound = append(t.unsound, p.key)
	}
	if t.parent != nil {
		t.asked, t.pending = nil, nil
	}
}

func (t *Table) ask(key string) *Value {
	if t.asked == nil {
		t.asked = make([]string, 0, 24)
	}
	t.asked = append(t.asked, key)
	v := t.get(key)
	if v != nil && t.misplaced != "" {
		t.postpone(key, v.At, key+" means nothing here: it is only for "+t.misplaced)
		return nil
	}
	return v
}

func (t *Table) postpone(key string, at source.Position, message string, deciders ...string) {
	t.pending = append(t.pending, pending{source.Problem{Position: at, Message: message}, key, slices.Concat(t.deciders, deciders)})
}

// advice says what to write for an unknown key. The key that was meant then counts as unsound.
func (t *Table) advice(v *Value) string {
	if t.swallowed(v) {
		return "; a key of the whole file goes above the first [[table]]"
	}
	if meant := t.report.Nearest(v.key, slices.Values(t.asked)); meant != "" {
		if !t.Has(meant) {
			t.unsound = append(t.unsound, meant)
		}
		return source.DidYouMean(meant)
	}
	return "; its keys are " + source.List(slices.Compact(slices.Sorted(slices.Values(t.asked))), "and")
}

// swallowed reports whether a key of the whole file has ended up in this table, by being written below its header.
func (t *Table) swallowed(v *Value) bool {
	root := t.parent
	return root != nil && root.parent == nil && t.origin == header && v.origin == literal &&
		slices.Contains(root.asked, v.key) && slices.Contains(root.lists, v.key) == (v.tables() != nil)
}
