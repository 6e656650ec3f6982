package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
)

// A connection with a weaker service journals no numbers, and makes no use of the receiver's mark.
// At least once, a message leaves without waiting for the disk, and all that was not acknowledged is
// sent again. At most once, it is kept only in memory, and is never sent again.

func (l *lane) service() defs.Service {
	if l.outlet == nil {
		return defs.OnceOnly
	}
	return l.outlet.def.Service
}

func (l *lane) takeService() { l.place.express = l.service() == defs.AtMostOnce }

// weakFor is false for a synchronous put with a confirm id, whose application has asked for the truth.
func (s *session) weakFor(e *entry) bool { return s.service != defs.OnceOnly && e.claim.confirm == 0 }

func (l *lane) sendWeakly(e *entry, mark wire.Mark) {
	q := l.q
	if l.session.service == defs.AtLeastOnce && !l.waited() {
		l.cleared(mark)
		return
	}
	if e.kept.held() { // it was stored under another service
		q.delete(e)
		q.depend(e.place)
	}
	l.clearWhenSynced(mark)
}

// settleWeakly is for a message whose acknowledgement never came.
func (l *lane) settleWeakly(entries *list, e *entry) {
	switch {
	case e.session.service == defs.AtLeastOnce:
		entries.remove(e)
		l.putBack(e)
	case l.waited():
		l.land(e)
		l.q.endWait(e, InDoubt, defs.Unreachable)
	default:
		l.arrived(e)
	}
}
