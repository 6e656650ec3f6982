package scenarios

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/scenarios/apps"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// Redefined keeps each version, since a message is rightly delivered wherever one of them led.
// Those that recovery comes up with have been seen before.
func (w *nodeWatch) Redefined(revision *route.Revision) {
	if !w.run.recovering {
		w.run.destinations.redefined(w.node.ID, revision)
	}
}

// noteErrand notes where an admin message, or its reply, lies at the end.
func (w *nodeWatch) noteErrand(content engine.Content) {
	what := "the message"
	if string(content.Message.MessageID) == admin.ReplyID {
		what = "the reply"
	}
	what += " is on " + defs.Address{Queue: content.Queue.Name, QMgr: w.node.Name}.String()
	if content.Reason != defs.OK {
		what += ", for " + content.Reason.String()
	}
	if w.run.errandsLeft == nil {
		w.run.errandsLeft = map[string]string{}
	}
	w.run.errandsLeft[string(content.Message.CorrelationID)] = what
}

// audit lists what came of each admin message.
func (r *run) audit() (deeds []result.Deed) {
	trails := map[topologies.ID]map[string]admin.Deed{}
	for _, e := range r.operators.Errands {
		def := r.operators.Defs[e.Table]
		deed := result.Deed{
			Name: def.Name, From: string(r.world.Nodes[def.Sender(e.Target)].Name), QMgr: string(r.world.Nodes[e.Target].Name),
			Command: def.Command.String(), Sent: result.Milliseconds(e.DueAt), Answer: map[string]string{},
			Table: e.Table, At: def.At.String(), Object: string(def.Command.Name()),
		}
		switch {
		case e.Reply != nil:
			answered(&deed, e)
		case e.Refusal != defs.OK:
			deed.Outcome, deed.Problem = result.NotSent, e.Refusal.String()
		default:
			if trails[e.Target] == nil {
				trails[e.Target] = r.watches[e.Target].trail()
			}
			r.unanswered(&deed, e, trails[e.Target])
		}
		if e.Astray != "" && deed.Outcome != result.Repeated {
			deed.Outcome, deed.Problem = result.Astray, "it came to "+string(e.Astray)
		}
		deeds = append(deeds, deed)
	}
	return deeds
}

func answered(deed *result.Deed, e *apps.Errand) {
	deed.Outcome, deed.Problem, deed.Purged = result.Done, e.Reply.Problem, e.Reply.Purged
	deed.Taken, deed.Answered = sinceEpoch(e.Reply.When), new(result.Milliseconds(e.RepliedAt))
	if e.Reply.Facts != nil {
		deed.Answer = e.Reply.Facts
	}
	if len(e.Replies) > 1 {
		deed.Outcome = result.Repeated
	} else if deed.Problem != "" {
		deed.Outcome = result.Failed
	}
}

// trail is the queue manager's audit trail, as far as it can be read, with the first deed for each request.
func (w *nodeWatch) trail() map[string]admin.Deed {
	byRequest := map[string]admin.Deed{}
	if qm, err := w.inspect(); err == nil {
		for _, deed := range slices.Backward(qm.Audit()) {
			byRequest[string(deed.Request)] = deed
		}
	}
	return byRequest
}

func (r *run) unanswered(deed *result.Deed, e *apps.Errand, trail map[string]admin.Deed) {
	deed.Outcome, deed.Problem = result.Unanswered, r.errandsLeft[string(e.Key)]
	if taken, found := trail[string(e.Key)]; found {
		deed.Taken, deed.Purged = sinceEpoch(taken.When), taken.Purged
		if taken.Problem != "" {
			deed.Problem = "it failed, as " + taken.Problem + "; " + deed.Problem
		}
	}
}

func sinceEpoch(wall message.WallTime) *result.Milliseconds {
	return new(result.Milliseconds(time.Duration(wall - sim.Epoch)))
}
