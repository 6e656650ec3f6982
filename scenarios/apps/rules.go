package apps

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
)

// Install gives a user's rule to each of its queue managers, before they start.
func (r *Run) Install(def *spec.Rule) {
	for _, target := range def.Targets {
		node := &r.World.Nodes[target.Owner]
		if node.Rules == nil {
			node.Rules = &engine.Rules{Queues: map[defs.Name]engine.QueueRule{}}
		}
		if installed := (&rule{r, def, node, target.Name}); target.Name == "" {
			node.Rules.QMgr = installed
		} else {
			node.Rules.Queues[target.Name] = installed
		}
	}
}

// rule shows a user's rule what the engine asks about, in the terms of the Go API.
type rule struct {
	*Run
	def   *spec.Rule
	node  *sim.Node
	queue defs.Name
}

// survive ends the run with no result if the rule has panicked.
func (r *rule) survive() {
	if value := recover(); value != nil {
		r.Err = cmp.Or(r.Err, fmt.Errorf("%s: the rule on %s panicked: %v", r.def.At, r.node.Name, value))
	}
}

func (r *rule) situation() spec.Situation {
	return spec.Situation{QMgr: string(r.node.Name), Queue: string(r.queue), Now: r.now()}
}

func (r *rule) about(m *message.Message, depth int64) (spec.Situation, spec.Message) {
	s, shown := r.situation(), r.hand(m)
	s.Depth, s.Priority, shown.Body = depth, m.Priority.Level(), bytes.Clone(shown.Body)
	return s, shown
}

func (r *rule) AllowsPut(m *message.Message, depth int64) bool {
	defer r.survive()
	return r.def.AllowPut(r.about(m, depth))
}

func (r *rule) Delay(m *message.Message, depth int64) time.Duration {
	defer r.survive()
	return r.def.Delay(r.about(m, depth))
}

func (r *rule) AllowsChannel(from defs.Name) bool {
	defer r.survive()
	return r.def.AllowChannel(r.situation(), string(from))
}

func (r *rule) AllowsChange(who defs.Name, command *admin.Command) bool {
	defer r.survive()
	return r.def.AllowCommand(r.situation(), string(who), command.String())
}

func (r *rule) NextTrigger() time.Duration {
	defer r.survive()
	return r.def.NextTrigger(r.situation())
}
