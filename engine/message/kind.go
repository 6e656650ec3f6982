package message

import (
	"iter"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
)

// Kind says what a message is for. Its numbers go into frames and journals.
type Kind uint8

// The kinds that applications put.
const (
	Datagram Kind = iota
	Request
	Reply
	Publication
	// Retained is a publication that brokers keep, as its topic's last, for those who subscribe later.
	Retained
	// Replayed is a retained publication on its way to a broker that has newly asked for its topic.
	Replayed
)

// The kinds that queue managers make. They have no body.
const (
	ArrivalReport Kind = iota + Replayed + 1
	DeliveryReport
	ExceptionReport
	// Trigger has the name of the queue that needs a consumer as its correlation id.
	Trigger
	// Event has the event as its message id, and the queue or channel as its correlation id.
	Event
	// Join, Interest and Disinterest pass between brokers.
	Join
	Interest
	Disinterest
	kindsEnd
)

// Made reports whether a queue manager made the message.
func (k Kind) Made() bool { return k >= ArrivalReport }

// BetweenBrokers reports whether it tells a broker what a neighbour wants.
func (k Kind) BetweenBrokers() bool { return Join <= k && k <= Disinterest }

// Reports is a set of the kinds of report.
type Reports uint8

// ReportWords are the kinds of report as users write them, from ArrivalReport on.
var ReportWords = []string{"arrival", "delivery", "exception"}

const reportsEnd = 1 << 3

// Reports is the set of just this kind, which is empty unless it is a kind of report.
func (k Kind) Reports() Reports {
	if k < ArrivalReport || k > ExceptionReport {
		return 0
	}
	return 1 << (k - ArrivalReport)
}

// Correlation is the correlation id of a reply or a report: the message's own, or else its message id.
func (m *Message) Correlation() []byte {
	if len(m.CorrelationID) > 0 {
		return m.CorrelationID
	}
	return m.MessageID
}

// Path yields the brokers that have passed the message on, in order.
func (m *Message) Path() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for r := codec.NewReader(m.Brokers); r.More() && yield(r.Bytes()); {
		}
	}
}

// hasSoundPath reports whether Brokers can be read to its end. Otherwise no broker would find its own
// name after the damage, and they would pass the message round for ever.
func (m *Message) hasSoundPath() bool {
	r := codec.NewReader(m.Brokers)
	for r.More() {
		r.Bytes()
	}
	return r.End() == nil
}

// Passed reports whether a broker has passed the message on.
func (m *Message) Passed(broker defs.Name) bool {
	for name := range m.Path() {
		if string(name) == string(broker) {
			return true
		}
	}
	return false
}

// Sender is the broker that last passed the message on, or "".
func (m *Message) Sender() defs.Name {
	var last []byte
	for last = range m.Path() {
	}
	return defs.Name(last)
}
