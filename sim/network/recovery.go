package network

import "time"

const (
	initialTimeout = time.Second
	minTimeout     = 200 * time.Millisecond
	maxTimeout     = 2 * time.Minute
	// maxRetries, as in Linux, gives up after about a quarter of an hour.
	maxRetries = 15
	probeSlack = 2 * time.Millisecond
)

// roundTrip estimates the time to an answer, by RFC 6298.
type roundTrip struct{ smoothed, variation, least time.Duration }

func (r *roundTrip) measure(sample time.Duration) {
	sample = max(sample, 1)
	if r.smoothed == 0 {
		*r = roundTrip{sample, sample / 2, sample}
		return
	}
	r.variation += ((r.smoothed - sample).Abs() - r.variation) / 4
	r.smoothed += (sample - r.smoothed) / 8
	r.least = min(r.least, sample)
}

// timeout puts the floor under the margin, as Linux does, so that a long and steady path has one too.
func (r *roundTrip) timeout(backOffs int) time.Duration {
	first := initialTimeout
	if r.smoothed != 0 {
		first = r.smoothed + max(4*r.variation, minTimeout)
	}
	return min(min(first, maxTimeout)<<backOffs, maxTimeout)
}

// recovery finds losses by time, in the manner of RACK-TLP (RFC 8985): a segment is lost once one
// sent after it has arrived, and it has had as long as that took and a little more. Silence
// condemns nothing. It only prompts one repeat, whose answer shows what is missing.
type recovery struct {
	latestArrived time.Duration // the latest stamp known to have arrived
	latestTook    time.Duration // the round trip of that packet
	lateness      time.Duration // the longest that an overtaken segment has been known to lag
	quietSince    time.Duration // the last answer, or the last repeat that silence prompted
	probeStamp    time.Duration // of the last tail loss probe
	timeoutStamp  time.Duration // of the repeat at the first of the present timeouts
	timeouts      int           // in a row
}

func (r *recovery) noteArrival(stamp, now time.Duration) {
	if stamp > r.latestArrived {
		r.latestArrived, r.latestTook = stamp, now-stamp
	}
}

func (r *recovery) noteOvertaken(stamp, now time.Duration) {
	r.lateness = max(r.lateness, now-stamp-r.latestTook)
}

// suspect is the oldest segment in flight, if a later one has arrived, and when it counts as lost.
func (t *stream) suspect() (*segment, time.Duration) {
	g := t.flight.oldest
	if g == nil || g.stamp >= t.latestArrived {
		return nil, 0
	}
	grace := min(max(t.roundTrip.least/4, t.lateness+t.lateness/4), t.roundTrip.smoothed)
	return g, g.stamp + t.latestTook + grace
}

func (t *stream) findLosses(now time.Duration) {
	for g, due := t.suspect(); g != nil && due <= now; g, due = t.suspect() {
		g.unlist()
		if g.stamp == g.firstStamp {
			t.lost.pushBack(g)
		} else {
			t.lost.pushFront(g) // the receiver has waited longest for it
		}
		t.congestion.doubt(g, t.lastStamp)
	}
}

func (t *stream) mayProbe() bool {
	return t.timeouts == 0 && t.probeStamp <= t.latestArrived && t.roundTrip.smoothed != 0
}

// setRetryTimer does not count the time that a segment spends in its own host's queue, where Linux
// would not repeat it either. Otherwise a slow link would fill with needless copies.
func (t *stream) setRetryTimer() {
	if t.flight.length == 0 {
		t.retryTimer.Cancel()
		return
	}
	g, due := t.suspect()
	if g == nil {
		due = max(t.quietSince, t.flight.oldest.leavesAt) + t.patience()
	}
	t.retryTimer.Set(due)
}

func (t *stream) patience() time.Duration {
	timeout := t.roundTrip.timeout(t.timeouts)
	if !t.mayProbe() {
		return timeout
	}
	probe := 2*t.roundTrip.smoothed + probeSlack
	if t.flight.length < ackEvery {
		probe += ackDelay
	}
	return min(probe, timeout)
}

func (t *stream) expire() {
	switch g, _ := t.suspect(); {
	case g != nil:
		t.findLosses(t.net.clock.Now())
	case t.mayProbe():
		t.probeStamp = t.prompt(t.flight.newest)
	case t.timeouts == 0:
		t.timeouts, t.timeoutStamp = 1, t.prompt(t.flight.oldest)
	case t.timeouts < maxRetries:
		t.timeouts++
		t.prompt(t.flight.newest) // the same segment again
	default:
		t.socket.fail()
	}
	t.pump()
}

// prompt repeats a segment to break a silence, and returns the stamp of the copy.
func (t *stream) prompt(g *segment) time.Duration {
	t.transmit(g)
	t.quietSince = g.leavesAt
	return g.stamp
}
