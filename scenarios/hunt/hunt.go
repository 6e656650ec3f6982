// Package hunt searches for faults that break a network's delivery, and shrinks what it finds to
// the smallest scenario that still fails.
//
// Every trial is an ordinary scenario, whose faults each strike once at a fixed time. So what is
// found can be written down, and fails again under a plain run.
//
// A quarry is loaded (load.go), and its routes surveyed (ground.go, routes.go). Each trial is a plan,
// which is drawn from a seed (draw.go, swarm.go) or else listed (rehearse.go, exhaust.go). One that fails
// by more than is allowed (allow.go) is shrunk (shrink.go), written out (write.go) and replayed.
package hunt

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/parallel"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

const (
	// DefaultSeeds is how many seeds a hunt tries unless it is told otherwise.
	DefaultSeeds = 1000
	// MaxSeeds is the most that it may be told.
	MaxSeeds = 1_000_000_000
	// DefaultOut is what a finding's file is called, where none was named.
	DefaultOut = "flaw.toml"
)

// Options say how to hunt.
type Options struct {
	// Seeds are tried from Seed on. 0 is DefaultSeeds.
	Seed  random.Seed
	Seeds int
	// Exhaustive tries every single fault and every pair, on a few messages, in place of seeds.
	Exhaustive bool
	// Also are the kinds of fault, of Optional, that are used besides the usual ones.
	Also []faults.Kind
	// Jobs is how many trials go side by side; 0 is one for each core. It has no effect on the result.
	Jobs int
	// Shard is the share of the trials to make.
	Shard shard.Shard
	// Progress, if set, is told how much of the work is done, and ends the hunt early by returning false.
	Progress func(done, all int) (goOn bool)
}

// Optional are the kinds of fault that a sound design need not survive. The first three change what was synced.
var Optional = []faults.Kind{faults.Wipe, faults.Restore, faults.BitRot, faults.Tamper, faults.ExpireCertificate, faults.RevokeCertificate}

// Result is what a hunt tried, and what it found.
type Result struct {
	Format int  `json:"format"`
	Found  bool `json:"found"`
	// Complete is false if the hunt was ended early with nothing found.
	Complete   bool `json:"complete"`
	Exhaustive bool `json:"exhaustive"`
	// Routes is how many pairs of source and address there were to draw on, and Tried how many were drawn.
	Routes int64 `json:"routes"`
	Tried  int64 `json:"tried"`
	// Tried, Trials, Messages and Faults count what passed. They are 0 and empty once something is found.
	Trials   int64        `json:"trials"`
	Messages int64        `json:"messages"`
	Faults   []FaultCount `json:"faults"`
	// SetAside says which parts of the scenario the hunt did not use.
	SetAside []string `json:"set_aside"`
	Finding  *Finding `json:"finding"`
	// MQSC says what the trials leave out of IBM MQ's scripts, if there were any.
	MQSC *mqsc.Account `json:"mqsc,omitempty"`

	place int
	trips map[trip]route
}

// FaultCount is how often one kind of fault began, and what it hit.
type FaultCount struct {
	Kind  string `json:"kind"`
	Fired int64  `json:"fired"`
	Hits  int64  `json:"hits"`
}

// ErrNoRoutes is the error for a topology in which no message could be delivered anywhere.
var ErrNoRoutes = errors.New("the topology has no sound route to an application's queue, so there is nothing to hunt")

