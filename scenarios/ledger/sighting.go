package ledger

import "time"

// Sighting is a body that was examined.
type Sighting struct {
	serial       Serial // -1 if it names no message
	sound, aside bool
}

// NoMessage is the sighting of something that is none of the ledger's business.
var NoMessage = Sighting{serial: -1, aside: true}

// Serial is the number of the message, or -1.
func (s Sighting) Serial() Serial { return s.serial }

// Spoilt is the sighting of a body that its application has found to be wrong, whatever its checksum says.
func (s Sighting) Spoilt() Sighting {
	s.sound = false
	return s
}

// Examine checks a body that an application was handed, or that was found on a queue.
func (l *Ledger) Examine(body []byte) Sighting {
	serial := l.SerialOf(body)
	return Sighting{serial, isSound(body), serial < 0 && l.Aside != nil && l.Aside(body)}
}

// FlowOf is the flow of a body that was examined, or nil.
func (l *Ledger) FlowOf(s Sighting) *Flow {
	if s.serial < 0 {
		return nil
	}
	return l.record(s.serial).trail.stream.flow
}

// LastStoredOn is the queue on which a message was last said to be stored, or nil.
func (l *Ledger) LastStoredOn(s Sighting) *Queue {
	if s.serial < 0 {
		return nil
	}
	return l.record(s.serial).trail.queue
}

// Accepted reports whether the application was told that the message was accepted.
func (l *Ledger) Accepted(s Sighting) bool {
	return s.serial >= 0 && l.record(s.serial).answer == Accepted
}

// Got notes that an application has got a message from a queue, for good.
func (l *Ledger) Got(s Sighting, queue *Queue, now time.Duration) {
	l.tell(WasGot, s.serial, queue, 0)
	l.arrived(s, queue, delivered|got, now)
}

// Handled notes that an application has finished with a message that it got.
func (l *Ledger) Handled(s Sighting, now time.Duration) {
	if s.serial >= 0 {
		r := l.record(s.serial)
		flow := r.trail.stream.flow
		flow.handled.add(now - r.due)
		l.tell(WasHandled, s.serial, nil, 0)
	}
}

// Found notes a message that lies on a queue at the end. One that is locked is of use to nobody.
func (l *Ledger) Found(s Sighting, queue *Queue, locked bool, reason Reason, now time.Duration) {
	l.tell(WasFound, s.serial, queue, reason)
	switch {
	case locked || queue.Kind == Transit:
		l.arrived(s, queue, stuck, now)
	case queue.Kind == DeadLetter:
		l.arrived(s, queue, deadLettered, now)
	default:
		l.arrived(s, queue, delivered, now)
	}
	if s.serial >= 0 && reason != 0 && (queue.Kind != Transit || l.record(s.serial).copies == 0) {
		l.record(s.serial).reason = reason
	}
}

// copyBehind is a copy that was found stuck elsewhere than at the end of its trail. It is most
// likely a sender's that was never acknowledged, and counts only if the one in front is not found.
type copyBehind struct {
	serial  Serial
	queue   *Queue
	foundAt time.Duration
}

func (l *Ledger) arrived(s Sighting, queue *Queue, how sightings, now time.Duration) {
	if s.serial < 0 {
		if !s.aside {
			l.strays++
		}
		return
	}
	r := l.record(s.serial)
	if !s.sound {
		r.seen |= corrupted
	}
	switch {
	case r.copies > 0:
	case r.trail.queue == queue:
		r.seen |= foundInFront
	case how != stuck:
		l.correctTrail(r, queue, now)
	default:
		l.behind = append(l.behind, copyBehind{s.serial, queue, now})
	}
	if r.seen |= how | onLocal<<queue.Kind; how == stuck {
		return
	}
	if queue.Kind == Local {
		r.trail.stream.land(r, s.serial, queue)
	}
	l.addCopy(r, s.serial)
}
