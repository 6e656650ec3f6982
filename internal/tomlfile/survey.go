package tomlfile

import "slices"

// Shape is what a reader takes in one place of a file. It may take several forms of value there.
//
// A reader asks for every key, even one that does not apply, so it can be surveyed as it reads a
// sample: each key that it asks for is noted, and the key's parser is handed a probe, on which the
// parsers of this package note what they take.
type Shape struct {
	scalars []scalar
	words   []string
	// item is what a list holds, and length its size if that is fixed.
	item   *Shape
	length int
	// keys is nil if no table is taken. The keys of an open table are the user's own.
	keys map[string]*Shape
	open bool
	// needed counts the tables that had to have this key, and closed the tables read in this place.
	needed, closed int
}

// scalar is a type of JSON Schema.
type scalar string

const (
	stringScalar  scalar = "string"
	integerScalar scalar = "integer"
	numberScalar  scalar = "number"
	booleanScalar scalar = "boolean"
)

// Survey returns the shape of a root table, which fills as the table is read. An empty table then
// stands in for each one that is asked for but not given, so that its keys are asked for too.
func (t *Table) Survey() *Shape {
	t.shape = new(Shape).asTable()
	return t.shape
}

func (s *Shape) asTable() *Shape {
	if s.keys == nil {
		s.keys = map[string]*Shape{}
	}
	return s
}

func (s *Shape) key(name string) *Shape {
	if s.keys[name] == nil {
		s.keys[name] = new(Shape)
	}
	return s.keys[name]
}

func (s *Shape) asList() (item *Shape) {
	if s.item == nil {
		s.item = new(Shape)
	}
	return s.item
}

// probe is a value that no parser accepts.
func (v *Value) probe(shape *Shape) *Value {
	return &Value{At: v.At, key: v.key, report: v.report, kind: dateKind, probed: shape}
}

// takes notes, on a probe, what its parser takes.
func (v *Value) takes(scalars ...scalar) {
	if v.probed != nil {
		v.probed.scalars = union(v.probed.scalars, scalars)
	}
}

// child is a table within t, which in a survey has the shape given.
func (t *Table) child(v *Value, what string, shape *Shape) *Table {
	return &Table{Value: v, what: what, parent: t, shape: shape}
}

func (t *Table) standIn(key string) *Value {
	return &Value{At: t.At, key: key, report: t.report, kind: tableKind}
}

func union[T comparable](set, more []T) []T {
	for _, member := range more {
		if !slices.Contains(set, member) {
			set = append(set, member)
		}
	}
	return set
}
