package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/apps"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/network"
	"github.com/mqesim/mqesim/topologies"
)

// judge reads every queue, closes the ledger, and gives the verdict.
func (r *run) judge(ending result.Ending) *result.Run {
	var unreadable []error
	for id := range r.watches {
		if err := r.watches[id].readQueues(); err != nil {
			unreadable = append(unreadable, err)
		}
	}
	books := make([]*ledger.Flow, len(r.flows))
	for i, flow := range r.flows {
		flow.Close()
		books[i] = &flow.Book
	}
	r.apps.Close()
	for _, output := range r.scenario.Outputs {
		books = append(books, &r.services[output.Consumer-1].Book)
	}
	figures := r.figures(ending)
	complaints := append(verdict.Admins(r.operators.Defs, figures.Admin), apps.Unreached(r.fetchers, r.holdsAny)...)
	complaints = append(complaints, r.addServices(figures)...)
	for _, program := range r.programs {
		books, complaints = append(books, &program.Book), append(complaints, program.Failures()...)
	}
	evidence := verdict.Evidence{
		Scenario: r.scenario, Run: figures, Accounts: r.ledger.Close(books, defs.ReasonWords),
		Programs: complaints, Unreadable: unreadable, Strikes: r.faults.Strikes, Damage: r.damage, FaultEnded: r.calms > 0, Definition: r.definition,
		Certificate: r.certificate,
	}
	evidence.Judge()
	return evidence.Run
}

func (w *nodeWatch) readQueues() error {
	contents, err := w.contents()
	if err = cmp.Or(w.node.Err, err); err != nil {
		return err
	}
	book := &w.run.ledger
	var q *queueWatch
	for content := range contents {
		if q == nil || q.def != content.Queue {
			q = w.queue(content.Queue)
		}
		if content.Expires != 0 && content.Expires <= w.node.Wall() {
			q.Expired(content.Message) // as its queue manager would find, if it were running
			continue
		}
		if q.gauge.final++; admin.IsBody(content.Message.Body) {
			w.noteErrand(content)
		}
		sighting := w.run.apps.Examine(content.Message)
		if q.book.Kind == ledger.Local && content.Standing != engine.Unconfirmed && w.run.apps.Awaited(spec.QueueRef{Owner: w.node.ID, Name: q.def.Name}, content.Message) {
			book.Left(sighting, &q.book, ledger.Reason(defs.NotTaken), w.run.now())
		} else if content.Standing != engine.Unconfirmed || book.Accepted(sighting) {
			book.Found(sighting, &q.book, content.Standing != engine.Available, ledger.Reason(content.Reason), w.run.now())
		}
	}
	return nil
}

// holdsAny reports whether messages were found on a queue at the end.
func (r *run) holdsAny(queue spec.QueueRef) bool {
	g := r.watches[queue.Owner].gauges.Get(queue.Name)
	return g != nil && g.final > 0
}

func (r *run) definition(queue *ledger.Queue) *defs.Queue {
	id, _ := r.scenario.Topology.Find(defs.Name(queue.Owner))
	for q := range r.watches[id].queues.Values() {
		if &q.book == queue {
			return q.def
		}
	}
	return nil
}

func (r *run) figures(ending result.Ending) *result.Run {
	figures := &result.Run{
		Scenario: r.scenario.Name, File: r.scenario.File, Seed: uint64(r.world.Seed), Ended: ending,
		Digest: fmt.Sprintf("%016x", r.clock.Digest()), Events: r.clock.Events(),
		SimSeconds: float64(r.now()) / 1e9,
		Queues:     make([]result.Queue, 0, len(r.watches)), QMgrs: make([]result.QMgr, 0, len(r.watches)), Links: r.links(), Faults: []result.Fault{}, Admin: r.audit(),
	}
	for id := range r.watches {
		w := &r.watches[id]
		figures.Queues = w.appendQueues(figures.Queues)
		if disk := int64(w.node.Disk.Peak()); disk > 0 || w.peakChannels > 0 {
			figures.QMgrs = append(figures.QMgrs, result.QMgr{Name: string(w.node.Name), PeakDisk: disk, PeakChannels: int64(w.peakChannels)})
		}
	}
	for _, t := range r.faults.Tables {
		figures.Faults = append(figures.Faults, result.Fault{Name: t.Name, Kind: t.Kind.String(), Fired: t.Fired, Hits: t.Hits, At: t.At.String()})
	}
	return figures
}

func (w *nodeWatch) appendQueues(rows []result.Queue) []result.Queue {
	first := len(rows)
	for g := range w.gauges.Values() {
		row := result.Queue{Queue: defs.Address{Queue: g.name, QMgr: w.node.Name}.String(), PeakDepth: max(g.peak, g.final), FinalDepth: g.final}
		if g.calm != w.run.calms {
			g.catchUp(w.run)
		}
		if g.calm > 0 && g.emptyAt >= 0 {
			row.DrainTime = new(result.Milliseconds(g.emptyAt - w.run.calmAt))
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows[first:], func(a, b result.Queue) int { return cmp.Compare(a.Queue, b.Queue) })
	return rows
}

func (r *run) links() []result.Link {
	used := slices.DeleteFunc(slices.Collect(r.world.Network.Links()), func(l *network.Link) bool { return l.Bytes() == 0 })
	type row struct {
		order uint64
		result.Link
	}
	rows := make([]row, len(used))
	for i, link := range used {
		def := link.Def()
		between := [2]string{string(r.world.Nodes[def.Ends[0]].Name), string(r.world.Nodes[def.Ends[1]].Name)}
		rows[i] = row{uint64(def.Ends[0])<<32 | uint64(def.Ends[1]), result.Link{Name: def.Name, Between: between, Bytes: int64(link.Bytes())}}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.order, b.order) })
	links := make([]result.Link, len(rows))
	for i := range rows {
		links[i] = rows[i].Link
	}
	return links
}

func (r *run) certificate(id topologies.ID) verdict.Certificate {
	qm, err := r.watches[id].inspect()
	if err != nil {
		return verdict.Certificate{Problem: "its disk cannot be read"}
	}
	c := qm.Certificate()
	expires := time.Duration(c.Expires - sim.Epoch)
	return verdict.Certificate{Held: c.Expires != 0, Expires: expires, Expired: expires <= r.now(), Problem: c.Problem}
}
