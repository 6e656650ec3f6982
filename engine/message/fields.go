package message

import (
	"iter"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
)

// Fields is a set of named, typed values, which may nest. It is kept encoded, in order of name, so
// equal fields are equal bytes, and a queue manager that only carries them never takes them apart.
type Fields []byte

// NewFields encodes a set of values. The zero Value is left out.
func NewFields(values map[string]Value) Fields {
	var fields Fields
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if value := values[name]; value.Type != 0 {
			fields = value.append(codec.AppendText(fields, name))
		}
	}
	return fields
}

// All yields the fields in order of name, as far as they are well formed.
func (f Fields) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for r := codec.NewReader(f); r.More(); {
			name := string(r.Bytes())
			if value, ok := readValue(&r); !ok || !yield(name, value) {
				return
			}
		}
	}
}

// Get returns the field with this name.
func (f Fields) Get(name string) (Value, bool) {
	for other, value := range f.All() {
		if other == name {
			return value, true
		}
	}
	return Value{}, false
}

// Cut parts the first field from the rest. Both are empty if it is not well formed.
func (f Fields) Cut() (first, rest Fields) {
	r := codec.NewReader(f)
	r.Bytes()
	if r.Choice(int(typesEnd)) == 0 || r.Bytes() == nil {
		return nil, nil
	}
	return f[:len(f)-r.Len()], r.Rest()
}

// Contains reports whether every field of part is present in f, and equal in type and value.
func (f Fields) Contains(part Fields) bool {
	for wanted, more := part.Cut(); wanted != nil; wanted, more = more.Cut() {
		field, rest := f.Cut()
		for field != nil && string(field) != string(wanted) {
			field, rest = rest.Cut()
		}
		if field == nil {
			return false
		}
	}
	return true
}

// Namesake is the field that has the name of another's first, or nil.
func (f Fields) Namesake(other Fields) Fields {
	for field, rest := f.Cut(); field != nil; field, rest = rest.Cut() {
		if string(field.name()) == string(other.name()) {
			return field
		}
	}
	return nil
}

// SameNames reports whether two sets of fields differ in nothing but their values.
func (f Fields) SameNames(other Fields) bool {
	for {
		var a, b Fields
		a, f = f.Cut()
		if b, other = other.Cut(); a == nil || b == nil || string(a.name()) != string(b.name()) {
			return a == nil && b == nil
		}
	}
}

// name is that of the first field.
func (f Fields) name() []byte {
	r := codec.NewReader(f)
	return r.Bytes()
}
