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
