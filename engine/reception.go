package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/units"
)

// reception is what an inlet at an IBM MQ queue manager does with each whole message: it is the
// receiving end of a channel, or else a gateway putting as any application would.
type reception struct {
	in    *inlet
	timer channel.Timer
	receptionSession
}

type receptionSession struct {
	maxSize units.Size
	// end is the receiving channel, or nil for a gateway.
	end     *defs.IBMChannel
	fast    bool
	arrival route.Arrival
	header  wire.Header
	outputs collections.Table[defs.Address, *Output]
	// paused are the messages from one that is being tried again, for the triesth time.
	paused collections.FIFO[parcel]
	tries  int64
}

type parcel struct {
	wire.Header
	data []byte
}

// beginReception is begin at an IBM MQ queue manager.
func (in *inlet) beginReception(circuit channel.Circuit, open *wire.Open) {
	if in.reception == nil {
		in.reception = &reception{in: in}
	}
	r := in.reception
	in.fence(circuit, open, open.Address)
	r.receptionSession = receptionSession{arrival: route.FromChannel, fast: open.Channel.Fast, header: wire.Header{Address: open.Address, Hops: open.Hops}}
	if open.Channel.Name == "" {
		in.welcome(r.openForGateway(open.MinSize))
		return
	}
	r.end, r.maxSize = in.q.table.ChannelEnd(open.Channel.Name), defs.MaxMessageSize
	if open.Channel.Type == defs.ClusterSender {
		r.arrival = route.FromCluster
	}
	if r.end == nil || in.q.endStopped(r.end) || !open.Channel.Type.Feeds(r.end.Type) {
		in.welcome(defs.Unreachable)
	} else {
		in.welcome(defs.OK)
	}
}

// openForGateway refuses an address that could take no message of this size.
func (r *reception) openForGateway(size units.Size) (reason defs.Reason) {
	for _, c := range r.outputTo(r.header.Address).candidates {
		if c.Action == route.Refuse {
			return c.Reason
		}
		r.maxSize = max(r.maxSize, route.SizeLimit(c.Queue))
	}
	if size > r.maxSize {
		return defs.TooLarge
	}
	return defs.OK
}

func (r *reception) outputTo(address defs.Address) *Output {
	o := r.outputs.Get(address)
	if o == nil {
		o = r.in.q.output(address, r.arrival)
		r.outputs.Add(address, o)
	}
	return o
}

// readHeader takes the address of the messages that follow. There need be no reception.
func (r *reception) readHeader(body []byte) (err error) {
	if r == nil || r.end == nil {
		return codec.ErrMalformed
	}
	r.header, err = wire.DecodeHeader(body)
	r.header.Hops++
	return err
}

func (r *reception) take(data []byte, m *message.Message) {
	if r.paused.Len() > 0 || !r.accept(r.header, data, m) {
		r.paused.Push(parcel{r.header, slices.Clone(data)})
	}
}

// accept stores, dead-letters, discards or refuses a message. It reports false if the channel pauses instead.
func (r *reception) accept(header wire.Header, data []byte, m *message.Message) bool {
	in, q, output := r.in, r.in.q, r.outputTo(header.Address)
	c := output.choose()
	if r.end == nil && c.Action != route.Refuse {
		output.fillIn(m, &c)
		data = m.Wrap().Append(nil)
		_ = m.Decode(data) // it was encoded here
	}
	p, why := q.admit(&c, m, header.Hops)
	if why.reason != defs.OK && r.end != nil {
		if r.pauses(why.reason) {
			return false
		}
		if fate := q.dispose(m, header.Address, why, r.end, r.fast); fate != (disposal{}) {
			p, why = fate.letters, refusal{}
		}
	}
	if r.tries, in.hops = 0, header.Hops; why.reason != defs.OK {
		in.reply(why.reason)
	} else {
		in.commit(data, m, p)
	}
	return true
}

// pauses begins a message retry, if the cause may pass and there are tries left.
func (r *reception) pauses(reason defs.Reason) bool {
	q, retry := r.in.q, r.end.Message
	if reason != defs.QueueFull && reason != defs.PutDisabled || r.tries >= retry.Count {
		return false
	}
	if r.tries++; r.timer == nil {
		r.timer = q.newTimer(r.resume)
	}
	r.timer.Set(q.host.Now() + max(retry.Interval, units.MinInterval))
	return true
}

func (r *reception) resume() {
	for m := &r.in.q.pool.decoded; r.in.taking && r.paused.Len() > 0; r.paused.Pop() {
		next := r.paused.At(0)
		_ = m.Decode(next.data) // as it was when it came
		if !r.accept(next.Header, next.data, m) {
			return
		}
	}
}
