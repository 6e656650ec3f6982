package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/reports/served"
	"github.com/mqesim/mqesim/topologies"
)

// Status gives the queues and channels.
func (s Session) Status() (served.Answer, error) {
	ctx, cancel := s.patience()
	defer cancel()
	report, err := s.Client.Status(ctx)
	return served.NewStatus(report), err
}

// Audit gives the audit trail.
func (s Session) Audit() (served.Answer, error) {
	ctx, cancel := s.patience()
	defer cancel()
	deeds, err := s.Client.Audit(ctx)
	return served.NewTrail(deeds), err
}

// Requeue moves dead letters from a queue, if one is given, or else from the dead-letter queue.
func (s Session) Requeue(given []string, selection client.Selection, to string) (served.Answer, error) {
	ctx, cancel := s.patience()
	defer cancel()
	definitions, err := s.Client.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	queue := string(defs.DeadLetterQ)
	if len(given) > 0 {
		queue = given[0]
	} else if definitions.IBM != nil {
		queue = string(definitions.IBM.DeadQ)
	}
	done, err := s.Client.Requeue(ctx, queue, selection, to)
	return served.NewRequeued(queue, done), err
}

// Administer gives the command that some words spell: a kind, a name, and KEY=VALUE for the rest.
func (s Session) Administer(action admin.Action, words []string, purge bool) (served.Answer, error) {
	ctx, cancel := s.patience()
	defer cancel()
	definitions, err := s.Client.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	// The words are read as an [[admin]] table is, on top of the definitions now in force.
	var report source.Report
	var command admin.Command
	at := source.Position{File: "admin " + string(action)}
	text := spell(action, words, purge, func(problem string) { report.Add(at, "%s", problem) })
	if t := tomlfile.ParseAt([]byte(text), at, &report); t != nil && report.Err() == nil {
		alone := topologies.New([]topologies.QMgr{{Name: s.QMgr, Model: &topologies.Model{Defs: definitions}}}, nil)
		command = topologies.NewMatcher(alone, &report).ReadCommand(t, []topologies.ID{0})
		t.Close()
	}
	if problems, bad := errors.AsType[source.Problems](report.Err()); bad {
		for i := range problems {
			problems[i].Position = at // The user wrote no lines.
		}
		return nil, problems
	}
	deed, err := s.Client.Administer(ctx, &command)
	deed.What = command.String()
	return served.NewDone(deed), err
}

// Kinds are those that an action takes.
func Kinds(action admin.Action) (kinds []string) {
	for _, kind := range admin.KindsOf[action] {
		kinds = append(kinds, string(kind))
	}
	return kinds
}

func spell(action admin.Action, words []string, purge bool, complain func(string)) string {
	text := fmt.Sprintf("action = %q\n", action)
	if purge {
		text += "purge = true\n"
	}
	if len(words) == 0 && (action == admin.Inquire || action == admin.Trigger) {
		return text
	} else if kinds := Kinds(action); len(words) == 0 || !slices.Contains(kinds, words[0]) {
		complain("what follows must be " + source.List(kinds, "or"))
		return text
	}
	var keys []string
	for place, word := range words[1:] {
		key, value, assigns := strings.Cut(word, "=")
		switch {
		case assigns:
			keys = append(keys, tomlfile.Quote(key)+" = "+literal(value))
		case place == 0:
			keys = append(keys, "name = "+tomlfile.Quote(word))
		default:
			complain(source.Quote(word) + " is not KEY=VALUE")
		}
	}
	object := "{ " + strings.Join(keys, ", ") + " }"
	if onlyNamed := []admin.Kind{admin.Bridge, admin.Channel}; len(words) == 2 && slices.Contains(onlyNamed, admin.Kind(words[0])) {
		object = tomlfile.Quote(words[1])
	}
	return text + tomlfile.Quote(words[0]) + " = " + object
}

// literal takes a value as TOML if it is that, and else as text, as --set does.
func literal(value string) string {
	var problems source.Report
	if tomlfile.ParseAt([]byte("v = ["+value+"]\nw = "+value), source.Position{}, &problems); problems.Err() != nil || strings.Contains(value, "\n") {
		return tomlfile.Quote(value)
	}
	return value
}
