package tomlfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// AppendTOML appends the table as one of the list of tables with this name.
func (t *Table) AppendTOML(b []byte, list string) []byte { return AppendMerged(b, list, []*Table{t}) }

// AppendMerged is AppendTOML for tables that amend one another, less some keys. The last to give a key wins.
func AppendMerged(b []byte, list string, tables []*Table, except ...string) []byte {
	return AppendKeys(append(b, "\n[["+list+"]]\n"...), tables, except...)
}

// AppendKeys is AppendMerged without the header.
func AppendKeys(b []byte, tables []*Table, except ...string) []byte {
	for i, t := range tables {
		for _, item := range t.items {
			if !slices.Contains(except, item.key) && !slices.ContainsFunc(tables[i+1:], func(later *Table) bool { return later.Has(item.key) }) {
				b = append(item.appendValue(appendKey(b, item.key), true), '\n')
			}
		}
	}
	return b
}

// AppendLines appends a key whose text has many lines.
func AppendLines(b []byte, key, text string) []byte {
	type lines struct {
		Text string `toml:"k,multiline"`
	}
	line, _ := toml.Marshal(lines{strings.ToValidUTF8(text, "?")}) // text can always be written
	return append(append(b, key...), line[len("k"):]...)
}

// appendKey quotes a key that is the user's own, such as a field's name with a dot, if it needs that.
func appendKey(b []byte, key string) []byte {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if key == "" || strings.Trim(key, bare) != "" {
		key = Quote(key)
	}
	return append(b, key+" = "...)
}

func (v *Value) appendValue(b []byte, outermost bool) []byte {
	open, between, end := "[", ", ", "]"
	switch {
	case v.kind == textKind:
		return appendText(b, v.text)
	case v.kind == tableKind:
		open, end = "{ ", " }"
	case v.kind != listKind:
		return append(b, v.text...)
	case outermost && len(v.tables()) > 1:
		open, between, end = "[\n  ", ",\n  ", ",\n]"
	}
	b = append(b, open...)
	for i, item := range v.items {
		if i > 0 {
			b = append(b, between...)
		}
		if v.kind == tableKind {
			b = appendKey(b, item.key)
		}
		b = item.appendValue(b, false)
	}
	return append(b, end...)
}

// Quote is a text as TOML has it.
func Quote(text string) string { return string(appendText(nil, text)) }

func appendText(b []byte, text string) []byte {
	line, _ := toml.Marshal(map[string]string{"k": text}) // text can always be written
	quoted := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("k = ")))
	if quoted[0] == '\'' && !bytes.ContainsAny(quoted, `"\`) {
		quoted[0], quoted[len(quoted)-1] = '"', '"' // as the docs write it
	}
	return append(b, quoted...)
}
