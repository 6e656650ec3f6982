package topologies

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// AddressPattern is "Queue@Owner" or "Queue", with a pattern in either part.
type AddressPattern struct {
	Queue, Owner pattern.Pattern
}

// ParseAddressPattern reads an AddressPattern.
func ParseAddressPattern(v *tomlfile.Value) (AddressPattern, error) {
	text, err := tomlfile.Text(v)
	queue, owner, _ := strings.Cut(text, "@")
	return AddressPattern{pattern.Pattern(queue), pattern.Pattern(owner)}, cmp.Or(err, tomlfile.CheckAddress(text, "*", "*"))
}

// Scope says which queues a pattern may match, and by which names.
type Scope uint8

// The scopes.
const (
	LocalByName Scope = iota
	LocalByNameOrAlias
	AnyByName
)

// catalogue indexes the names and aliases of one model's queues.
type catalogue struct {
	entries  []entry
	index    pattern.Index[int]
	doubtful bool // an earlier mistake may have hidden a queue, so nothing is indexed
}

type entry struct {
	label defs.Name // the queue's name, or an alias
	queue *defs.Queue
}

func (e entry) within(scope Scope) bool {
	return (e.queue.Type == defs.Local || scope == AnyByName) && (e.label == e.queue.Name || scope == LocalByNameOrAlias)
}

// openToPatterns keeps applications from dead-letter and backout queues too: a consumer that came
// upon one would make what lies there count as delivered.
func (e entry) openToPatterns(model *Model, scope Scope) bool {
	if e.queue.Type != defs.Local && e.queue.IBM == nil {
		return true
	}
	return !model.BuiltIn(e.queue.Name) && e.queue.Lifetime == 0 && (scope == AnyByName || !model.Table().SetsAside(e.queue))
}

func (m *Matcher) catalogueOf(model *Model) *catalogue {
	if c, found := m.catalogues[model]; found {
		return c
	}
	c := &catalogue{}
	for _, queues := range [][]defs.Queue{model.Defs.Queues, model.Defs.Models, m.foreseen[model]} {
		for i := range queues {
			c.entries = append(c.entries, entry{queues[i].Name, &queues[i]})
			for _, alias := range queues[i].Aliases {
				c.entries = append(c.entries, entry{alias, &queues[i]})
			}
		}
	}
	if model.Defs.IBM != nil && model.Defs.IBM.QueuePerChannel {
		for _, q := range model.Table().AutomaticQueues() {
			c.entries = append(c.entries, entry{q.Name, q})
		}
	}
	c.index = pattern.NewIndex(len(c.entries), func(i int) string { return string(c.entries[i].label) })
	m.catalogues[model] = c
	return c
}

// Owners returns the queue managers that an address's owner matches, or all if it has none.
func (m *Matcher) Owners(a AddressPattern) ([]ID, error) {
	return m.qmgrs(cmp.Or(a.Owner, "*"))
}

// Queues yields the own names of the queues that an address matches on some owners, each once.
// There must be at least one.
func (m *Matcher) Queues(a AddressPattern, owners []ID, scope Scope, yield func(ID, defs.Name)) (err error) {
	var model *Model
	var found []defs.Name
	matched, doubtful := false, m.doubts.hides(cmp.Or(a.Owner, "*"))
	for _, id := range owners {
		if m.QMgrs[id].Model != model {
			model = m.QMgrs[id].Model
			doubtful = doubtful || m.catalogueOf(model).doubtful
			found, err = m.queuesOf(model, a, scope)
		}
		if err = cmp.Or(err, m.spend(int64(len(found)), queueSteps)); err != nil {
			return err
		}
		for _, name := range found {
			matched = true
			yield(id, name)
		}
	}
	switch {
	case matched:
		return nil
	case doubtful:
		return tomlfile.ErrReported
	}
	return m.errNoQueue(a, owners, scope)
}

// queuesOf matches built-in queues only by their exact names, and so the queues of an external
// queue manager, if the address has an owner.
func (m *Matcher) queuesOf(model *Model, a AddressPattern, scope Scope) (found []defs.Name, err error) {
	exact := defs.Name(a.Queue)
	implied := exact == defs.StreamQ || exact == defs.InitiationQ || exact == defs.OutboundQ
	if isBuiltIn(exact) && model.Defs.IBM == nil || implied && scope == AnyByName {
		return []defs.Name{exact}, nil
	}
	c := m.catalogueOf(model)
	if err := m.spend(c.index.Cost(a.Queue)+1, queueSteps); err != nil {
		return nil, err
	}
	seen := map[defs.Name]bool{}
	for _, place := range c.index.Select(a.Queue) {
		e := c.entries[place]
		if e.within(scope) && !seen[e.queue.Name] && (a.Queue.IsExact() || e.openToPatterns(model, scope)) {
			seen[e.queue.Name], found = true, append(found, e.queue.Name)
		}
	}
	switch {
	case !a.Queue.IsExact():
	case seen[exact]:
		found = []defs.Name{exact} // a queue's own name beats another's alias
	case found == nil && model.Defs.External && a.Owner != "":
		found = []defs.Name{exact}
	}
	return found, nil
}

func (m *Matcher) errNoQueue(a AddressPattern, owners []ID, scope Scope) error {
	complaint := "matches no local queue"
	if scope == AnyByName {
		complaint = "matches no queue"
	}
	meant := m.report.Nearest(string(a.Queue), m.queueSpellings(owners, scope))
	if meant != "" && a.Owner != "" {
		meant += "@" + string(a.Owner)
	}
	return errors.New(complaint + source.DidYouMean(meant))
}

func (m *Matcher) queueSpellings(owners []ID, scope Scope) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, id := range slices.CompactFunc(slices.Clone(owners), func(a, b ID) bool { return m.QMgrs[a].Model == m.QMgrs[b].Model }) {
			for _, e := range m.catalogueOf(m.QMgrs[id].Model).entries {
				if e.within(scope) && !yield(string(e.label)) {
					return
				}
			}
		}
		for _, name := range defs.BuiltInQueues {
			if !yield(string(name)) {
				return
			}
		}
	}
}

// Targets expands where a flow sends to. An address with no pattern is taken as it is written.
// One with no queue manager takes its queues from the flow's sources.
func (m *Matcher) Targets(a AddressPattern, sources []ID) (targets []defs.Address, err error) {
	written := defs.Address{Queue: defs.Name(a.Queue), QMgr: defs.Name(a.Owner)}
	if a.Queue.IsExact() && a.Owner.IsExact() {
		return []defs.Address{written}, nil
	}
	owners := sources
	if host, found := m.Host(written.QMgr); found {
		owners = []ID{host}
	} else if a.Owner != "" {
		if owners, err = m.Owners(a); err != nil {
			return nil, err
		}
	}
	if !a.Owner.IsExact() {
		targets = make([]defs.Address, 0, len(owners))
	}
	seen := map[defs.Name]bool{}
	add := func(id ID, queue defs.Name) {
		if !a.Owner.IsExact() {
			targets = append(targets, defs.Address{Queue: queue, QMgr: m.QMgrs[id].Name})
		} else if !seen[queue] {
			seen[queue], targets = true, append(targets, defs.Address{Queue: queue, QMgr: written.QMgr})
		}
	}
	if !a.Queue.IsExact() {
		err = m.Queues(a, owners, LocalByName, add)
	} else if err = m.spend(int64(len(owners)), queueSteps); err == nil {
		for _, id := range owners {
			add(id, written.Queue)
		}
	}
	return targets, err
}
