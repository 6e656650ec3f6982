package hunt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// ground is what all of a hunt's trials are drawn from.
type ground struct {
	base *spec.Scenario
	// flows are the scenario's or, if madeUp, one for each of a sample of the sound routes.
	flows  []flow
	madeUp bool
	routes int64
	// distinct has only one among the flows' routes through a fleet's members.
	distinct []flowRoute
	// consumed are the queues with consumers, each with the queue managers that get from it: one for each fleet.
	consumed map[spec.QueueRef][]topologies.ID
	admins   []spec.Admin
	patterns *patterns // nil if the applications only put and get
	// expires says that some message or queue has an expiry.
	expires  bool
	settle   time.Duration
	setAside []string

	mutex       sync.Mutex
	atlas, side atlas
}

// usualRetry is how long an application waits after a refusal, if its flow does not say.
const usualRetry = time.Second

func survey(base *spec.Scenario) (*ground, error) {
	g := &ground{base: base, madeUp: len(base.Flows) == 0, consumed: map[spec.QueueRef][]topologies.ID{}, atlas: newAtlas(base.Topology)}
	g.settle, g.setAside = max(base.Settle, base.DefaultSettle()), setAside(base)
	g.takeConsumers()
	g.takeAdmins()
	g.expires = g.anyQueue(func(q *defs.Queue) bool { return q.Expiry > 0 })
	g.takePatterns()
	for place, def := range base.Flows {
		if def.Sessions = def.Patterned; len(def.Targets) == 0 {
			def.Targets = []defs.Address{{}} // it publishes
		}
		def.File = nil // a finding needs no other file
		g.flows = append(g.flows, flow{Flow: def, allowed: tolerated(base, place)})
		g.routes += int64(len(def.Sources)) * int64(len(def.Targets))
		g.expires = g.expires || def.Expiry > 0
	}
	if g.madeUp {
		if err := g.makeUpFlows(); err != nil {
			return nil, err
		}
	}
	g.takeDistinctRoutes()
	return g, nil
}

func (g *ground) makeUpFlows() error {
	sound, others, err := g.atlas.sampleSound(func(t trip) {
		def := spec.Flow{Name: "to-" + string(t.address.Queue), Sources: []topologies.ID{t.source}, Targets: []defs.Address{t.address}}
		def.Persistent = g.base.Topology.QMgrs[t.source].Defs.IBM != nil
		g.flows = append(g.flows, flow{Flow: def})
	})
	if g.routes = sound; others > 0 {
		g.setAside = append(g.setAside, fmt.Sprintf("the routes that may not deliver even with no fault (%s); see mqesim check", units.FormatCount(others)))
	}
	if err == nil && len(g.flows) == 0 {
		return ErrNoRoutes
	}
	return err
}

func (g *ground) takeConsumers() {
	for _, consumer := range g.base.Consumers {
		afar := ofEachModel(g.base.Topology, consumer.On)
		for _, queue := range consumer.Queues {
			on := slices.Concat(g.consumed[queue], afar)
			if len(afar) == 0 {
				on = append(on, queue.Owner)
			}
			slices.Sort(on)
			g.consumed[queue] = slices.Compact(on)
		}
	}
}

// setAside says what a hunt does not take from a scenario.
func setAside(base *spec.Scenario) []string {
	parts := []string{}
	if len(base.Faults) > 0 {
		parts = append(parts, "its faults")
	}
	for _, def := range base.Flows {
		if len(def.Fields) > mostMessages {
			parts = append(parts, fmt.Sprintf("all but the first %d combinations of the fields of flow %q", mostMessages, def.Name))
		}
	}
	var keys []string
	for _, expect := range base.Expects {
		for _, limit := range expect.Limits {
			if _, harmful := harms[limit.Check]; !harmful {
				keys = append(keys, string(limit.Check))
			}
		}
		for check, given := range map[result.Check]bool{
			result.Route: len(expect.Route) > 0, result.DeliveredTo: expect.DeliveredTo != "", result.Reason: expect.Reason != defs.OK,
		} {
			if given {
				keys = append(keys, string(check))
			}
		}
	}
	if slices.Sort(keys); len(keys) > 0 {
		parts = append(parts, "its expectations of "+strings.Join(slices.Compact(keys), ", "))
	}
	for place, def := range slices.Concat(base.Flows, base.Outputs) {
		if checks := tolerated(base, place); len(checks) > 0 {
			parts = append(parts, fmt.Sprintf("the counts that it allows flow %q: %s", def.Name, strings.Trim(fmt.Sprint(checks), "[]")))
		}
	}
	return parts
}

