package apps

import (
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// Flow is a flow at work.
type Flow struct {
	*Run
	def *spec.Flow
	// Book is its part of the ledger.
	Book    ledger.Flow
	sources []source
	message message.Message
	// listeners get its replies and reports.
	listeners *Service
	sealer    *sealer
}

// StartFlow sets a flow going on each of its sources.
func (r *Run) StartFlow(def *spec.Flow) *Flow {
	f := &Flow{Run: r, def: def, sources: make([]source, len(def.Sources)*max(1, len(def.Clients)))}
	f.Book = ledger.Flow{Name: def.Name, Expiry: def.Expiry, Confirm: def.Confirm || def.Sessions, Requests: def.Kind == message.Request}
	for kind := range f.Book.Reports {
		f.Book.Reports[kind] = def.Reports&(message.ArrivalReport+message.Kind(kind)).Reports() != 0
	}
	if def.Seal != spec.Unsealed {
		f.useSeal()
	}
	books, each := make([]ledger.Source, len(def.Sources)), len(f.sources)/max(1, len(def.Sources))
	for place := range f.sources {
		s, node := &f.sources[place], &r.World.Nodes[def.Sources[place/each]]
		*s = source{flow: f, node: node, book: &books[place/each], draws: random.New(r.World.Seed, "flow", def.Name, string(node.Name))}
		*s.book = ledger.Source{Flow: &f.Book, QMgr: string(node.Name), Place: place / each}
		r.World.Clock.Bind(&s.timer, s)
		if def.Sessions {
			s.useSession(def.MachinesOf(node.ID)[place%each])
		} else if node.AddTenant(s); def.Confirm {
			s.confirm = r.newConfirmID()
		}
		s.start(place)
	}
	return f
}

// Close tells the ledger of the puts that the flow never got to.
func (f *Flow) Close() {
	for i := range f.sources {
		if f.Book.NeverPut(f.sources[i].unsent()); f.def.Sessions {
			f.sources[i].sender.close()
		}
	}
}
