package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// A report goes into the same record as what it tells of, so there is one for each.

// reportStoring is for a message that has come to a place.
func (q *QueueManager) reportStoring(p *place, m *message.Message) {
	switch {
	case p.reason != defs.OK:
		q.report(m, message.ExceptionReport)
	case p.lane == nil:
		q.report(m, message.ArrivalReport)
	}
}

// deliver ends an entry that an application has got for good.
func (q *QueueManager) deliver(e *entry) {
	if !e.unreported && e.place.reason == defs.OK {
		var m message.Message
		q.report(e.decode(&m), message.DeliveryReport)
	}
	q.discardSurely(e)
}

// report makes a report if the message asks for it. One that cannot set out is dead-lettered.
func (q *QueueManager) report(about *message.Message, kind message.Kind) {
	if about.Reports&kind.Reports() == 0 || len(about.ReplyTo) == 0 {
		return
	}
	m := message.Message{
		Kind: kind, Priority: about.Priority, NonPersistent: about.NonPersistent,
		MessageID: about.MessageID, CorrelationID: about.Correlation(),
	}
	address := defs.ParseAddress(string(about.ReplyTo))
	p, why := q.storing(address, &m)
	if why.reason != defs.OK && why.reason != defs.DiskFull {
		if q.table.DeadLetterQueue() == nil {
			return
		}
		p = q.deadLetters(address, why.reason)
	}
	q.originate(p, &m)
}
