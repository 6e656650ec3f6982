package mqsc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
)

// script runs one file's commands, as runmqsc would.
type script struct {
	*Manager
	variables Variables
	// named is false while a dump's header may still say which queue manager the commands are for.
	named bool
	// generated marks a dump, whose commands are sound even where this reader does not know them.
	generated bool
	header    header

	parser
	at    source.Position
	ended bool
	bad   int
	// given has, for each attribute, the number of the last command that gave it.
	given    []int64
	sequence int64
	// effective is whether the last command gave an attribute that matters.
	effective bool
	// unfilled are the variables that have been met, in order, and their places in that list.
	unfilled []sighting
	sighted  map[sightingKey]int
	// strange are the unknown attributes that have been doubted.
	strange map[strangeKey]bool
}

// run reads a text whose first line follows the given one. It gives up after too many bad commands.
func (s *script) run(text []byte, lineBefore int) {
	s.given, s.sighted, s.strange = make([]int64, len(attributes())), map[sightingKey]int{}, map[strangeKey]bool{}
	l := newLines(text, lineBefore)
	l.comment = func(text []byte) { s.readHeader(text, l.line) }
	for command, line := l.next(); line != 0 && s.bad <= MaxBadCommands && !s.network.exhausted(); command, line = l.next() {
		if s.at.Line = line; !s.ended {
			s.command(command)
		}
	}
	for _, seen := range s.unfilled {
		seen.manager.note(seen.note())
	}
}

func (s *script) command(text string) {
	s.commands++
	s.network.commands++
	if s.sequence++; s.header.otherProgram {
		s.skipped++
		return
	}
	var left []variable
	err := s.parse(text)
	if err != nil || s.seen&inVariable != 0 && mayHoldVariable(text) {
		text, left = s.fill(text)
		err = s.parse(text)
	}
	switch {
	case len(s.parameters) > 0 && slices.Contains(otherVerbs, s.parameters[0].keyword):
		s.skipped, err = s.skipped+1, nil
	case slices.ContainsFunc(left, func(v variable) bool { return v.fatal }):
		err = errors.New("it has a variable")
	case err == nil && len(s.parameters) > 0:
		err = s.execute()
	}
	_, failed := errors.AsType[failure](err)
	for _, v := range left {
		s.sight(v, err != nil)
	}
	if err != nil && (left == nil || failed) {
		s.drop(text, err)
	}
	if s.rest != "" && s.rest[0] != '*' {
		s.drop(s.rest, errors.New("it follows a semicolon, but a command must begin on a line of its own"))
	}
}

// mayHoldVariable spares most commands the regular expression.
func mayHoldVariable(text string) bool {
	return strings.ContainsAny(text, "${<@+&%`") || strings.Contains(text, "__")
}

// failure is the error of a command that is well formed, but that the queue manager would refuse.
type failure struct{ why, fix string }

func (f failure) Error() string { return f.why }

func (s *script) drop(text string, err error) {
	n := Note{Code: BadCommand, Object: objectIn(text), File: s.at.File, Line: s.at.Line, Fix: "Correct the command, or put * before each of its lines."}
	if f, failed := errors.AsType[failure](err); failed {
		n.Code, n.Fix = FailedCommand, f.fix
	} else {
		s.bad++
	}
	n.Detail = fmt.Sprintf("%s is dropped: %s", source.Quote(opening(text)), err)
	if !strings.HasSuffix(n.Detail, "?") {
		n.Detail += "."
	}
	s.note(n)
}

// opening is a command up to the end of its object's name.
func opening(text string) string {
	if end := strings.IndexByte(text, ')'); end >= 0 {
		return text[:end+1]
	}
	return text
}

// objectIn finds the name in a command, however broken the rest is.
func objectIn(text string) string {
	start, value, _ := strings.Cut(strings.TrimSuffix(opening(text), ")"), "(")
	if slices.Contains(strings.Fields(strings.ToUpper(start)), "QMGR") {
		return "QMGR"
	}
	name, _ := parseName(value, maxName)
	return cmp.Or(string(name), "command")
}
