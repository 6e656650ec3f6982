package tomlfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Schema is the part of JSON Schema that a Shape needs. It keeps to draft 7, which editors know best.
type Schema struct {
	Dialect    string             `json:"$schema,omitempty"`
	Title      string             `json:"title,omitempty"`
	AnyOf      []*Schema          `json:"anyOf,omitempty"`
	Type       scalar             `json:"type,omitempty"`
	Enum       []string           `json:"enum,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	Items      *Schema            `json:"items,omitempty"`
	MinItems   int                `json:"minItems,omitempty"`
	MaxItems   int                `json:"maxItems,omitempty"`
	Required   []string           `json:"required,omitempty"`
	OtherKeys  *bool              `json:"additionalProperties,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
}

// Schema describes the files that were surveyed.
func (s *Shape) Schema(title string) *Schema {
	schema := s.schema()
	schema.Dialect, schema.Title = "http://json-schema.org/draft-07/schema#", title
	return schema
}

// schema allows anything where the parser noted nothing.
func (s *Shape) schema() *Schema {
	var forms []*Schema
	if s.words != nil {
		// Editors offer the words of the first form. The second allows them in any letter case.
		forms = append(forms, &Schema{Enum: s.words}, &Schema{Type: stringScalar, Pattern: anyCase(s.words)})
	}
	for _, kind := range s.scalars {
		forms = append(forms, &Schema{Type: kind})
	}
	if s.item != nil {
		forms = append(forms, &Schema{Type: "array", Items: s.item.schema(), MinItems: s.length, MaxItems: s.length})
	}
	if s.keys != nil {
		forms = append(forms, s.tableSchema())
	}
	if len(forms) == 1 {
		return forms[0]
	}
	return &Schema{AnyOf: forms}
}

func (s *Shape) tableSchema() *Schema {
	table := &Schema{Type: "object", OtherKeys: &s.open, Properties: map[string]*Schema{}}
	for name, key := range s.keys {
		table.Properties[name] = key.schema()
		if key.needed > 0 && key.needed >= s.closed {
			table.Required = append(table.Required, name)
		}
	}
	slices.Sort(table.Required)
	return table
}

// anyCase spells out both cases of each letter, as a schema's patterns have no flag for that.
func anyCase(words []string) string {
	var choices []string
	for _, word := range words {
		var choice strings.Builder
		for _, letter := range word {
			if unicode.IsLetter(letter) {
				choice.WriteString("[" + string(unicode.ToLower(letter)) + string(unicode.ToUpper(letter)) + "]")
			} else {
				choice.WriteString(regexp.QuoteMeta(string(letter)))
			}
		}
		choices = append(choices, choice.String())
	}
	return `^\s*(` + strings.Join(choices, "|") + `)\s*$`
}
