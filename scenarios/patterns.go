package scenarios

import (
	"fmt"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
)

// This file is what a run sees of brokers, events and the applications that have sessions.

// Learnt is for the engine.
func (w *nodeWatch) Learnt(lesson engine.Lesson) { w.run.apps.Learnt(w.node.ID, lesson) }

// Spread is for the engine.
func (w *nodeWatch) Spread(m *message.Message) { w.run.apps.Spread(w.node.ID, m) }

// Unsubscribed is for the engine.
func (w *nodeWatch) Unsubscribed(id []byte) { w.run.apps.Unsubscribed(id) }

// arrivedOther is Arrived for a publication, or a message that a queue manager made.
func (q *queueWatch) arrivedOther(a *engine.Arrival) {
	r, m := q.run, a.Message
	if m.Kind == message.Event {
		r.noteAlert(result.Alert{QMgr: q.book.Owner, Event: string(m.MessageID), Object: string(m.CorrelationID)})
	}
	if q.quiet = q.quiet || m.Kind == message.Event || m.Kind == message.Trigger; m.Kind.Made() {
		return
	}
	// Each broker puts it anew, so the engine's count of hops is only from the last.
	hops, relays, passed := a.Hops, r.relays, int64(0)
	for name := range m.Path() {
		if passed++; passed > 1 && a.Hops == 0 && len(m.CorrelationID) > 0 {
			relays = append(relays, string(name))
		}
	}
	if len(m.CorrelationID) > 0 { // it is a subscription's copy
		hops += passed
	} else if passed > 0 {
		hops = passed - 1 + min(a.Hops, 1)
	}
	r.ledger.Stored(r.apps.Stamp(m), ledger.Priority(m.Priority), &q.book, hops, relays, ledger.Reason(a.Reason), r.now())
}

func (r *run) noteAlert(key result.Alert) {
	alert := r.alerts.Get(key)
	if alert == nil {
		alert = new(key)
		alert.First = result.Milliseconds(r.now())
		r.alerts.Add(key, alert)
	}
	alert.Count, alert.Last = alert.Count+1, result.Milliseconds(r.now())
}

// addServices adds the figures of consumers and events, and returns what is wrong with the consumers.
func (r *run) addServices(figures *result.Run) (failures []result.Failure) {
	for _, service := range r.services {
		if service != nil {
			figures.Consumers, failures = append(figures.Consumers, service.Figures), append(failures, service.Failures()...)
		}
	}
	for _, key := range r.scenario.Unmatched() {
		c := &r.scenario.Consumers[key.Consumer]
		failures = append(failures, result.Failure{
			Check: result.Application, Detail: fmt.Sprintf("consumer %q %s", c.Title, key.Problem),
			Notes: []string{fmt.Sprintf("It is defined at %s.", c.At), fmt.Sprintf("If that is meant, bound its %s in an [[expect]].", key.Figure)},
		})
	}
	for alert := range r.alerts.Values() {
		figures.Alerts = append(figures.Alerts, *alert)
	}
	return failures
}
