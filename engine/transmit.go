package engine

import (
	"cmp"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// transmission is the state of a lane's open session.
//
// Its window only keeps the way full, and leaves as much as it can unnumbered, where priority and
// expiry still work. Losses and congestion are each channel's business.
type transmission struct {
	session  *session
	maxSize  units.Size
	numbered wire.Number // the last number given
	synced   wire.Number // the last that may be sent

	unsent *entry // the first in flight that is not wholly sent
	offset int64  // how much of it is

	// These count bytes from the start of the session.
	numberedBytes, sentBytes, ackedBytes int64
	ackedPart                            int64 // of the first entry in flight
	window                               int64
	limited                              bool // the window has held something back since the last sample

	// A round trip is being timed until sampleBytes are acknowledged, unless that is 0.
	sampleBytes          int64
	sampleAt             time.Duration
	roundTrip, quickest  time.Duration
	probeAfter           time.Duration
	partial              wire.Partial // what the receiver has of some message
	furthest             entryID      // the last entry that was partly acknowledged
	furthestAcknowledged int64
}

const (
	minWindow, firstWindow, maxWindow = 2 * wire.MaxPart, 4 * wire.MaxPart, 1 << 40
	maxInFlight                       = 256 * units.MiB
	// allowedDelay is how long a lane's messages may queue on the way, beyond a round trip.
	allowedDelay = 250 * time.Millisecond

	// staleAfter is how long a lane may be idle and keep a large window.
	staleAfter = 5 * time.Second

	// tidyDelay is how long the deletion of acknowledged messages may wait for another write.
	tidyDelay = 3 * time.Second

	minProbe, maxProbe = 50 * time.Millisecond, 30 * time.Second
)

func (t *transmission) restart(s *session, opened *wire.Opened, now time.Duration) {
	*t = transmission{
		session: s, maxSize: opened.MaxSize, partial: opened.Partial, window: firstWindow,
		roundTrip: now - t.sampleAt, quickest: now - t.sampleAt,
		furthest: t.furthest, furthestAcknowledged: t.furthestAcknowledged,
	}
}

// windowSize is the lane's part of its window, which is what it takes all of its way's lanes to need.
func (l *lane) windowSize() int64 {
	size := l.window
	if l.way.sending > 1 {
		size = max(1, size/l.way.rivals(l))
	}
	return min(size, int64(cmp.Or(l.q.tuning.Window, maxInFlight)))
}

// pump numbers as many waiting messages as the window allows.
func (l *lane) pump() {
	if l.strict {
		l.way.pumpInOrder(l)
		return
	}
	for l.state == open && l.numberNext() {
	}
}

// numberNext deals with the next waiting message, and reports whether another may follow.
func (l *lane) numberNext() bool {
	q := l.q
	q.expireDue()
	e := l.sendable()
	switch {
	case e == nil:
		return l.strict
	case l.asking.lapsed(q):
		l.lost(defs.NotAuthorized, false)
		return false
	case e.size > l.maxSize && l.sender != nil:
		return l.sender.setAside(e)
	case e.size > l.maxSize:
		l.setAside(e)
		return !l.strict
	case l.numberedBytes-l.ackedBytes >= l.windowSize():
		l.limited = true
		return false
	}
	if l.window > firstWindow && l.flight.first == nil && q.host.Now()-l.sampleAt > staleAfter+8*l.roundTrip {
		l.window = firstWindow // the way may have become much slower meanwhile
	}
	l.way.enlist(l, e)
	q.expiries.remove(e)
	l.waiting.remove(e)
	l.flight.push(e)
	l.numbered++
	l.numberedBytes += int64(len(e.data))
	e.session, e.number = l.session, l.numbered
	if l.unsent == nil {
		l.unsent, l.offset = e, 0
	}
	mark := wire.Mark{Token: l.session.token, Number: e.number}
	if l.session.weakFor(e) {
		l.sendWeakly(e, mark)
		return true
	}
	q.update(e)
	l.clearWhenSynced(mark)
	return true
}

func (l *lane) clearWhenSynced(mark wire.Mark) {
	effect := l.q.whenSynced(transmitEffect)
	effect.lane, effect.mark = l, mark
}

// cleared says that the journal holds the numbers up to the mark.
func (l *lane) cleared(mark wire.Mark) {
	if l.state == open && l.session.token == mark.Token {
		l.synced = mark.Number
		l.transmit()
	}
}

func (l *lane) transmit() {
	for l.unsent != nil && l.unsent.number <= l.synced {
		if l.sentBytes-l.ackedBytes >= l.windowSize() {
			l.limited = true
			return
		}
		l.sendPart(l.unsent)
	}
}

func (l *lane) sendPart(e *entry) {
	if l.sentBytes == l.ackedBytes {
		l.awaitAck()
	}
	if l.sender != nil {
		l.sender.announce(e.place)
	}
	if l.sentBytes == 0 {
		l.skipWhatArrived(e)
	}
	part := e.data[l.offset:]
	part = part[:min(len(part), wire.MaxPart)]
	left := int64(len(e.data)-len(part)) - l.offset
	l.circuit.SendData(&wire.Data{Mark: wire.Mark{Token: l.session.token, Number: e.number}, Offset: l.offset, Left: left, Bytes: part})
	l.offset += int64(len(part))
	l.sentBytes += int64(len(part))
	if left == 0 {
		l.unsent, l.offset = l.flight.after(e), 0
	}
	if l.sampleBytes == 0 {
		l.sampleBytes, l.sampleAt = l.sentBytes, l.q.host.Now()
	}
}

// skipWhatArrived goes on with a large message from where an earlier session broke off.
func (l *lane) skipWhatArrived(e *entry) {
	if length := l.partial.Length; length > 0 && length < int64(len(e.data)) && wire.PartialOf(e.data[:length]) == l.partial {
		l.offset, l.sentBytes, l.ackedBytes, l.ackedPart = length, length, length, length
	}
}

func (l *lane) acknowledged(ack wire.Ack) {
	before := l.ackedBytes
	e := l.flight.first
	for ; e != nil && e != l.unsent && e.number <= ack.Number; e = l.flight.first {
		l.ackedBytes += int64(len(e.data)) - l.ackedPart
		l.ackedPart = 0
		l.arrived(e)
	}
	if sent := l.sentBytes - l.ackedBytes + l.ackedPart; e != nil && e.number == ack.Number+1 && ack.Partial > l.ackedPart {
		l.partlyAcknowledged(e, min(ack.Partial, sent, int64(len(e.data))-1))
	}
	if l.ackedBytes == before {
		return
	}
	if l.sampleBytes != 0 && l.ackedBytes >= l.sampleBytes {
		l.adjustWindow(l.q.host.Now() - l.sampleAt)
	}
	if l.ackedBytes < l.sentBytes {
		l.awaitAck()
	} else {
		l.timer.Set(l.q.host.Now() + tidyDelay)
	}
	l.transmit()
	if !l.waiting.empty() {
		l.pump()
	} else if l.flight.first == nil {
		l.way.enlist(l, nil)
	}
	if l.flight.first == nil && l.outlet != nil {
		l.outlet.sentAll()
	}
	l.changed()
}

func (l *lane) partlyAcknowledged(e *entry, length int64) {
	l.ackedBytes += length - l.ackedPart
	l.ackedPart = length
	// A put that is tried again is a new entry, but its bytes are not new.
	if e.id != l.furthest && !l.waited() || length > l.furthestAcknowledged {
		l.furthest, l.furthestAcknowledged, l.backoff = e.id, length, 0
		l.q.observer.Advanced()
	}
}

// adjustWindow steers toward a round trip of twice the quickest, and a little more.
func (t *transmission) adjustWindow(sample time.Duration) {
	t.roundTrip, t.quickest = sample, min(t.quickest, sample)
	target := 2*t.quickest + allowedDelay
	switch {
	case sample > target && t.window == minWindow:
		t.quickest = sample / 2 // this lane is not what queues, so the way has become slower
	case sample > target || t.limited:
		const scale = 256
		factor := min(max(int64(target/(sample/scale+1)), scale/2), 2*scale)
		t.window = min(max(t.window*factor/scale, minWindow), maxWindow)
	}
	t.sampleBytes, t.limited = 0, false
}

func (l *lane) awaitAck() {
	l.probeAfter = min(2*l.roundTrip+minProbe, max(maxProbe, 2*l.roundTrip))
	l.timer.Set(l.q.host.Now() + l.probeAfter)
}

// probe asks after an Ack that may have been lost. It also shows up a channel that is half open.
func (l *lane) probe() {
	if l.ackedBytes < l.sentBytes {
		sent := wire.Probe{Whole: l.numbered}
		if l.unsent != nil {
			sent = wire.Probe{Whole: l.unsent.number - 1, Partial: l.offset}
		}
		channel.Send(l.circuit, sent)
		l.probeAfter = min(2*l.probeAfter, max(maxProbe, l.probeAfter))
		l.timer.Set(l.q.host.Now() + l.probeAfter)
	}
}
