package mqesim

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/mqesim/mqesim/internal/source"
)

// Keys is a TOML table, with the keys that a file would have. A value is a string, a number, a
// bool, a time.Duration, Keys, or a slice of any of these.
type Keys map[string]any

// maxNesting is deeper than any key goes, and stops Keys that hold themselves.
const maxNesting = 8

func (k Keys) text(at source.Position) ([]byte, error) {
	value, err := plain(k, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	return toml.Marshal(value)
}

// plain gives a value as TOML would hold it.
func plain(value any, depth int) (_ any, err error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("the keys are nested deeper than the limit of %d", maxNesting)
	}
	switch v := value.(type) {
	case string, bool, int, int32, int64, uint, uint32, uint64, float64:
		return v, nil
	case time.Duration:
		return fmt.Sprintf("%dns", v), nil
	case Keys:
		table := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if table[key], err = plain(v[key], depth+1); err != nil {
				return nil, fmt.Errorf("%s: %w", source.Quote(key), err)
			}
		}
		return table, nil
	case map[string]any:
		return plain(Keys(v), depth)
	}
	items := reflect.ValueOf(value)
	if items.Kind() != reflect.Slice {
		return nil, fmt.Errorf("a %T is no value for a key", value)
	}
	list := make([]any, items.Len())
	for i := 0; i < len(list) && err == nil; i++ {
		list[i], err = plain(items.Index(i).Interface(), depth+1)
	}
	return list, err
}

// caller is the line that called the exported function that calls it.
func caller() source.Position {
	_, file, line, _ := runtime.Caller(2)
	return source.Position{File: filepath.Base(file), Line: line}
}

// readKeys reads keys as the table that they stand for.
func readKeys[T any](keys Keys, at source.Position, read func([]byte, source.Position) (T, error)) (table T, err error) {
	text, err := keys.text(at)
	if err != nil {
		return table, err
	}
	return read(text, at)
}
