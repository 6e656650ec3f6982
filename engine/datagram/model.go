package datagram

import (
	"math"
	"time"

	"github.com/mqesim/mqesim/internal/units"
)

// model decides how fast to send, and how much may be in flight. Like BBR, it measures the best
// rate of delivery and the round trip with empty queues, sends at that rate, and now and then tries
// a higher one. Beyond that:
//
//   - It measures the link's own loss while it sends too slowly to cause any, and sends that much more.
//   - When a higher rate succeeds, it goes back to doubling.
//   - When delay or loss is more than it can explain, it lets the queues empty and starts again.
//
// It thinks in rounds. A round ends when a piece that was sent in it is acknowledged.
type model struct {
	pacer      pacer
	window     int64 // the most that may be in flight
	packetCost int64
	progress   progress
	round      round
	// best is the highest rate of delivery in this cycle and the last, and cycleBest in this one.
	best, cycleBest rate
	// goal is the rate that would show that the link has more to give. It is 0 once all is forgotten.
	goal     rate
	baseTrip time.Duration
	// gentleSent and gentleLost count recent pieces that cannot have met a full buffer.
	gentleSent, gentleLost int32
	phase                  phase
	flatRounds             uint8 // in a row that missed the goal, while starting
	queuedRounds           uint8 // in a row whose round trips were well above baseTrip
	surprises              uint8 // round trips in a row that were too long to explain
	wasIdle                bool  // in the round before
}

// progress is how much had been delivered, when, and when the last of that was sent.
type progress struct {
	delivered int64
	at, sent  time.Duration
}

type round struct {
	start           int64 // what had been delivered
	tripSum         time.Duration
	trips           int32
	arrived, missed int32
	// idle says that there was at some time nothing to send, so that the rate may not be the link's.
	idle bool
}

const (
	startPackets = 10
	sparePackets = 4
	leastPackets = 2
	// luckyLosses is the losses in a round at which the pace makes up for half of them.
	luckyLosses = 10
	// whole is 1 in the fixed point of gains.
	whole = 256
)

func (m *model) setPacketSize(size int) {
	m.packetCost = int64(size) + wireOverhead - pieceOverhead
	m.tune()
}

// sent stamps a piece with what its acknowledgement will be compared to.
func (m *model) sent(now time.Duration, p *piece, alone bool) {
	if alone {
		m.progress.at, m.progress.sent = now, now
	}
	p.progress, p.gentle = m.progress, m.phase == draining
	m.pacer.charge(now, p.cost(), m.packetCost)
}

// idle notes that there is nothing to send.
func (m *model) idle() { m.round.idle, m.pacer.waiting = true, false }

func (m *model) arrived(p *piece) {
	m.progress.delivered += p.cost()
	m.round.arrived++
	if p.gentle && p.state == flying {
		m.gentleSent++
	}
}

func (m *model) lost(p *piece) {
	m.round.missed++
	if p.gentle {
		m.gentleSent++
		m.gentleLost++
	}
}

// crossing is the longest that a piece can take to get on to the link, as far as is known.
func (m *model) crossing(p *piece) time.Duration {
	const slowest = 300 // 2.4 kbit/s
	if m.best == 0 {
		return time.Duration(p.cost()) * time.Second / slowest
	}
	return time.Duration(scale(p.cost(), int64(time.Second), int64(m.best)))
}

// acknowledged takes a round trip, and the latest sending that is newly known to have arrived, if any.
func (m *model) acknowledged(now, trip time.Duration, newest *piece) {
	m.round.tripSum += trip
	m.round.trips++
	m.progress.at = now
	if newest == nil {
		return
	}
	m.progress.sent = newest.sent
	then := &newest.progress
	// Acknowledgements can bunch, but nothing is delivered faster than it was sent.
	interval := max(now-then.at, newest.sent-then.sent, trip)
	sample := max(rate(scale(m.progress.delivered-then.delivered, int64(time.Second), int64(interval))), 1)
	m.cycleBest = max(m.cycleBest, sample)
	changed := sample > m.best
	m.best = max(m.best, sample)
	if m.phase < emptying && m.contradicted(trip) {
		m.forget(sample)
		changed = true
	} else if then.delivered >= m.round.start {
		changed = m.endRound() || changed
	}
	if changed {
		m.tune()
	}
}

// tune sets the pace and the window.
func (m *model) tune() {
	// makeUp is how much must be sent for each byte that arrives.
	survivors := int64(m.gentleSent-m.gentleLost) + sparePackets
	makeUp := min(whole*(survivors+int64(m.gentleLost))/survivors, 2*whole)
	pipe := m.carried(m.baseTrip)
	spare := sparePackets*m.packetCost + min(ackEvery*m.packetCost, m.carried(ackDelay))
	gain, window := int64(whole), 2*pipe+spare
	switch m.phase {
	case starting:
		gain, window = whole*11/4, 2*pipe+max(spare, startPackets*m.packetCost)
	case probing:
		gain = whole * 5 / 4
	case draining:
		gain, window = whole*3/4, pipe+spare
	case emptying, measuring:
		window = max(pipe/2, leastPackets*m.packetCost)
	}
	m.window = window * makeUp / whole
	if m.baseTrip == 0 {
		return
	}
	// The best rate is a lucky one: of a few losses in a round, it has escaped most.
	losses := (makeUp - whole) * (pipe / m.packetCost)
	makeUp = whole + (makeUp-whole)*losses/(losses+luckyLosses*whole)
	pace := int64(m.best) * gain * makeUp / (whole * whole)
	if m.phase == starting || m.phase >= emptying {
		pace = max(pace, scale(m.window, int64(time.Second), int64(m.baseTrip)))
	}
	m.pacer.setRate(rate(pace))
}

// carried is how many bytes the link delivers in that time.
func (m *model) carried(d time.Duration) int64 {
	return scale(int64(m.best), int64(d), int64(time.Second))
}

// scale is a*b/c, but stops at a value that is far above any real rate or size, and can still be multiplied by gains.
func scale(a, b, c int64) int64 {
	return min(units.Scale(a, b, c), math.MaxInt64>>21)
}