// untriggered says so if trials may end with their messages waiting, and the way beyond them untested.
func (g *ground) untriggered() []string {
	if slices.ContainsFunc(g.distinct, func(r flowRoute) bool { return r.waits }) {
		return []string{"what would become of messages that still wait for a trigger, or for a depth, when a trial ends"}
	}
	return nil
}

func (g *ground) routeOf(source topologies.ID, address defs.Address) route {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.atlas.trace(trip{source, address})
}

// A trial has at most so many flows, each of so many messages or, unless that leaves only one, bytes.
const mostFlows, mostMessages, mostBytes = 3, 60, 2 * units.MiB

// narrow makes a flow of one source and one target, whose application confirms and retries.
func (g *ground) narrow(given *flow, t trip, rehearsal bool) flow {
	f := *given
	f.Sources, f.Targets, f.route = []topologies.ID{t.source}, []defs.Address{t.address}, g.routeFor(given, t.source, t.address)
	f.Count = max(1, min(cmp.Or(f.Count/int64(len(given.Targets)), f.Count, mostMessages), mostMessages))
	f.Count = min(f.Count, max(2, int64(mostBytes/(f.Size.High+1))))
	f.Until, f.Confirm, f.allowed = 0, true, slices.Clone(given.allowed)
	if !f.allows(result.Refused) {
		f.Retry = min(cmp.Or(f.Retry, usualRetry), time.Minute)
	} else {
		f.Retry = 0 // or a refusal that is meant would block the flow
	}
	g.allowFor(&f, rehearsal)
	return f
}

// flowRoute is one route of a flow.
type flowRoute struct {
	given *flow
	trip
	waits bool
}

func (g *ground) takeDistinctRoutes() {
	seen := map[string]bool{}
	for i := range g.flows {
		given := &g.flows[i]
		for _, source := range ofEachModel(g.base.Topology, given.Sources) {
			for _, address := range given.Targets {
				way := g.atlas.walk(trip{source, address})
				if shape := fmt.Sprint(given.Name, address.Queue, way.shape(g.base.Topology)); !seen[shape] {
					seen[shape], g.distinct = true, append(g.distinct, flowRoute{given, trip{source, address}, way.waits})
				}
			}
		}
	}
}

func ofEachModel(t *topologies.Topology, ids []topologies.ID) []topologies.ID {
	return slices.CompactFunc(slices.Clone(ids), func(a, b topologies.ID) bool { return t.QMgrs[a].Model == t.QMgrs[b].Model })
}

// targetQueues are the local queues that the flows' messages end on, and the dead-letter queues
// on their way that the scenario consumes.
func (p *plan) targetQueues() (queues []spec.QueueRef) {
	if p.patterns != nil {
		return nil // it has the scenario's own consumers
	}
	for _, f := range p.flows {
		for _, end := range f.route.ends {
			if !slices.Contains(queues, end) && (p.consumed[end] != nil || !p.base.GetDisabled(end)) {
				queues = append(queues, end)
			}
		}
		for _, id := range slices.Concat(f.route.paths...) {
			if letters := (spec.QueueRef{Owner: id, Name: defs.DeadLetterQ}); p.consumed[letters] != nil && !slices.Contains(queues, letters) {
				queues = append(queues, letters)
			}
		}
	}
	return queues
}

// bounded reports whether a queue, or its disk, would fill without a consumer, in any version of the topology.
func (g *ground) bounded(queue spec.QueueRef) bool {
	limited := func(version *analysis.Walker) bool {
		def := version.Topology.QMgrs[queue.Owner].Table().Local(queue.Name)
		// Every IBM MQ queue has a limit, which is seldom within a trial's reach.
		return def != nil && def.MaxDepth > 0 && (def.IBM == nil || def.MaxDepth < mostFlows*mostMessages)
	}
	return g.base.Topology.QMgrs[queue.Owner].Disk.Size > 0 || slices.ContainsFunc(g.atlas.versions(), limited)
}

// addPlainConsumers gives a listed trial the consumers that it needs or, if its flows are made up, all.
func (p *plan) addPlainConsumers() {
	for _, queue := range p.targetQueues() {
		if consumer, needed := p.consumerOf(queue); needed || p.madeUp {
			p.consumers = append(p.consumers, consumer)
		}
	}
}

// consumerOf is a plain consumer of a queue, and whether every trial must have one.
func (g *ground) consumerOf(queue spec.QueueRef) (consumer spec.Consumer, needed bool) {
	consumer = spec.Consumer{Queues: []spec.QueueRef{queue}, Workers: 1, Confirm: true}
	if on := g.consumed[queue]; !slices.Equal(on, []topologies.ID{queue.Owner}) {
		consumer.On = on
	}
	return consumer, g.consumed[queue] != nil || g.bounded(queue)
}
