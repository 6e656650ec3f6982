// Package events carries what an engine tells its observer to another process, by way of a file.
// Each event is written before anything that follows from it can be seen, so a kill hides none that matters.
package events

import (
	"io"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// Kind is a method of an engine.Observer or QueueObserver, or the beginning or end of recovery.
type Kind uint8

// The kinds.
const (
	Recovering Kind = iota
	Recovered
	Watch
	Channels
	Advanced
	Discarded
	Redefined
	Damaged
	Depth
	Arrived
	Expired
	HeldUp
	kindsEnd
)

// Event is one call of an observer.
type Event struct {
	Kind   Kind
	At     message.WallTime
	Queue  route.QueueKey
	Number int64
	Reason defs.Reason
	Relays []wire.Relay
	// Message has only the beginning of its body, unless that is wrapped.
	Message *message.Message
	JSON    []byte
}

const keptOfBody = 32

// Recorder writes events. A nil Recorder does nothing.
type Recorder struct {
	To io.Writer
	// Failed is told if a write does.
	Failed func(error)

	now          message.WallTime
	waiting, one []byte
}

// At sets the time of the events that follow.
func (r *Recorder) At(now message.WallTime) {
	if r != nil {
		r.now = now
	}
}

// Note keeps an event until Flush.
func (r *Recorder) Note(e Event) {
	if r != nil {
		r.note(&e)
	}
}

func (r *Recorder) note(e *Event) {
	b := calls.AppendQueueKey(codec.AppendFixed(append(r.one[:0], byte(e.Kind), byte(e.Reason)), r.now), e.Queue)
	b = codec.AppendNumber(codec.AppendText(codec.AppendNumber(b, e.Number), e.JSON), len(e.Relays))
	for _, relay := range e.Relays {
		b = codec.AppendText(b, relay.Name)
	}
	if e.Message != nil {
		m := *e.Message
		if !m.Wrapped {
			m.Body = m.Body[:min(len(m.Body), keptOfBody)]
		}
		b = m.Append(b)
	}
	r.one, r.waiting = b, codec.AppendText(r.waiting, b)
}

// Flush writes what has been noted.
func (r *Recorder) Flush() {
	if r != nil && len(r.waiting) > 0 {
		if _, err := r.To.Write(r.waiting); err != nil {
			r.Failed(err)
		}
		r.waiting = r.waiting[:0]
	}
}

// Read appends the whole events in data, of which their slices are part, and returns what is left.
func Read(events []Event, data []byte) (_ []Event, rest []byte, err error) {
	for err == nil {
		all := codec.NewReader(data)
		one := codec.NewReader(all.Bytes())
		if !one.More() {
			break
		}
		e := Event{Kind: Kind(one.Choice(int(kindsEnd))), Reason: wire.ReadReason(&one), At: message.WallTime(one.Fixed()), Queue: calls.ReadQueueKey(&one)}
		e.Number, e.JSON = one.Number(), one.Bytes()
		for left := one.Number(); left > 0 && one.More(); left-- {
			e.Relays = append(e.Relays, wire.Relay{Name: defs.Name(one.Bytes())})
		}
		if one.More() {
			if e.Message = new(message.Message); e.Message.Decode(one.Rest()) != nil {
				one.Fail()
			}
		}
		events, data, err = append(events, e), all.Rest(), one.End()
	}
	return events, data, err
}
