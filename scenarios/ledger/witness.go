package ledger

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/collections"
)

// step is a queue on a message's trail. Messages that went the same way share their steps.
type step struct {
	stream *Stream
	parent *step  // nil at the source
	queue  *Queue // nil at the source
	// likely is the step that was last taken from here.
	likely *step
	hops   int64
	id     stepID
	via    *[]string // the relays, if there were any
	// delivered counts the messages whose trail ends here, when the ledger is closed.
	delivered int64
}

type stepID int32

func (s *step) relays() []string {
	if s.via == nil {
		return nil
	}
	return *s.via
}

type fork struct {
	from *step
	to   *Queue
}

// landing is what has come of one stream to one local queue.
type landing struct {
	queue    *Queue
	latest   Serial
	rightful bool
}

func (s *Stream) landingOn(queue *Queue) *landing {
	for i := range s.landings {
		if s.landings[i].queue == queue {
			return &s.landings[i]
		}
	}
	s.landings = append(s.landings, landing{queue: queue, rightful: s.LeadsTo(queue)})
	return &s.landings[len(s.landings)-1]
}

// land judges the place of a message that is seen on a local queue and, the first time, its order. So if
// the engine never says when it stored messages, the order in which they turn up counts instead.
func (s *Stream) land(r *record, serial Serial, queue *Queue) {
	landing := s.landingOn(queue)
	if !landing.rightful {
		r.seen |= misdelivered
	}
	if r.seen&landed == 0 && serial < landing.latest {
		r.seen |= reordered
	}
	r.seen, landing.latest = r.seen|landed, max(landing.latest, serial)
}

func (l *Ledger) addStep(s *step) {
	s.id, l.steps = stepID(len(l.steps)), collections.Append(l.steps, s)
}

func (s *Stream) newStep() *step {
	if s.stepsUsed == len(s.firstSteps) {
		return &step{}
	}
	s.stepsUsed++
	return &s.firstSteps[s.stepsUsed-1]
}

func (s *step) is(queue *Queue, hops int64, relays []string) bool {
	return s != nil && s.queue == queue && s.hops == hops && slices.Equal(s.relays(), relays)
}

// isAtOrPast is false for the queue from which its own queue manager dead-letters a message.
func (s *step) isAtOrPast(queue *Queue, hops int64) bool {
	return s.hops > hops || s.hops == hops && (queue.Kind != DeadLetter || s.queue.Kind != Transit)
}

func (l *Ledger) stepFrom(from *step, queue *Queue, hops int64, relays []string) *step {
	if from.likely.is(queue, hops, relays) {
		return from.likely
	}
	if from.likely != nil {
		if l.forks == nil {
			l.forks = map[fork][]*step{}
		}
		if key := (fork{from, from.likely.queue}); !slices.Contains(l.forks[key], from.likely) {
			l.forks[key] = append(l.forks[key], from.likely)
		}
		for _, known := range l.forks[fork{from, queue}] {
			if known.is(queue, hops, relays) {
				from.likely = known
				return known
			}
		}
	}
	from.likely = from.stream.newStep()
	*from.likely = step{stream: from.stream, parent: from, queue: queue, hops: hops}
	if len(relays) > 0 {
		from.likely.via = new(slices.Clone(relays))
	}
	l.addStep(from.likely)
	return from.likely
}

// Stored takes the engine's word that it has stored a message, which has crossed so many channels,
// the last of them through these relays. A power loss can make it say so twice.
func (l *Ledger) Stored(body []byte, queue *Queue, hops int64, relays []string, reason Reason, now time.Duration) {
	serial := l.serialOf(body)
	if serial < 0 {
		return
	}
	r := l.record(serial)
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

// correctTrail is for a message that turns up elsewhere than the engine last said.
func (l *Ledger) correctTrail(r *record, queue *Queue, now time.Duration) {
	end := r.trail
	if s := end.back(queue); s != nil {
		r.trail = s
		return
	}
	r.trail, r.stored = l.stepFrom(end, queue, end.hops+1, nil), now
}

// back is the trail's last step on a queue, or nil.
func (s *step) back(queue *Queue) *step {
	for s != nil && s.queue != queue {
		s = s.parent
	}
	return s
}

// Expired takes the engine's word that it has discarded a message, but only if its time had come.
func (l *Ledger) Expired(body []byte, queue *Queue, now time.Duration) {
	serial := l.serialOf(body)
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
	if serial := l.serialOf(body); serial >= 0 && l.record(serial).copies == 0 {
		l.record(serial).reason = reason
		l.tell(WasHeldUp, serial, nil, reason)
	}
}

// path is the queue managers that a trail passes.
func (s *step) path() []string {
	if s.parent == nil {
		return append(make([]string, 0, 4), s.stream.Source.QMgr)
	}
	if s.hops == s.parent.hops {
		return s.parent.path()
	}
	return append(append(s.parent.path(), s.relays()...), s.queue.Owner)
}
