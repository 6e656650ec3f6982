package mqsc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

type sightingKey struct {
	manager *Manager
	text    string
	dropped bool
}

// sighting is the commands of one file that hold one variable.
type sighting struct {
	sightingKey
	name            string
	at              source.Position
	count, sequence int64
}

func (s *script) sight(v variable, dropped bool) {
	key := sightingKey{s.Manager, v.text, dropped}
	place, known := s.sighted[key]
	if !known {
		place, s.sighted[key] = len(s.unfilled), len(s.unfilled)
		s.unfilled = append(s.unfilled, sighting{sightingKey: key, name: v.name, at: s.at})
	}
	if seen := &s.unfilled[place]; seen.sequence != s.sequence {
		seen.count, seen.sequence = seen.count+1, s.sequence
	}
}

func (seen sighting) note() Note {
	n := Note{Code: Placeholder, Object: cmp.Or(seen.name, "directive"), File: seen.at.File, Line: seen.at.Line}
	commands := "this command is"
	if seen.count > 1 {
		commands = fmt.Sprintf("this command and %s more are", units.FormatCount(seen.count-1))
	}
	n.Detail = fmt.Sprintf("%s looks like a template's variable, but has no value, so %s read as written.", source.Quote(seen.text), commands)
	if seen.dropped {
		n.Code, n.Detail = UnfilledVariable, fmt.Sprintf("%s is a template's variable that has no value, so %s dropped.", source.Quote(seen.text), commands)
	}
	if n.Fix = "Give it one with --define " + seen.name + "=VALUE."; seen.name == "" {
		n.Fix = "Run the template through its own tool first: --define fills only plain variables."
	}
	return n
}

// Unfilled are the notes of commands that were dropped for want of a variable's value. Unlike one that
// runmqsc would refuse, such a command will take effect, so nothing may pass without it.
type Unfilled []Note

// NotAsDeployed says why nothing passes while some commands are Unfilled.
const NotAsDeployed = "the network that was read is not the one that would be deployed, since a template is not filled in"

// Unfilled is nil if there are none.
func (a *Account) Unfilled() (notes Unfilled) {
	if a == nil {
		return nil
	}
	for _, n := range a.Dropped {
		if n.Code == UnfilledVariable {
			notes = append(notes, n)
		}
	}
	return notes
}

// Err has each place and its fix, or is nil if there are none.
func (u Unfilled) Err() error {
	var report source.Report
	for _, n := range u {
		report.Add(n.At(), "%s %s", n.Detail, n.Fix)
	}
	return report.Err()
}

// Advice is the lines of Err.
func (u Unfilled) Advice() []string {
	if err := u.Err(); err != nil {
		return strings.Split(err.Error(), "\n")
	}
	return nil
}
