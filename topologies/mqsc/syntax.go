package mqsc

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
)

// class is what a byte may be part of.
type class uint8

const (
	inName class = 1 << iota
	lower
	separator // between parameters
	inVariable
	structural // a parenthesis or a quotation mark
)

var classes = func() (table [256]class) {
	for c := range table {
		switch {
		case c <= ' ' || c == ',':
			table[c] = separator
		case c >= 'a' && c <= 'z':
			table[c] = inName | lower
		case c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '.' || c == '/':
			table[c] = inName
		case c == '_' || c == '%':
			table[c] = inName | inVariable
		case c == '$' || c == '{' || c == '<' || c == '@' || c == '+' || c == '&' || c == '`':
			table[c] = inVariable
		case c == '(' || c == ')' || c == '\'':
			table[c] = structural
		}
	}
	return table
}()

// parameter is a keyword, in upper case, and what follows it in parentheses, as written.
type parameter struct {
	keyword  string
	value    string
	hasValue bool
}

func (p parameter) String() string {
	if p.hasValue {
		return p.keyword + "(" + p.value + ")"
	}
	return p.keyword
}

// parser cuts commands into parameters, of which the verb is the first.
type parser struct {
	parameters []parameter
	// rest is what follows a semicolon.
	rest string
	// seen are the classes of the bytes that were read.
	seen class
}

// maxParameters is several times what any object has.
const maxParameters = 1000

func (p *parser) parse(text string) (err error) {
	p.parameters, p.rest, p.seen = p.parameters[:0], "", 0
	for text = skipSeparators(text); text != "" && err == nil; text = skipSeparators(text) {
		switch {
		case text[0] == ';':
			p.rest = strings.TrimLeft(text, "; \t")
			return nil
		case len(p.parameters) == maxParameters:
			return fmt.Errorf("it has more than %d parameters", maxParameters)
		}
		text, err = p.parameter(text)
	}
	return err
}

func skipSeparators(text string) string {
	for text != "" && classes[text[0]]&separator != 0 {
		text = text[1:]
	}
	return text
}

func (p *parser) parameter(text string) (rest string, err error) {
	length, seen := 0, class(0)
	for ; length < len(text) && classes[text[length]]&inName != 0; length++ {
		seen |= classes[text[length]]
	}
	if length == 0 {
		return "", errNoKeyword(text)
	}
	found := parameter{keyword: text[:length]}
	if p.seen |= seen; seen&lower != 0 {
		found.keyword = strings.ToUpper(found.keyword)
	}
	switch rest = skipSeparators(text[length:]); {
	case strings.HasPrefix(rest, "("):
		end := p.closing(rest)
		if end < 0 {
			return "", errUnclosed(found.keyword, rest)
		}
		found.value, found.hasValue, rest = rest[1:end], true, rest[end+1:]
	case strings.HasPrefix(rest, "="):
		found.value, rest = cutItem(skipSeparators(rest[1:]))
		found.hasValue, p.seen = true, p.seen|inVariable
	}
	p.parameters = append(p.parameters, found)
	return rest, nil
}

// closing finds the parenthesis that closes the one at the start.
func (p *parser) closing(text string) int {
	depth, quoted, seen := 0, false, class(0)
	for i := range len(text) {
		c := text[i]
		if seen |= classes[c]; classes[c] != structural {
			continue
		}
		switch {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case depth == 1:
			p.seen |= seen
			return i
		default:
			depth--
		}
	}
	return -1
}

func errNoKeyword(text string) error {
	switch text[0] {
	case '#':
		return errors.New("# begins no comment; a comment is a line that begins with *")
	case '*':
		return errors.New("a comment must be a line of its own, with * in column 1")
	case '+', '-':
		return fmt.Errorf("%c continues a line only as its last character", text[0])
	}
	return fmt.Errorf("a keyword is wanted at %s", source.Quote(text))
}

func errUnclosed(keyword, value string) error {
	if strings.Count(value, "'")%2 == 1 {
		return fmt.Errorf("the value of %s lacks its closing quotation mark", keyword)
	}
	return fmt.Errorf("the value of %s lacks its closing parenthesis", keyword)
}

// cutItem takes one value, quoted or not, off the front of a list.
func cutItem(list string) (item, rest string) {
	quoted := false
	for i := range len(list) {
		if c := list[i]; c == '\'' {
			quoted = !quoted
		} else if !quoted && (classes[c]&separator != 0 || c == ';') && i > 0 {
			return list[:i], list[i:]
		}
	}
	return list, ""
}

// meaning is an item without its quotation marks, or else in upper case. Blanks alone mean "".
func meaning(item string) string {
	if len(item) < 2 || item[0] != '\'' || item[len(item)-1] != '\'' {
		return strings.ToUpper(item)
	}
	return strings.ReplaceAll(strings.TrimSpace(item[1:len(item)-1]), "''", "'")
}
