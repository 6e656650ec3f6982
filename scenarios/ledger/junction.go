package ledger

import "github.com/mqesim/mqesim/internal/collections"

// junction is a queue in the graph of which queues have had messages forwarded from one and then from
// the other. No message can come round to a queue that lies on no circle there, so its line need not be searched.
type junction struct {
	next collections.Table[*junction, *junction]
	// level is below that of each next one, unless that is tangled.
	level int
	// tangled says that it lies on a circle, or beyond one.
	tangled bool
	raising bool
}

func (q *Queue) junctionOf() *junction {
	if q.junction == nil {
		q.junction = &junction{}
	}
	return q.junction
}

// connect notes that a message is forwarded from one queue and then from another, whose junction it gives.
func connect(first, second *Queue) *junction {
	from, to := first.junctionOf(), second.junctionOf()
	if from.next.Get(to) == nil {
		if from.next.Add(to, to); from.tangled {
			to.tangle()
		}
		to.raise(from.level + 1)
	}
	return to
}

// raise finds a circle by coming back to where it has been.
func (j *junction) raise(level int) {
	switch {
	case j.tangled || j.level >= level:
	case j.raising:
		j.tangle()
	default:
		j.level, j.raising = level, true
		for next := range j.next.Values() {
			next.raise(level + 1)
		}
		j.raising = false
	}
}

func (j *junction) tangle() {
	if !j.tangled {
		j.tangled = true
		for next := range j.next.Values() {
			next.tangle()
		}
	}
}
