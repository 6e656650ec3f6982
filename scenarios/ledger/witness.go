package ledger

import "time"

// landing is what has come of one stream to one local queue.
type landing struct {
	queue *Queue
	// latest is among the messages of one priority. A stream has others only if the default that it takes changes.
	latest   Serial
	priority Priority
	rightful bool
	others   *[priorities]Serial
}

// Priority is one more than a message's level, or 0 if that is not known.
type Priority uint8

const priorities = 11

func (l *landing) turnTo(priority Priority) {
	if l.latest > 0 && l.others == nil {
		l.others = new([priorities]Serial)
	}
	if l.others != nil {
		l.others[l.priority], l.latest = l.latest, l.others[priority]
	}
	l.priority = priority
}

func (s *Stream) landingOn(queue *Queue) *landing {
	at := &s.firstLanding
	if at.queue != nil && at.queue != queue {
		if s.landings == nil {
			s.landings = map[*Queue]*landing{}
		}
		if at = s.landings[queue]; at == nil {
			at = &landing{}
			s.landings[queue] = at
		}
	}
	if at.queue == nil {
		at.queue, at.rightful = queue, s.LeadsTo(queue)
	}
	return at
}

// land judges the place of a message that is seen on a local queue and, the first time, its order. So if
// the engine never says when it stored messages, the order in which they turn up counts instead.
func (s *Stream) land(r *record, serial Serial, queue *Queue) {
	landing := s.landingOn(queue)
	if !landing.rightful {
		r.seen |= misdelivered
	}
	if r.priority != landing.priority {
		landing.turnTo(r.priority)
	}
	if r.seen&landed == 0 && serial < landing.latest {
		r.seen |= reordered
	}
	r.seen, landing.latest = r.seen|landed, max(landing.latest, serial)
}

// Stored takes the engine's word that it has stored a message, which has crossed so many channels,
// the last of them through these relays. A power loss can make it say so twice. Only its first word on the priority counts.
func (l *Ledger) Stored(body []byte, priority Priority, queue *Queue, hops int64, relays []string, reason Reason, now time.Duration) {
	serial := l.SerialOf(body)
	if serial < 0 {
		return
	}
	r := l.record(serial)
	if r.priority == 0 {
		r.priority = min(priority, priorities-1)
	}
	end := r.trail
	if reason != 0 && end.parent != nil && end.queue.Kind != Transit && end.queue.Owner == queue.Owner {
		hops, relays = end.hops, end.relays() // it was backed out, so it has come as far as before
	}
	if l.Listener != nil {
		l.tellStored(serial, queue, hops, relays, reason)
	}
	if hops == 1 {
		l.warmFrom(serial)
	}
	if queue.Kind == Local {
		end.stream.land(r, serial, queue)
	}
	if r.copies > 0 {
		return
	}
	if reason != 0 {
		r.reason = reason
	}
	from := end
	for ; from.parent != nil && from.isAtOrPast(queue, hops); from = from.parent {
		if from != end && from.is(queue, hops, relays) {
			return // a copy further back; the trail is that of the one in front
		}
	}
	r.trail, r.stored = l.stepFrom(from, queue, hops, relays), now
}

// Expired takes the engine's word that it has discarded a message, but only if its time had come.
func (l *Ledger) Expired(body []byte, queue *Queue, now time.Duration) {
	serial := l.SerialOf(body)
	if serial < 0 {
		return
	}
	l.tell(WasExpired, serial, queue, 0)
	r := l.record(serial)
	at := r.trail.back(queue)
	if at == nil && queue.Kind == Transit && l.audienceOf(serial) != nil {
		at = l.stepFrom(&l.streamOf(serial).root, queue, 1, nil) // a publication has many trails, of which one is kept
	}
	if at == nil {
		return
	}
	if since, lifetime := l.life(serial, at); lifetime > 0 && now >= since+lifetime {
		if r.seen |= expired; r.copies == 0 {
			r.trail = at
		}
	}
}

// life is from when, and for how long, a message may lie on a queue of its trail. 0 is for ever.
func (l *Ledger) life(serial Serial, at *step) (since, lifetime time.Duration) {
	r, flow := l.record(serial), at.stream.Source.Flow
	serial = l.original(serial)
	switch setAside := at.queue.Kind == DeadLetter && r.reason != 0; {
	case flow.Expiry > 0 && !setAside:
		return l.putAt(serial), flow.Expiry
	case flow.Confirm && at.parent.parent == nil && at.hops == 0:
		return l.putAt(serial), at.queue.Expiry
	case at == r.trail:
		return r.stored, at.queue.Expiry
	}
	return r.due, at.queue.Expiry // only the time of its last storing is kept
}

// HeldUp takes the engine's word for why a message could not be sent.
func (l *Ledger) HeldUp(body []byte, reason Reason) {
	if serial := l.SerialOf(body); serial >= 0 && l.record(serial).copies == 0 {
		l.record(serial).reason = reason
		l.tell(WasHeldUp, serial, nil, reason)
	}
}