// Hunt hunts in a scenario. If that has no flows, it makes some up over the topology's sound routes.
func Hunt(quarry *Quarry, options Options) (*Result, error) {
	base := quarry.Scenario
	if slices.ContainsFunc(options.Also, faults.Kind.OnCertificates) && !base.Certified() {
		return nil, errors.New(`no queue has authenticator = "certificate", so a fault of certificates can strike nothing`)
	}
	g, err := survey(base)
	if err != nil {
		return nil, err
	}
	g.setAside = slices.Concat(g.setAside, g.untriggered(), quarry.thinned)
	defer scenarios.MakeRoom(base.Topology, DefaultSeeds)()
	h := &hunter{ground: g, options: options}
	if rehearsals := g.rehearsals(options); options.Exhaustive {
		h.exhaust(rehearsals)
	} else {
		h.search(len(rehearsals)+cmp.Or(options.Seeds, DefaultSeeds), func(number int, t *tally) *failure {
			if number < len(rehearsals) {
				return t.try(rehearsals[number])
			}
			return t.try(g.draw(options.Seed+random.Seed(number-len(rehearsals)), options.Also))
		})
	}
	return h.result()
}

type hunter struct {
	*ground
	options Options

	mutex    sync.Mutex
	tally    tally
	done     int
	all      int
	cut      bool
	failure  *failure
	failedAt int
	// searched counts the pieces of work of earlier searches, in all shards.
	searched int
}

// failure is a trial that did not pass.
type failure struct {
	plan *plan
	run  *result.Run
	err  error
}

// search does numbered pieces of work until one fails, and keeps the failure with the lowest number.
func (h *hunter) search(count int, work func(number int, t *tally) *failure) {
	share := h.options.Shard
	h.all = max(h.all, h.done+share.Dealt(count))
	defer func() { h.searched += count }()
	parallel.Do(share.Dealt(count), h.options.Jobs, func(place int) bool {
		var t tally
		number := share.Piece(place)
		failed := work(number, &t)
		h.mutex.Lock()
		defer h.mutex.Unlock()
		h.tally.add(&t)
		if failed != nil && (h.failure == nil || h.searched+number < h.failedAt) {
			h.failure, h.failedAt = failed, h.searched+number
		}
		if h.done++; h.options.Progress != nil && !h.options.Progress(h.done, h.all) {
			h.cut = true
		}
		return !h.over()
	})
}

func (h *hunter) over() bool { return h.failure != nil || h.cut }

// account takes it that any fault may strike any queue manager.
func (h *hunter) account() *mqsc.Account {
	everyone := make([]topologies.ID, len(h.base.Topology.QMgrs))
	for id := range everyone {
		everyone[id] = topologies.ID(id)
	}
	possible := []faults.Fault{{Kind: faults.Crash, QMgrs: everyone}}
	for _, kind := range h.options.Also {
		if !kind.OnLinks() {
			possible = append(possible, faults.Fault{Kind: kind, QMgrs: everyone})
		}
	}
	return spec.AccountUnder(h.base.Topology, possible)
}

func (h *hunter) result() (*Result, error) {
	r := &Result{
		Format: result.Format, Complete: h.failure != nil || h.done == h.all, Exhaustive: h.options.Exhaustive,
		Routes: h.routes, Faults: []FaultCount{}, SetAside: h.setAside, MQSC: h.account(), place: h.failedAt, trips: h.atlas.known,
	}
	if h.failure != nil {
		if h.failure.err != nil {
			return nil, h.failure.err
		}
		r.Found, r.Finding = true, h.shrink(h.failure)
		return r, nil
	}
	r.Tried, r.Trials, r.Messages = int64(len(h.atlas.known)), h.tally.trials, h.tally.messages
	for kind, count := range h.tally.kinds {
		if count.Kind = faults.Kind(kind).String(); count.Fired > 0 {
			r.Faults = append(r.Faults, count)
		}
	}
	return r, nil
}

// AddKinds adds to Also the kinds of fault in a list with commas.
func (o *Options) AddKinds(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		place := slices.IndexFunc(Optional, func(kind faults.Kind) bool { return strings.EqualFold(kind.String(), strings.TrimSpace(word)) })
		if place < 0 {
			return errors.New("it takes wipe, restore, bit-rot, tamper, expire-certificate and revoke-certificate; the other kinds are always used")
		}
		o.Also = append(o.Also, Optional[place])
	}
	slices.Sort(o.Also)
	o.Also = slices.Compact(o.Also)
	return nil
}
