package admin

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// Facts describe an object, by the keys of a topology.
type Facts map[string]string

// add adds the fields of a definition that are set, and those that are to be given even so.
func (f Facts) add(definition any, always ...Field) Facts {
	for field, value := range reflect.ValueOf(definition).Fields() {
		switch name := Field(field.Name); {
		case field.Anonymous:
			f.add(value.Interface())
		case slices.Contains(unsent, name) || !field.IsExported():
		case !value.IsZero() || slices.Contains(always, name):
			f[name.Key()] = inWords(value)
		}
	}
	return f
}

func inWords(value reflect.Value) string {
	switch v := reflect.Indirect(value).Interface().(type) {
	case defs.Priority:
		return fmt.Sprint(v.Level())
	case units.Size:
		return fmt.Sprint(int64(v), "B")
	case time.Duration:
		return units.FormatDuration(v)
	case units.Range[time.Duration]:
		return units.FormatDuration(v.Low) + ".." + units.FormatDuration(v.High)
	case fmt.Stringer:
		return v.String()
	}
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Struct:
		return Facts{}.add(value.Interface()).String()
	case reflect.Slice:
		var items []string
		for _, item := range value.Seq2() {
			items = append(items, inWords(item))
		}
		return List(items)
	}
	return fmt.Sprint(value)
}

func (f Facts) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(f)) {
		pairs = append(pairs, key+" "+f[key])
	}
	return strings.Join(pairs, ", ")
}

// List is several values as one fact.
func List(items []string) string { return strings.Join(items, " + ") }

// FactKeys are all that an answer about a kind of object may have.
func FactKeys(kind Kind) []string {
	switch kind {
	case Queue:
		return append(keysIn(reflect.TypeFor[defs.Queue]()), "depth")
	case Connection, Bridge:
		unsaid := func(key string) bool { return key == "form" || key == "fallbacks" }
		return append(slices.DeleteFunc(keysIn(reflect.TypeFor[defs.Connection]()), unsaid), "alias_only")
	case Alias:
		return keysIn(reflect.TypeFor[AliasOf]())
	case Listener:
		return keysIn(reflect.TypeFor[defs.Listener]())
	case Channel:
		return []string{"name", "type", "status"}
	}
	return slices.Concat(keysIn(reflect.TypeFor[summary]()), keysIn(reflect.TypeFor[Own]()))
}

func keysIn(definition reflect.Type) (keys []string) {
	for _, field := range reflect.VisibleFields(definition) {
		if name := Field(field.Name); field.IsExported() && !field.Anonymous && !slices.Contains(unsent, name) {
			keys = append(keys, name.Key())
		}
	}
	return keys
}

// worded are the facts whose values are fixed words, which are the same in any letter case.
var worded = []string{"type", "mode", "storage", "adapter", "channel", "service", "role", "undeliverable", "status"}

// Agree reports whether a fact is as expected: the same words, the same time or size, or a count
// within a bound. One that is not set is false.
func (f Facts) Agree(key, expected string) bool {
	fact := f[key]
	if fact == "" && expected == "false" || slices.Contains(worded, key) && strings.EqualFold(fact, expected) {
		return true
	}
	count, err := strconv.ParseInt(fact, 10, 64)
	if bound, notBound := units.ParseBound(expected, units.ParseCount); err == nil && notBound == nil {
		return bound.Holds(count)
	}
	return fact == expected || sameAs(units.ParseDuration, fact, expected) || sameAs(units.ParseSize, fact, expected)
}

func sameAs[T comparable](parse func(string) (T, error), a, b string) bool {
	x, xErr := parse(a)
	y, yErr := parse(b)
	return xErr == nil && yErr == nil && x == y
}
