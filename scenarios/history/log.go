package history

import (
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/trace"
)

const pageSize = 1 << 12

// log keeps the ledger's notes in 19 bytes each, since which message will matter is known only at the end.
type log struct {
	pages  []*page
	length int
}

type page struct {
	at      [pageSize]time.Duration
	serials [pageSize]ledger.Serial
	queues  [pageSize]queueID
	details [pageSize]detail
}

type detail struct {
	kind   ledger.NoteKind
	answer ledger.Answer
	reason ledger.Reason
}

func (l *log) add(note *ledger.Note, queue queueID, now time.Duration) {
	if l.length%pageSize == 0 {
		l.pages = append(l.pages, &page{})
	}
	p, i := l.pages[len(l.pages)-1], l.length%pageSize
	p.at[i], p.serials[i], p.queues[i], p.details[i] = now, note.Serial, queue, detail{note.Kind, note.Answer, note.Reason}
	l.length++
}

// Events are those of one message, without its packets.
func (h *History) Events(fate *ledger.Fate) (events []trace.Event) {
	last := defs.Name(fate.Source.QMgr)
	for place := range h.log.length {
		p, i := h.log.pages[place/pageSize], place%pageSize
		if p.serials[i] != fate.Serial {
			continue
		}
		d := p.details[i]
		e := trace.EventOf(&ledger.Note{Kind: d.kind, Source: fate.Source, Queue: h.queues[p.queues[i]].book, Answer: d.answer, Reason: d.reason}, p.at[i], last)
		if e.Message = trace.NameOf(fate.Source, fate.Number); e.Kind == trace.Stored {
			last = e.QMgr
		}
		events = append(events, e)
	}
	return events
}
