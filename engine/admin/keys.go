package admin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode"

	"github.com/mqesim/mqesim/internal/source"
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

// Key is the field as a topology would have it, such as max_depth.
func (f Field) Key() string {
	var key []rune
	var last rune
	for _, letter := range f {
		if unicode.IsLower(last) && unicode.IsUpper(letter) {
			key = append(key, '_')
		}
		key, last = append(key, unicode.ToLower(letter)), letter
	}
	return string(key)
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
