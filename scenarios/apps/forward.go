package apps

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
)

// onward is what a handler puts for the message in its hands.
type onward struct {
	// header is that message's, in memory of the handler's own.
	header  message.Message
	parent  ledger.Serial
	pending []output // those that are left of planned
	planned []output
	streams map[streamKey]*ledger.Stream
	// replyTo is the last address that was replied to, and replyText the same as text.
	replyTo   defs.Address
	replyText string
}

type output struct {
	streamKey
	size   units.Size
	serial ledger.Serial // -1 until it is entered in the ledger
}

// streamKey is what the messages share that must stay in the order in which a worker put them.
type streamKey struct {
	address  defs.Address
	priority defs.Priority
	reply    bool
}

// repeat is a put outside a unit of work. If its get is rolled back it is made again, as the same message.
type repeat struct {
	parent ledger.Serial
	queue  *ledger.Queue
	streamKey
}

// plan works out what is to be put for a message, or why it cannot be dealt with.
func (h *handler) plan(got *engine.Answer, serial ledger.Serial) defs.Reason {
	def, m := h.def, got.Message
	h.pending, h.parent = h.planned[:0], serial
	targets, reply, failure := h.decide(got, serial)
	if failure != defs.OK || !def.Puts() || serial < 0 {
		return failure
	}
	for _, address := range targets {
		h.pending = append(h.pending, output{streamKey{address, m.Priority, false}, units.Size(len(m.Body)), -1})
	}
	if reply && m.Kind == message.Request {
		if h.replyText != string(m.ReplyTo) {
			h.replyText = string(m.ReplyTo)
			h.replyTo = defs.ParseAddress(h.replyText)
		}
		h.pending = append(h.pending, output{streamKey{h.replyTo, m.Priority, true}, random.Within(&h.draws, def.ReplySize), -1})
	}
	own := &h.header
	h.planned, own.Priority, own.NonPersistent, own.Kind = h.pending, m.Priority, m.NonPersistent, message.Datagram
	own.Fields, own.ReplyTo, own.CorrelationID = append(own.Fields[:0], m.Fields...), own.ReplyTo[:0], own.CorrelationID[:0]
	if m.Kind == message.Request || m.Kind == message.Reply {
		own.Kind, own.ReplyTo, own.CorrelationID = m.Kind, append(own.ReplyTo, m.ReplyTo...), append(own.CorrelationID, m.Correlation()...)
	}
	if len(targets) > 0 && h.Ledger.Circles(serial, h.book) {
		for i := range targets {
			h.Ledger.Answered(h.enter(&h.pending[i]), ledger.Refused, ledger.Reason(defs.Loop))
		}
		h.pending = h.pending[len(targets):]
	}
	return defs.OK
}

// enter gives an output its place in the ledger.
func (h *handler) enter(out *output) ledger.Serial {
	key := repeat{h.parent, h.book, out.streamKey}
	if out.serial >= 0 {
		return out.serial
	}
	known := false
	if h.def.Outside {
		out.serial, known = h.repeats[key]
		h.repeatable = append(h.repeatable, key)
	}
	if known {
		return out.serial
	}
	var err error
	if out.serial, err = h.Ledger.Derive(h.stream(out.streamKey), h.parent); err != nil {
		h.Err = err
	} else if h.def.Outside && h.def.Confirm {
		if h.repeats == nil {
			h.repeats = map[repeat]ledger.Serial{}
		}
		h.repeats[key] = out.serial
	}
	return out.serial
}

func (h *handler) stream(key streamKey) *ledger.Stream {
	stream := h.streams[key]
	if stream == nil {
		if h.streams == nil {
			h.streams = map[streamKey]*ledger.Stream{}
		}
		stream = h.newStream(h.sources[h.server.ID], h.server.ID, key.address)
		stream.From, stream.Replies, h.streams[key] = h.book, key.reply, stream
	}
	return stream
}

func (h *handler) put() {
	out, m := &h.pending[0], &h.message
	if *m = h.header; out.reply {
		m.Kind, m.ReplyTo = message.Reply, nil
	}
	if m.Body = h.randomBody(&h.Book, h.enter(out), out.size); !h.def.Outside {
		h.made = append(h.made, out.serial)
	}
	h.line.ask(engine.Call{Verb: engine.Put, Address: out.address, Message: m, Outside: h.def.Outside})
}

func (h *handler) putAnswered(answer *engine.Answer) {
	serial := h.pending[0].serial
	switch {
	case answer.Status == engine.Done:
		if h.def.Outside {
			h.Ledger.Answered(serial, ledger.Accepted, 0)
		}
		h.pending = h.pending[1:]
		h.served(true)
	case !h.def.Outside:
		h.task, h.failure, h.pending = toRollBack, answer.Reason, nil
	case answer.Status == engine.Refused:
		// What it has already put cannot be taken back, so it goes on with this put alone.
		h.Ledger.AnsweredAgain(serial, ledger.Refused, ledger.Reason(answer.Reason))
		h.after(h.def.Retry)
	default:
		h.Ledger.AnsweredAgain(serial, ledger.InDoubt, 0)
		h.after(h.def.Retry)
	}
}

// abandonPuts is for a worker that cannot go on. If its get was final, what it did not put is lost.
func (h *handler) abandonPuts() {
	for i := range h.pending {
		if !h.def.Confirm {
			h.Ledger.Owe(h.enter(&h.pending[i]))
		}
	}
	h.pending = nil
}
