package topologies

import (
	"errors"
	"maps"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/topic"
)

// The limits on fields.
const (
	MaxFields = 64
	// MaxFieldChoices bounds the combinations of a flow's fields.
	MaxFieldChoices = 100_000
)

// ReadFields reads a table such as { region = "north", urgent = true }.
func ReadFields(t *tomlfile.Table, key string) message.Fields {
	single := tomlfile.Then(parseField, func(v message.Value) ([]message.Value, error) { return []message.Value{v}, nil })
	if choices := readChoices(t, key, single); len(choices) > 0 {
		return choices[0]
	}
	return nil
}

// ReadFieldChoices is ReadFields for a table whose values may be lists. It gives every combination.
func ReadFieldChoices(t *tomlfile.Table, key string) []message.Fields {
	return readChoices(t, key, tomlfile.Some(parseField))
}

func readChoices(t *tomlfile.Table, key string, parse tomlfile.Parser[[]message.Value]) (choices []message.Fields) {
	table := t.Table(key, "")
	if table == nil {
		return nil
	}
	combinations := []map[string]message.Value{{}}
	for name, v := range table.Leaves() {
		values, err := parse(v)
		switch {
		case err != nil:
		case name == "" || strings.ContainsFunc(name, notInFieldName):
			err = errors.New("has a name that is not only of the letters a to z, digits, dots, _ and -")
		case len(combinations[0]) == MaxFields:
			err = errors.New("is past the limit of 64 fields")
		case len(combinations)*len(values) > MaxFieldChoices:
			err = errors.New("takes the combinations of fields past the limit of 100,000")
		}
		if err != nil {
			v.Reject(err)
			return nil
		}
		combinations = combine(combinations, name, values)
	}
	if len(combinations[0]) == 0 {
		t.Reject(key, errors.New(`names no field; write one such as { region = "north" }`))
	}
	for _, values := range combinations {
		choices = append(choices, message.NewFields(values))
	}
	return choices
}

// combine lets the earlier fields change faster.
func combine(earlier []map[string]message.Value, name string, values []message.Value) (all []map[string]message.Value) {
	for _, value := range values {
		for _, fields := range earlier {
			if len(values) > 1 {
				fields = maps.Clone(fields)
			}
			fields[name], all = value, append(all, fields)
		}
	}
	return all
}

func notInFieldName(r rune) bool {
	letter, digit := 'a' <= r|' ' && r|' ' <= 'z', '0' <= r && r <= '9'
	return !letter && !digit && !strings.ContainsRune("_-.", r)
}

func parseField(v *tomlfile.Value) (message.Value, error) {
	if truth, err := tomlfile.Bool(v); err == nil {
		return message.Of(truth), nil
	}
	if number, err := tomlfile.Count(v); err == nil {
		return message.Of(number), nil
	}
	text, err := tomlfile.Text(v)
	if err != nil || len(text) > topic.MaxLength {
		return message.Value{}, errors.New("is not text of up to 10,240 bytes, true, false or a whole number from 0 up")
	}
	return message.Text(text), nil
}

// ParseAddress reads "Queue@QueueManager" or "Queue".
func ParseAddress(v *tomlfile.Value) (defs.Address, error) {
	return tomlfile.Then(tomlfile.Text, func(text string) (defs.Address, error) {
		return defs.ParseAddress(text), tomlfile.CheckAddress(text, "", "")
	})(v)
}

// ParseTopicPattern reads a topic, in which a level may be a wildcard.
func ParseTopicPattern(v *tomlfile.Value) (topic.Pattern, error) {
	text, err := tomlfile.Text(v)
	switch {
	case err != nil:
	case text == "" || len(text) > topic.MaxLength:
		err = errors.New("is not a topic of 1 to 10,240 bytes")
	case strings.Contains(text, "*"):
		err = errors.New(`has * in it; in a topic the wildcards are "+" for one level and "#" for any number`)
	}
	for level := range strings.SplitSeq(text, "/") {
		if len(level) > 1 && strings.ContainsAny(level, "+#") && err == nil {
			err = errors.New("has a wildcard within a level; it must stand alone between the slashes")
		}
	}
	return topic.Pattern(text), err
}

// ParseTopic reads a topic to publish on.
func ParseTopic(v *tomlfile.Value) (topic.Topic, error) {
	pattern, err := tomlfile.Demand(ParseTopicPattern, topic.Pattern.IsExact, "has a wildcard, which only a subscription may")(v)
	return topic.Topic(pattern), err
}
