package network

import (
	"math/bits"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

const (
	defaultBufferPackets = 64
	// byteTimeAtOneBit is how long a byte takes at 1 bit/s.
	byteTimeAtOneBit = int64(8 * time.Second)
)

// history is what the chance of losing a way's next packet depends on.
type history uint8

const (
	afterSilence history = iota
	afterSuccess
	afterLoss
)

// conditions is a link's quality, worked out so that a packet needs no division.
type conditions struct {
	// A byte takes byteTime and byteFraction / 2^32 nanoseconds.
	byteTime     time.Duration
	byteFraction uint64
	loss         [3]units.Chance // by history
	// unruly is set if packets are repeated, reordered or damaged.
	unruly bool
	topologies.Quality
}

func (n *Network) conditionsOf(q topologies.Quality) *conditions {
	c := n.conditions[q]
	if c == nil {
		c = newConditions(q)
		n.conditions[q] = c
	}
	return c
}

func newConditions(q topologies.Quality) *conditions {
	rate := int64(q.Bandwidth)
	q.Jitter = min(q.Jitter, q.Latency)
	if q.Buffer == (topologies.Buffer{}) {
		roundTrip := units.Scale(rate, 2*int64(q.Latency), byteTimeAtOneBit)
		q.Buffer = topologies.Buffer{Bytes: units.Size(roundTrip), Packets: defaultBufferPackets}
	}
	return &conditions{
		byteTime:     time.Duration(byteTimeAtOneBit / rate),
		byteFraction: uint64(units.Scale(byteTimeAtOneBit%rate, 1<<32, rate)),
		loss:         lossChances(q.Loss, q.Burst),
		unruly:       q.Duplicate|q.Reorder|q.Corrupt != 0,
		Quality:      q,
	}
}

// lossChances is Gilbert's two-state chain. Where the rate is too high for bursts so short, the
// rate is kept and the bursts grow.
func lossChances(loss units.Chance, burst topologies.Burst) [3]units.Chance {
	const certain, onePacket = int64(units.Certain), 1000
	if burst == 0 || loss == 0 || loss >= units.Certain {
		return [3]units.Chance{loss, loss, loss}
	}
	lost, kept := int64(loss), certain-int64(loss)
	end := min(certain*onePacket/int64(burst), units.Scale(certain, kept, lost), certain)
	return [3]units.Chance{
		afterSilence: loss,
		afterSuccess: units.Chance(units.Scale(end, lost, kept)),
		afterLoss:    units.Chance(certain - end),
	}
}

// timeFor is how long some bytes take to send. It adds and returns a fraction of a nanosecond, so
// that the fastest links keep their rate.
func (c *conditions) timeFor(bytes int64, fraction uint32) (time.Duration, uint32) {
	high, low := bits.Mul64(uint64(bytes), c.byteFraction)
	low, carry := bits.Add64(low, uint64(fraction), 0)
	return time.Duration(bytes)*c.byteTime + time.Duration((high+carry)<<32|low>>32), uint32(low)
}
