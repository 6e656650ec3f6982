package tomlfile

import (
	"fmt"
	"iter"
	"strings"
)

// Table asks for a single table, which messages will call what. It returns nil if there is none.
func (t *Table) Table(key, what string) (table *Table) {
	var shape *Shape
	if t.shape != nil {
		shape = t.shape.key(key).asTable()
		table = t.child(t.standIn(key), what, shape)
	}
	Read(t, key, &table, func(v *Value) (*Table, error) {
		switch {
		case v.kind == tableKind:
			return t.child(v, what, shape), nil
		case t.key == "":
			return nil, fmt.Errorf("is not a table; write [%s], with single brackets", key)
		}
		return nil, fmt.Errorf("is not a table; write %s = { ... }", key)
	})
	return table
}

// Leaves yields the values of a table whose keys are the user's own, in file order. A key with dots
// is the same with quotation marks or without.
func (t *Table) Leaves() iter.Seq2[string, *Value] {
	if t.shape != nil {
		t.shape.open = true
	}
	return func(yield func(string, *Value) bool) { t.leaves("", yield) }
}

func (v *Value) leaves(prefix string, yield func(string, *Value) bool) bool {
	for _, item := range v.items {
		key := prefix + strings.TrimSpace(item.key)
		if item.kind == tableKind && !item.leaves(key+".", yield) || item.kind != tableKind && !yield(key, item) {
			return false
		}
	}
	return true
}

// Argument reads any value as the text that --set would take for it.
func Argument(v *Value) (string, error) {
	v.takes(stringScalar, numberScalar, booleanScalar)
	if v.kind == textKind {
		return strings.TrimSpace(v.text), nil
	}
	return string(v.appendValue(nil, false)), nil
}
