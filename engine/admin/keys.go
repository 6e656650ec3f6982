package admin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

// Field is the name of a field of a definition.
type Field string

// Keys are some of a definition's fields.
type Keys map[Field]Value

// Value is a field's value, as JSON.
type Value = json.RawMessage

// unsent are the fields that say where a definition came from.
var unsent = []Field{"At", "StorageAt", "IBM"}

// KeysOf gives all the fields of a definition.
func KeysOf[T any](definition T) Keys {
	keys := Keys{}
	_ = json.Unmarshal(Encode(definition), &keys) // a definition is a struct
	maps.DeleteFunc(keys, func(field Field, _ json.RawMessage) bool { return slices.Contains(unsent, field) })
	return keys
}

// Has reports whether a field is given.
func (k Keys) Has(field Field) bool { return k[field] != nil }

func (k Keys) into(definition any) error { return json.Unmarshal(Encode(k), definition) }

var errUnreadable = errors.New("the definition cannot be read")

// over is a copy of a definition, with the keys in place of its own. It shares nothing with either.
func over[T any](definition T, keys Keys) (changed T, err error) {
	all := KeysOf(definition)
	for field, value := range keys {
		if !all.Has(field) {
			return changed, errUnreadable
		}
		all[field] = value
	}
	if all.into(&changed) != nil {
		return changed, errUnreadable
	}
	return changed, nil
}

var wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)

// Key is the field as a topology would have it, such as max_depth.
func (f Field) Key() string { return strings.ToLower(wordBreak.ReplaceAllString(string(f), "${1}_$2")) }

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

// Agrees reports whether a fact is as expected: the same words, the same time or size, or a count within a bound.
func Agrees(fact, expected string) bool {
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

// fit reports the first key that a definition does not have as given.
func fit[T any](definition T, keys Keys) error {
	own := KeysOf(definition)
	for _, field := range slices.Sorted(maps.Keys(keys)) {
		if !bytes.Equal(own[field], keys[field]) {
			return fmt.Errorf("its %s is not as given", source.Printable(field.Key()))
		}
	}
	return nil
}
