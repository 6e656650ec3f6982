// Package check finds the mistakes in a topology without running it.
//
// Most findings come from routes, which package analysis traces: the functions in routeChecks see
// each one. Those in tableChecks then see each [[qmgr]] table.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// Options say what to look for.
type Options struct {
	// StrictMQe adds what real MQe could not deploy.
	StrictMQe bool
}

// Result is what was found, in the shape of its JSON.
type Result struct {
	Format int `json:"format"`
	// Examined counts the pairs of a source and an address that were traced.
	Examined int64 `json:"examined"`
	// Findings are the gravest first, and then in file order.
	Findings []*Finding `json:"findings"`
	Accepted []*Finding `json:"accepted"`
	// Known counts the findings that were left out for being in a baseline.
	Known int `json:"known"`
	// MQSC says what was read, if any queue manager is IBM MQ.
	MQSC *mqsc.Account `json:"mqsc,omitempty"`
}

// Finding is one mistake, which all the members of a fleet share.
type Finding struct {
	Severity Severity `json:"severity"`
	Identity
	File   string `json:"file"`
	Line   int    `json:"line"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
	// Members counts those of a fleet that it applies to.
	Members int `json:"members,omitempty"`
	// Spared counts the fleet's others.
	Spared int `json:"spared,omitempty"`
	// Cuts are the routes that a single point of failure would cut.
	Cuts []Cut `json:"cuts,omitempty"`
	// Why is the reason that an [[accept]] gives.
	Why string `json:"why,omitempty"`

	// affected are the sets of twins that it applies to, by the first of each.
	affected map[defs.Name][]defs.Name
	// sizeLimit is the one that a SizeShrinks finding gives.
	sizeLimit units.Size
}

// Identity is what a finding keeps when lines move.
type Identity struct {
	Code Code `json:"code"`
	// QMgr is the name in the [[qmgr]] table.
	QMgr   defs.Name     `json:"qmgr"`
	Kind   analysis.Kind `json:"kind"`
	Object string        `json:"object"`
	// About tells apart the findings of one code on one object.
	About defs.Name `json:"about,omitempty"`
}

func identityOf(code Code, s analysis.Subject, about defs.Name) Identity {
	return Identity{code, cmp.Or(s.Fleet, s.QMgr), s.Kind, s.Object, about}
}

// At is where the finding is.
func (f *Finding) At() source.Position { return source.Position{File: f.File, Line: f.Line} }

// Count is how many findings are at least so grave.
func (r *Result) Count(least Severity) (count int) {
	for _, f := range r.Findings {
		if f.Severity <= least {
			count++
		}
	}
	return count
}

type checker struct {
	*analysis.Walker
	options    Options
	twins      map[defs.Name][]defs.Name // of the members of fleets
	fleetSizes map[defs.Name]int
	found      map[Identity]*Finding
	result     *Result
	spelling   source.Report
	// registered are those whose way to a certificate has been looked at.
	registered map[topologies.ID]bool

	usage
	traffic
	ibmState
}

// journey is one end of a group's routes.
type journey struct {
	*analysis.Group
	*analysis.Route
}

var routeChecks = []func(*checker, journey){
	(*checker).noteUsage, (*checker).noteTraffic, (*checker).checkEnd, (*checker).checkStorage, (*checker).checkDeparture,
	(*checker).checkFailover, (*checker).checkProtection,
}

// ibmRouteChecks are for a route with any hop at an IBM MQ queue manager.
var ibmRouteChecks = []func(*checker, journey){(*checker).noteUsage, (*checker).checkIBMJourney, (*checker).checkFirstStore, (*checker).checkProtection}

var tableChecks = []func(*checker, topologies.ID){
	(*checker).checkAliases, (*checker).checkHidden, (*checker).checkVias, (*checker).checkMQe,
}

// Topology checks a topology. Its error says which limit that would pass.
func Topology(t *topologies.Topology, options Options) (*Result, error) {
	c := &checker{
		Walker: analysis.NewWalker(t), options: options, twins: map[defs.Name][]defs.Name{}, found: map[Identity]*Finding{},
		result: &Result{Format: analysis.Format, Findings: []*Finding{}, Accepted: []*Finding{}},
		usage:  newUsage(t), traffic: newTraffic(), registered: map[topologies.ID]bool{}, fleetSizes: fleetSizes(t),
	}
	c.result.MQSC = t.MQSC
	c.checkIBM()
	survey, err := analysis.NewSurvey(analysis.Scope{Probes: true, MQeOnly: true}, c.Walker)
	if err != nil {
		return nil, err
	}
	c.noteTwins(survey)
	survey.Visit(c.visit)
	for id := range survey.Sources() {
		c.checkPulls(id)
		c.checkListeners(id)
		c.checkBroker(id)
	}
	for id, qmgr := range t.Tables() {
		for _, check := range tableChecks {
			if qmgr.Defs.IBM == nil {
				check(c, id)
			}
		}
	}
	c.checkReturns()
	c.checkSinglePoints()
	c.accept()
	slices.SortFunc(c.result.Findings, compare)
	slices.SortFunc(c.result.Accepted, compare)
	return c.result, nil
}

func fleetSizes(t *topologies.Topology) map[defs.Name]int {
	sizes := map[defs.Name]int{}
	for i := range t.QMgrs {
		sizes[t.QMgrs[i].Fleet]++
	}
	return sizes
}

// noteTwins notes the first two of each set, which are all that routes are traced from or to.
func (c *checker) noteTwins(survey *analysis.Survey) {
	for _, names := range survey.Sources() {
		if len(names) > 1 {
			c.twins[names[0]], c.twins[names[1]] = names, names
		}
	}
}

func (c *checker) visit(g *analysis.Group) {
	if !g.Probe {
		c.result.Examined += g.Count()
	}
	for i := range g.Routes[0] {
		j, checks := journey{g, &g.Routes[0][i]}, routeChecks
		if j.Reason == defs.Scheduled { // Another end shows the way on.
			c.heldBack(j)
			continue
		} else if j.TouchesIBM() {
			checks = ibmRouteChecks
		}
		for _, check := range checks {
			check(c, j)
		}
	}
}

func compare(a, b *Finding) int {
	return cmp.Or(
		cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.QMgr, b.QMgr), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Object, b.Object), cmp.Compare(a.About, b.About),
	)
}

// raise makes a finding about one queue manager's definition, and so about its twins'. It
// returns nil if there is one already; otherwise the caller must have it say something.
func (c *checker) raise(code Code, s analysis.Subject, about defs.Name) (fresh *Finding) {
	identity := identityOf(code, s, about)
	f := c.found[identity]
	if f == nil {
		rule, _ := ruleOf(code)
		f = &Finding{Severity: rule.Severity, Identity: identity, File: s.File, Line: s.Line}
		fresh, c.found[identity], c.result.Findings = f, f, append(c.result.Findings, f)
	}
	if s.Fleet != "" {
		f.affect(s.QMgr, c.twins[s.QMgr])
		f.Spared = c.fleetSizes[s.Fleet] - f.Members
	}
	return fresh
}

// raiseForAll makes a finding that holds for all the members of a fleet, whatever their names.
func (c *checker) raiseForAll(code Code, s analysis.Subject, about defs.Name) *Finding {
	s.QMgr, s.Fleet = cmp.Or(s.Fleet, s.QMgr), ""
	return c.raise(code, s, about)
}

func (f *Finding) affect(member defs.Name, twins []defs.Name) {
	if twins == nil {
		twins = []defs.Name{member}
	}
	if f.affected == nil {
		f.affected = map[defs.Name][]defs.Name{}
	}
	if f.affected[twins[0]] == nil {
		f.affected[twins[0]], f.Members = twins, f.Members+len(twins)
	}
}

// say gives a fresh finding its sentence. Like fix, it does nothing to nil.
func (f *Finding) say(format string, arguments ...any) *Finding {
	if f != nil {
		f.Detail = fmt.Sprintf(format, arguments...)
	}
	return f
}

func (f *Finding) fix(format string, arguments ...any) {
	if f != nil {
		f.Fix = fmt.Sprintf(format, arguments...)
	}
}

func (c *checker) qmgr(id topologies.ID) topologies.QMgr { return c.Topology.QMgrs[id] }

// tableNamed is the name of the table that defines a queue manager, or else the name itself.
func (c *checker) tableNamed(name defs.Name) defs.Name {
	if id, found := c.Topology.Find(name); found {
		return c.qmgr(id).TableName()
	}
	return name
}
