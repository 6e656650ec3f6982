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
		case !told(field):
		case field.Anonymous:
			f.add(value.Interface())
		case !value.IsZero() || slices.Contains(always, name):
			f[name.Key()] = inWords(value)
		}
	}
	return f
}

// told reports whether a field is given as it is.
func told(field reflect.StructField) bool {
	return field.IsExported() && !slices.Contains(unsent, Field(field.Name)) && field.Type != reflect.TypeFor[defs.Handling]() && field.Type != reflect.TypeFor[*defs.Retry]()
}

// regrouped is what a queue's definition groups otherwise than a topology does.
type regrouped struct {
	BackoutThreshold, TriggerDepth, DepthHigh, DepthLow, MaxFailures int64
	BackoutQueue, InitiationQueue                                    defs.Name
	Type, Trigger                                                    string
	TriggerPriority                                                  int
	Retry                                                            time.Duration
}

func queueFacts(q *defs.Queue) Facts {
	r := regrouped{BackoutThreshold: q.BackoutThreshold, BackoutQueue: q.BackoutQueue, DepthHigh: q.Events.High, DepthLow: q.Events.Low}
	if t := q.Trigger; t.On && t.Type != defs.TriggerNone {
		r.Trigger, r.TriggerDepth, r.TriggerPriority, r.InitiationQueue = defs.TriggerWords[t.Type], t.Depth, t.Priority, t.InitQ
	}
	if q.Listener != nil {
		r.Type, r.MaxFailures, r.Retry = "listener", q.Listener.Count, q.Listener.Interval
	}
	facts := Facts{}.add(*q, "Type", "Storage").add(r)
	if q.Type == defs.Remote {
		facts["mode"] = q.Mode.String()
	}
	if q.Type != defs.HomeServer && q.IBM == nil {
		facts["priority"] = strconv.Itoa(q.Priority.Level())
	}
	return facts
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
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(keysIn(reflect.TypeFor[defs.Queue]()), keysIn(reflect.TypeFor[regrouped]()), []string{"depth"}))))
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
	for field := range definition.Fields() {
		switch {
		case !told(field):
		case field.Anonymous:
			keys = append(keys, keysIn(field.Type)...)
		default:
			keys = append(keys, Field(field.Name).Key())
		}
	}
	return keys
}

// worded are the facts whose values are fixed words, which are the same in any letter case.
var worded = []string{"type", "mode", "storage", "adapter", "channel", "service", "role", "undeliverable", "status", "trigger"}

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
