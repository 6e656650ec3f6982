// Package tomlfile reads TOML into tables that know their lines, and reports every mistake in them.
//
// A table's known keys are those that its reader asks for, so none can be accepted and ignored:
//
//	tomlfile.Need(table, "name", &queue.Name, tomlfile.Name[defs.Name])
//	tomlfile.Read(table, "max_depth", &queue.MaxDepth, tomlfile.Positive(tomlfile.Count))
//	table.Close() // reports the keys that nobody asked for
package tomlfile

import (
	"errors"

	"github.com/mqesim/mqesim/internal/source"
)

// Value is what a key is set to, or one item of a list.
type Value struct {
	// At is the line of the key, or of the item.
	At source.Position

	key    string
	text   string   // of anything but a list or a table
	items  []*Value // of a list; or a table's values, in file order
	byKey  map[string]*Value
	report *source.Report
	probed *Shape // set only in a probe
	kind   kind
	origin origin
}

type kind uint8

const (
	textKind kind = iota
	integerKind
	floatKind
	boolKind
	dateKind
	listKind
	tableKind
)

// origin is how a value came to be, which decides what may still be added to it.
type origin uint8

const (
	literal  origin = iota // written whole, after an equals sign
	header                 // by its own [header] or [[header]]
	implied                // as a step of a longer header
	dotted                 // as a step of a dotted key
	override               // on the command line, where a shell eats quotation marks
)

// ErrReported is a Parser's error when there is nothing to add to what the report already says.
var ErrReported = errors.New("has a mistake that is reported elsewhere")

// String shows the value as a message quotes it.
func (v *Value) String() string {
	switch v.kind {
	case listKind:
		return "[...]"
	case tableKind:
		return "{...}"
	case textKind:
		return source.Quote(v.text)
	}
	quoted := source.Quote(v.text)
	if quoted == `"`+v.text+`"` {
		return v.text
	}
	return quoted
}

// Reject reports what is wrong with the value. The error completes a sentence that begins with it.
func (v *Value) Reject(err error) {
	if !errors.Is(err, ErrReported) && !v.report.Full() {
		v.report.Add(v.At, "%s: %v %v", v.key, v, err)
	}
}

// get returns the value of one of a table's keys, or nil.
func (v *Value) get(key string) *Value {
	if v.byKey != nil {
		return v.byKey[key]
	}
	for _, item := range v.items {
		if item.key == key {
			return item
		}
	}
	return nil
}

// add gives a table a key that it lacks. Only a table far larger than usual needs a map.
func (v *Value) add(item *Value) {
	const searchable = 32
	v.items = append(v.items, item)
	if len(v.items) > searchable && v.byKey == nil {
		v.byKey = map[string]*Value{}
	}
	if v.byKey != nil {
		for _, fresh := range v.items[len(v.byKey):] {
			v.byKey[fresh.key] = fresh
		}
	}
}

// tables returns the tables in a list. It is empty for anything else, nil included.
func (v *Value) tables() (found []*Value) {
	if v == nil || v.kind != listKind {
		return nil
	}
	for _, item := range v.items {
		if item.kind == tableKind {
			found = append(found, item)
		}
	}
	return found
}
