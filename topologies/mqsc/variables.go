package mqsc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Variables gives the value of a template's variable, if there is one.
type Variables func(name string) (value string, found bool)

// variablePattern has the name in whichever group matches. A template's directive has no name.
var variablePattern = sync.OnceValue(func() *regexp.Regexp {
	const name = `([A-Za-z_][\w.-]*)`
	const word = `([A-Za-z]\w*)`
	return regexp.MustCompile(strings.Join([]string{
		`\{\{-?\s*\.?` + name + `\s*-?\}\}`, `<%=\s*@?` + name + `\s*-?%>`, `\{\{.*?\}\}`, `\{%.*?%\}`, `<%.*?%>`,
		`[$#%@]?\{` + name + `(?::?-[^}]*)?\}`, `\$\(` + name + `\)`, `\$` + word, `<<` + name + `>>`, `<` + name + `>`,
		`\+\+` + word + `\+\+`, `\+` + word + `\+`, `@@` + word + `@@`, `@` + word + `@`, `&` + word + `\.?`,
		`%\(` + name + `\)[sd]`, `%%` + word + `%%`, `%` + word + `%`, `__([A-Za-z]\w*?)__`,
		`\$(_\w+)`, `\$\{[^}]*\}`, `\$\([^)]*\)`, `\$\d`, "`[^`]*`", `\{\d*\}`,
	}, "|"))
})

// variable is one that was given no value.
type variable struct {
	// name is "" for a directive, such as a condition or a loop.
	text, name string
	// fatal marks one that runmqsc could not read, wherever it stood.
	fatal bool
}

// freeText are the attributes in which what looks like a variable is most likely meant as it is.
var freeText = []string{"DESCR", "USERDATA", "ENVRDATA", "APPLICID", "SSLPEER", "SSLCERTI", "PASSWORD", "KEYRPWD", "LDAPPWD"}

// sureOpenings begin a variable, and hardly ever a level of a topic.
var sureOpenings = []string{"${", "{{", "{%", "<%"}

// fill replaces the variables of a command that have values, and lists the others.
func (s *script) fill(command string) (filled string, left []variable) {
	var out strings.Builder
	var around context
	done := 0
	for _, match := range variablePattern().FindAllStringSubmatchIndex(command, maxParameters) {
		v := variable{text: command[match[0]:match[1]]}
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				v.name = command[match[group]:match[group+1]]
			}
		}
		around.pass(command[done:match[0]])
		out.WriteString(command[done:match[0]])
		value, found := s.valueOf(v)
		if out.WriteString(value); !found && s.meant(v, around) {
			v.fatal = !around.quoted && classes[v.text[0]]&inName == 0
			left = append(left, v)
		}
		done = match[1]
	}
	return out.String() + command[done:], left
}

func (s *script) valueOf(v variable) (string, bool) {
	if v.name != "" && s.variables != nil {
		if value, found := s.variables(v.name); found {
			return value, true
		}
	}
	if _, fallback, found := strings.Cut(v.text, ":-"); found && strings.HasPrefix(v.text, "${") {
		return strings.TrimSuffix(fallback, "}"), true
	}
	return v.text, false
}

// meant tells a variable from text that only looks like one, and from the tokens and shell
// variables of a service, which the queue manager fills.
func (s *script) meant(v variable, around context) bool {
	ofService := strings.HasPrefix(around.keyword, "START") || strings.HasPrefix(around.keyword, "STOP") || strings.HasPrefix(around.keyword, "STD")
	switch {
	case s.generated && !strings.ContainsRune(v.text, '{'):
		return false
	case !around.quoted && strings.ContainsAny(v.text, " \t"):
		return true // even in free text, since its blank makes the whole command unreadable
	case around.quoted && v.text[0] == '&' && !strings.HasSuffix(v.text, "."):
		return false // as in R&D
	case around.keyword == "TOPICSTR" || around.keyword == "SELECTOR":
		return slices.Contains(sureOpenings, v.text[:2]) // these bear on delivery
	case ofService:
		return !strings.ContainsAny(v.text[:1], "+$%&")
	}
	return !slices.Contains(freeText, around.keyword)
}

// context is where in a command some text stands.
type context struct {
	// keyword is that of the value, or "" outside any.
	keyword, lastWord string
	quoted            bool
	depth             int
}

func (c *context) pass(text string) {
	start := 0
	for i := range len(text) {
		if classes[text[i]]&inName != 0 {
			continue
		}
		c.lastWord, start = cmp.Or(text[start:i], c.lastWord), i+1
		switch {
		case text[i] == '\'':
			c.quoted = !c.quoted
		case c.quoted:
		case text[i] == '(':
			if c.depth++; c.depth == 1 {
				c.keyword = strings.ToUpper(c.lastWord)
			}
		case text[i] == ')':
			if c.depth--; c.depth == 0 {
				c.keyword = ""
			}
		}
	}
}
