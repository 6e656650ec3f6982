package analysis

import (
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
)

// bundle is some names of queues, in order. Most queue managers on a route do not look at the
// queue's name, so a bundle is traced as one, and split only where it would be treated unevenly.
type bundle struct {
	names []defs.Name
	// parts are what each request makes of it: nil if it stays whole.
	parts map[splitting][]*bundle
}

type splitting struct {
	table   *route.Table
	qmgr    defs.Name
	arrival route.Arrival
}

func newBundle(names []defs.Name) *bundle {
	slices.Sort(names)
	return &bundle{names: slices.Compact(names)}
}

// treatment is all that matters of what a queue manager does with one queue's messages.
type treatment struct {
	rule   route.Rule
	action route.Action
	// renamed is the name of the queue that takes them, if it is not the one that they gave.
	renamed     defs.Name
	deadLetters bool
	holds       bool
	refusal     defs.Reason
	storage     defs.Storage
	sizeLimit   units.Size
	own         defs.Name
	guard       defs.Guard
	allow       string
}

func treatmentOf(table *route.Table, name defs.Name, c *route.Candidate) treatment {
	t := treatment{rule: c.Rule, action: c.Action, refusal: route.Forbids(c.Queue, 0), sizeLimit: route.SizeLimit(c.Queue)}
	if c.Queue != nil {
		t.guard, t.allow, t.holds = c.Queue.Guard, allowWords(c.Queue), c.Queue.Schedule.MayHoldForEver()
		if t.storage, t.deadLetters = c.Queue.Storage, c.Queue == table.DeadLetterQueue(); c.Queue.Name != name {
			t.renamed = c.Queue.Name
		}
	}
	// What IBM MQ does but deliver, or find nothing, may differ for each name.
	if r := c.IBM; r != nil && (len(r.Objects) > 0 && c.Action != route.Deliver || r.Instance != nil || r.Code == defs.CodeClusterPutInhibited) {
		t.own = name
	}
	return t
}

// splitAlong returns the parts that the first hop to treat the bundle unevenly makes of it, or nil.
func (b *bundle) splitAlong(routes []Route) []*bundle {
	for _, r := range routes {
		for i := range r.Hops {
			// What the source has remote queues for is examined by itself, and is in no bundle.
			if hop := &r.Hops[i]; hop.Table.ReadsQueueName(hop.Request, &hop.Candidate) && (i > 0 || hop.Rule == route.OwnQueue || hop.IBM != nil) {
				if parts := b.splitAt(hop); parts != nil {
					return parts
				}
			}
		}
	}
	return nil
}

func (b *bundle) splitAt(hop *Hop) []*bundle {
	key := splitting{hop.Table, hop.Request.Address.QMgr, hop.Request.Arrival}
	parts, known := b.parts[key]
	if known {
		return parts
	}
	byTreatment := map[treatment]*bundle{}
	for name, c := range hop.Alike(b.names) {
		t := treatmentOf(hop.Table, name, c)
		if byTreatment[t] == nil {
			byTreatment[t] = &bundle{}
			parts = append(parts, byTreatment[t])
		}
		byTreatment[t].names = append(byTreatment[t].names, name)
	}
	if len(parts) == 1 {
		parts = nil
	}
	if b.parts == nil {
		b.parts = map[splitting][]*bundle{}
	}
	b.parts[key] = parts
	return parts
}

// Alike yields what the hop's queue manager would do with the same request for each of some queues.
func (h *Hop) Alike(queues []defs.Name) iter.Seq2[defs.Name, *route.Candidate] {
	return func(yield func(defs.Name, *route.Candidate) bool) {
		var candidates []route.Candidate
		request := h.Request
		for _, request.Address.Queue = range queues {
			if candidates = h.Table.Resolve(candidates[:0], request); !yield(request.Address.Queue, &candidates[0]) {
				return
			}
		}
	}
}

// singly makes a part of each name.
func (b *bundle) singly() (parts []*bundle) {
	for i := range b.names {
		parts = append(parts, &bundle{names: b.names[i : i+1]})
	}
	return parts
}

// without is the names that are not among some others, which are in order.
func (b *bundle) without(others []defs.Name) []defs.Name {
	if len(others) == 0 {
		return b.names
	}
	return slices.DeleteFunc(slices.Clone(b.names), func(name defs.Name) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}
