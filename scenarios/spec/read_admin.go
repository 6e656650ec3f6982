package spec

import (
	"errors"
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies"
)

// MaxRedefinitions bounds the admin messages, each counted once for every definition that its target may have.
const MaxRedefinitions = 5_000_000

// Admin sends a command to each of some queue managers.
type Admin struct {
	Name    string // may be empty
	Start   units.Range[time.Duration]
	Targets []topologies.ID
	// From sends it. With nil, each target sends it to itself.
	From    *topologies.ID
	Command admin.Command
	// Expect is the outcome that passes, and Answer what an inquiry's answer must say.
	Expect result.Outcome
	Answer admin.Facts
	// Object is the table's action, object and purge, as TOML.
	Object []byte

	At source.Position
}

// Sender is the queue manager from which the command goes to a target.
func (a *Admin) Sender(target topologies.ID) topologies.ID {
	if a.From != nil {
		return *a.From
	}
	return target
}

func (r *reader) readAdmins() {
	seen := tomlfile.Unique[string]{}
	for _, t := range r.admins {
		a := r.readAdmin(t)
		if a.Name != "" {
			seen.Claim(t, a.Name)
		}
		r.Admins = append(r.Admins, a)
	}
	work := tomlfile.Quota{Limit: MaxRedefinitions, Of: "admin messages, each counted once for every queue and connection that its target may have"}
	sent := map[topologies.ID]int64{}
	for place, a := range r.Admins {
		definitions := int64(0)
		for _, id := range a.Targets {
			sent[id]++
			definitions += sent[id] + int64(len(r.Topology.QMgrs[id].Defs.Queues)+len(r.Topology.QMgrs[id].Defs.Connections))
		}
		if !work.Charge(r.admins[place], "qmgr", definitions, 1) {
			return
		}
	}
}

func (r *reader) readAdmin(t *tomlfile.Table) Admin {
	a := Admin{Expect: result.Done, At: t.At}
	tomlfile.Read(t, "name", &a.Name, tomlfile.Name)
	tomlfile.Read(t, "at", &a.Start, tomlfile.Range(units.ParseDuration))
	tomlfile.Need(t, "qmgr", &a.Targets, r.match.IDs)
	tomlfile.Read(t, "from", &a.From, tomlfile.Then(r.match.IDs, func(ids []topologies.ID) (*topologies.ID, error) {
		if len(ids) != 1 {
			return nil, errors.New("matches several queue managers; leave it out to have each target send to itself")
		}
		return &ids[0], nil
	}))
	a.Command = r.match.ReadCommand(t, a.Targets)
	var outcome uint8
	if tomlfile.Read(t, "expect", &outcome, tomlfile.Word[uint8](result.OutcomeWords)) {
		a.Expect = result.Outcome(result.OutcomeWords[outcome])
	}
	t.When("action", a.Command.Action == admin.Inquire, `action = "inquire"`, func() {
		t.When("expect", a.Expect == result.Done, "an inquiry that is expected to be done", func() {
			a.Answer = readAnswer(t.Table("answer", "the answer"), a.Command.Kind)
		})
	})
	t.Close()
	a.Object = tomlfile.AppendKeys(nil, []*tomlfile.Table{t}, "name", "description", "at", "qmgr", "from", "expect", "answer")
	return a
}

func readAnswer(t *tomlfile.Table, kind admin.Kind) admin.Facts {
	if t == nil {
		return nil
	}
	defer t.Close()
	facts := admin.Facts{}
	for _, key := range admin.FactKeys(kind) {
		var fact string
		if tomlfile.Read(t, key, &fact, parseFact) {
			facts[key] = fact
		}
	}
	return facts
}

func parseFact(v *tomlfile.Value) (string, error) {
	words, _ := tomlfile.Some(tomlfile.Argument)(v) // an empty list is a fact that is not set
	return admin.List(words), nil
}
