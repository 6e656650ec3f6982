package channel

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/wire"
)

// On a channel in the clear, a frame may have been altered into one that nobody answers, while
// heartbeats keep the channel alive. So an end that waits on any circuit now and then compares sums
// with the other, and a difference ends the channel. A peer that is only slow loses nothing by it.

// reckonEvery is the length of a round, in each of which an end asks at most once.
const reckonEvery = 5 * time.Minute

type sums struct {
	sent, received wire.Sum
}

func roundAt(now time.Duration) uint8 { return uint8(now / reckonEvery) }

func (c *Channel) noteSent(circuit wire.CircuitID, kind wire.Kind, frame []byte) {
	if circuit != 0 && kind.Sums() {
		c.sums.sent.Add(frame, c.packets == nil)
	}
}

// reckon is a part of each check of an established channel.
func (c *Channel) reckon(now time.Duration) {
	round := roundAt(now)
	if round == c.round || c.tunnel != nil {
		return
	}
	if c.round = round; c.packets != nil && c.packets.stuck() {
		c.End()
	} else if slices.ContainsFunc(c.circuits, attachment.busy) {
		send(c, 0, wire.Reckoning{Sent: c.sums.sent, Asks: true})
	}
}

func (c *Channel) takeReckoning(body []byte) error {
	theirs, err := wire.DecodeReckoning(body)
	if err != nil || theirs.Sent != c.sums.received {
		return codec.ErrMalformed
	}
	if theirs.Asks {
		send(c, 0, wire.Reckoning{Sent: c.sums.sent})
	}
	return nil
}

// stuck reports whether the stream has the gap that it had a round ago, so that the peer must have
// been told that the piece had come.
func (p *packets) stuck() bool {
	was := p.gap
	p.gap = p.Gap()
	return was != 0 && was == p.gap
}
