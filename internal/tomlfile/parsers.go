package tomlfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

// Parser turns a value into a T. Its error completes a sentence that begins with the value.
type Parser[T any] = func(*Value) (T, error)

// Text reads a string.
func Text(v *Value) (string, error) {
	v.takes(stringScalar)
	if v.kind == textKind || v.kind < listKind && v.origin == override {
		return v.text, nil
	}
	return "", errors.New("is not text in quotation marks")
}

// Bool reads true or false.
func Bool(v *Value) (bool, error) {
	v.takes(booleanScalar)
	if v.kind != boolKind {
		return false, errors.New("is not true or false, without quotation marks")
	}
	return v.text == "true", nil
}

// Count reads a whole number that is not negative.
func Count(v *Value) (int64, error) {
	v.takes(integerScalar)
	if v.kind != integerKind && v.kind != floatKind {
		return 0, errors.New("is not a whole number, without quotation marks")
	}
	return Quantity(units.ParseCount)(v)
}

// Quantity reads a number or a string with one of the parsers of package units.
func Quantity[T any](parse func(string) (T, error)) Parser[T] {
	return func(v *Value) (T, error) {
		v.takes(stringScalar, numberScalar)
		if v.kind == integerKind {
			// TOML has other bases than ten.
			if number, err := strconv.ParseInt(v.text, 0, 64); err == nil {
				return parse(strconv.FormatInt(number, 10))
			}
		}
		return parse(v.text)
	}
}

// Duration reads a time.
func Duration(v *Value) (time.Duration, error) { return Quantity(units.ParseDuration)(v) }

// Interval reads the time after which something is done again.
func Interval(v *Value) (time.Duration, error) { return Quantity(units.ParseInterval)(v) }

// Size reads a number of bytes.
func Size(v *Value) (units.Size, error) { return Quantity(units.ParseSize)(v) }

// Range reads a range of quantities, or a single one.
func Range[T ~int64](parse func(string) (T, error)) Parser[units.Range[T]] {
	return Quantity(func(text string) (units.Range[T], error) { return units.ParseRange(text, parse) })
}

// Then passes what a parser has read on to a further step.
func Then[T, U any](parse Parser[T], next func(T) (U, error)) Parser[U] {
	return func(v *Value) (result U, err error) {
		parsed, err := parse(v)
		if err != nil {
			return result, err
		}
		return next(parsed)
	}
}

// Demand refuses, with a complaint, what a parser reads unless it passes a test.
func Demand[T any](parse Parser[T], holds func(T) bool, complaint string) Parser[T] {
	return Then(parse, func(parsed T) (T, error) {
		if !holds(parsed) {
			return parsed, errors.New(complaint)
		}
		return parsed, nil
	})
}

// Positive refuses 0.
func Positive[T ~int64](parse Parser[T]) Parser[T] {
	return Demand(parse, func(value T) bool { return value > 0 }, "must be above 0")
}

// AtMost refuses what is above a limit, which is in the unit named.
func AtMost[T ~int64](parse Parser[T], limit T, unit string) Parser[T] {
	return Then(parse, func(value T) (T, error) {
		if value > limit {
			return 0, fmt.Errorf("is above the limit of %s %s", units.FormatCount(int64(limit)), unit)
		}
		return value, nil
	})
}

// Word reads one of some fixed words, in any letter case, as its place among them.
// An empty word holds a place that cannot be written.
func Word[T ~uint8](words []string) Parser[T] {
	return func(v *Value) (T, error) {
		text := strings.TrimSpace(v.text)
		if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 && text != "" {
			return T(i), nil
		}
		choices := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" })
		if v.probed != nil {
			v.probed.words = union(v.probed.words, choices)
		}
		return 0, errors.New("is not " + source.List(choices, "or") + v.report.Hint(text, slices.Values(choices)))
	}
}

// List reads a list, and reports each bad item on its own line. A single item needs no brackets.
func List[T any](parse Parser[T]) Parser[[]T] {
	return func(v *Value) (parsed []T, failure error) {
		items := v.items
		if v.kind != listKind {
			items = []*Value{v}
		}
		if v.probed != nil {
			items = append(items, v.probe(v.probed.asList()))
		}
		for _, item := range items {
			one, err := parse(item)
			if err != nil {
				item.Reject(err)
				failure = ErrReported
			}
			parsed = append(parsed, one)
		}
		return parsed, failure
	}
}

// Some is List, for at least one item.
func Some[T any](parse Parser[T]) Parser[[]T] {
	return Demand(List(parse), func(items []T) bool { return len(items) > 0 }, "must not be empty")
}

// Two reads a list of exactly two items.
func Two[T any](parse Parser[T], example string) Parser[[2]T] {
	return func(v *Value) ([2]T, error) {
		if v.probed != nil {
			v.probed.length = 2
			_, _ = parse(v.probe(v.probed.asList()))
		}
		if v.kind != listKind || len(v.items) != 2 {
			return [2]T{}, errors.New("is not a list of two, such as " + example)
		}
		return Then(List(parse), func(items []T) ([2]T, error) { return [2]T(items), nil })(v)
	}
}

// Name reads a name.
func Name[T ~string](v *Value) (T, error) {
	return Then(Text, func(text string) (T, error) { return T(text), pattern.CheckName(text, "") })(v)
}

// Pattern reads a name in which * may stand for any run of characters.
func Pattern(v *Value) (pattern.Pattern, error) {
	return Then(Text, func(text string) (pattern.Pattern, error) { return pattern.Pattern(text), pattern.CheckName(text, "*") })(v)
}

// CheckAddress is pattern.CheckName for each part of "Queue@Owner", or for a bare "Queue".
func CheckAddress(text, queueExtra, ownerExtra string) error {
	queue, owner, owned := strings.Cut(text, "@")
	if err := pattern.CheckName(queue, queueExtra); err != nil || !owned {
		return err
	}
	return pattern.CheckName(owner, ownerExtra)
}
