package verdict

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// explainEcho is for the counts of what should have come back to a flow, or gone out to subscribers.
func (f flowCase) explainEcho(check result.Check, t *ledger.Trouble, s subject) []string {
	switch {
	case check == result.Unheard:
		return []string{"No subscription matched in time. See that the topics and filters fit, that parent joins the brokers, and that the flow starts after its subscribers."}
	case t.Queue == nil:
		return []string{fmt.Sprintf("%s %s never stored.", s.they, s.were)}
	case check == result.Misreported:
		return slices.Concat([]string{fmt.Sprintf("%s came to %s, and had a report twice, or of what did not happen.", s.they, t.Queue)}, f.blameAnywhere(t))
	}
	notes := []string{fmt.Sprintf("%s came as far as %s.", s.they, t.Queue)}
	if check == result.Unreplied && t.Queue.Kind == ledger.Local && len(f.consumersOf(t.Queue, (*spec.Consumer).Puts)) == 0 {
		return append(notes, "No consumer of that queue replies or forwards: give one reply = true.")
	}
	if t.Queue.Kind == ledger.Local || check == result.Unreported {
		notes = append(notes, fmt.Sprintf("What comes back needs a way to %s: try mqesim route --from %s --to %s.", f.homeOf(t), t.Queue.Owner, f.homeOf(t)))
	}
	if id, _ := f.Scenario.Topology.Find(defs.Name(t.Source)); f.Scenario.Topology.QMgrs[id].ModelQueue(f.def.ReplyTo.Queue) != nil {
		notes = append(notes, "A temporary queue goes, with all that is on it, when its application's session ends.")
	}
	return notes
}

func (f flowCase) homeOf(t *ledger.Trouble) defs.Address {
	home := f.def.ReplyTo
	if home.QMgr == "" {
		home.QMgr = defs.Name(t.Source)
	}
	return home
}

func (e *Evidence) consumersOf(queue *ledger.Queue, fits func(*spec.Consumer) bool) (found []*spec.Consumer) {
	owner, _ := e.Scenario.Topology.Find(defs.Name(queue.Owner))
	if e.consumers == nil {
		e.consumers = map[spec.QueueRef][]*spec.Consumer{}
		for i := range e.Scenario.Consumers {
			for _, ref := range e.Scenario.Consumers[i].Queues {
				e.consumers[ref] = append(e.consumers[ref], &e.Scenario.Consumers[i])
			}
		}
	}
	for _, c := range e.consumers[spec.QueueRef{Owner: owner, Name: defs.Name(queue.Name)}] {
		if fits(c) {
			found = append(found, c)
		}
	}
	return found
}

// explainLeft is for messages that a consumer should have dealt with.
func (f flowCase) explainLeft(t *ledger.Trouble, s subject, def *defs.Queue) []string {
	reason := defs.Reason(t.Reason)
	if reason != defs.NotTaken {
		notes := []string{fmt.Sprintf("%s %s on %s, where the consumer rolled back as %s.", s.they, s.are, t.Queue, reason), f.meaning(t, reason)}
		if def.BackoutThreshold == 0 {
			return append(notes, fmt.Sprintf("That queue has no backout threshold (%s), so nothing sets such a message aside.", def.At))
		}
		return append(notes, f.lastingFaults()...)
	}
	notes := []string{fmt.Sprintf("%s %s on %s, whose consumer never got to them.", s.they, s.are, t.Queue)}
	triggered := f.consumersOf(t.Queue, func(c *spec.Consumer) bool { return c.Triggered })
	switch {
	case len(triggered) == 0:
	case !def.Trigger.On:
		notes = append(notes, fmt.Sprintf("It waits for a trigger, and the queue has none in force (%s).", def.At))
	case def.Trigger.Type == defs.TriggerDepth || def.Trigger.Priority > 0:
		notes = append(notes, fmt.Sprintf("It waits for a trigger, which takes more messages, or more urgent ones (%s).", def.At))
	}
	return append(notes, f.lastingFaults()...)
}

// explainUncopied is for the lost copies of publications, if it was a broker that left them out.
func (f flowCase) explainUncopied(t *ledger.Trouble, s subject) []string {
	switch held := defs.Reason(t.Held); {
	case len(f.def.Topics) == 0:
	case held == defs.Loop && t.Queue != nil && t.Queue.Name == string(defs.StreamQ):
		return []string{fmt.Sprintf("%s %s dropped from %s as a loop: a subscription cannot feed a broker.", s.they, s.were, t.Queue)}
	case held != defs.BackedOut && route.Undeliverable(held):
		return []string{fmt.Sprintf("%s may have been dropped as %s: a broker does not wait for a subscription that is not durable.", s.they, held)}
	case t.Queue == nil:
		return []string{
			fmt.Sprintf("%s never left %s, whose broker had not heard of the subscription, or had forgotten it.", s.they, t.Source),
			"Each broker needs a route to the next, both ways, and a disk that lasts.",
		}
	}
	return nil
}

func (f flowCase) explainMisdelivered(t *ledger.Trouble, s subject) string {
	if len(f.def.Topics) > 0 && t.Queue != nil {
		if all := f.consumersOf(t.Queue, func(*spec.Consumer) bool { return true }); len(all) > 1 && slices.ContainsFunc(all, func(c *spec.Consumer) bool { return c.Topic != "" }) {
			return fmt.Sprintf("%s %s for the subscriber on %s, which has another consumer too. Give each a queue of its own.", s.they, s.were, t.Queue)
		}
	}
	return fmt.Sprintf("%s came to %s, where the routing rules do not lead.", s.they, t.Queue)
}

// outputNotes says how a consumer that puts outside a unit of work came to repeat or to lose.
func (f flowCase) outputNotes(check result.Check) (notes []string) {
	if f.def.Consumer == 0 {
		return nil
	}
	switch c := &f.Scenario.Consumers[f.def.Consumer-1]; {
	case check == result.Lost && !c.Confirm:
		return []string{fmt.Sprintf("The consumer does not confirm (%s), so what it has got is gone if it is stopped before it puts.", c.At)}
	case check == result.Duplicated && c.Outside && c.Confirm:
		return []string{fmt.Sprintf("The consumer puts outside its unit of work (%s), so it puts again whenever a get is rolled back.", c.At)}
	}
	return nil
}

// serviceNotes names a connection on the first message's way whose service allows what happened.
func (f flowCase) serviceNotes(t *ledger.Trouble, service defs.Service) []string {
	for _, name := range t.Path {
		id, _ := f.Scenario.Topology.Find(defs.Name(name))
		for _, c := range f.Scenario.Topology.QMgrs[id].Defs.Connections {
			if c.Service == service {
				return []string{fmt.Sprintf("The connection from %s to %s is %s (%s).", name, c.Name, service, c.At)}
			}
		}
	}
	return nil
}
