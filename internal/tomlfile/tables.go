package tomlfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
)

// Tables asks for a list of tables, each of which messages will call what.
func (t *Table) Tables(key, what string) []*Table {
	var tables []*Table
	var shape *Shape
	if t.shape != nil {
		shape = t.shape.key(key).asList().asTable()
		tables = append(tables, t.child(t.standIn(key), what, shape))
	}
	t.lists = append(t.lists, key)
	Read(t, key, new(bool), func(list *Value) (bool, error) {
		if list.kind != listKind {
			return false, t.errNotTables(key)
		}
		_, err := List(func(item *Value) (bool, error) {
			if item.kind != tableKind {
				return false, errors.New(`is not a table such as { name = "..." }`)
			}
			tables = append(tables, t.child(item, what, shape))
			return true, nil
		})(list)
		return true, err
	})
	return tables
}

func (t *Table) errNotTables(key string) error {
	if t.key == "" {
		return fmt.Errorf("is not a list of tables; write [[%s]], with double brackets", key)
	}
	return fmt.Errorf(`is not a list of tables; write %s = [{ ... }]`, key)
}

// Intends reports whether a file has one of some lists of tables, even misspelt or in the wrong place.
func (t *Table) Intends(keys ...string) bool {
	return slices.ContainsFunc(t.items, func(v *Value) bool {
		nested := func(table *Value) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return table.get(key).tables() != nil })
		}
		return slices.Contains(keys, strings.TrimSuffix(strings.ToLower(v.key), "s")) ||
			v.tables() != nil && (t.report.Nearest(v.key, slices.Values(keys)) != "" || slices.ContainsFunc(v.tables(), nested))
	})
}

// Unique remembers where each of some tables was named. K is what must differ among them.
type Unique[K comparable] map[K]source.Position

// Claim reports the table's name if an earlier table had the same identity.
func (u Unique[K]) Claim(t *Table, identity K) {
	first, taken := u[identity]
	switch {
	case !taken:
		u[identity] = t.Where("name")
	case t.Has("name"):
		t.get("name").Reject(fmt.Errorf("is defined twice; the first is at %v", first))
	default:
		t.report.Add(t.At, "%s needs a name: its default, %v, is taken at %v", t.what, identity, first)
	}
}
