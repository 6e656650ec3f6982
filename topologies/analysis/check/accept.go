package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// accept moves the findings that an [[accept]] matches, and reports each that matches none.
func (c *checker) accept() {
	byCode, byTable := map[Code][]*Finding{}, map[Identity][]*Finding{}
	for _, f := range c.result.Findings {
		byCode[f.Code] = append(byCode[f.Code], f)
		key := Identity{Code: f.Code, QMgr: f.QMgr}
		byTable[key] = append(byTable[key], f)
	}
	for _, a := range c.Topology.Accepts {
		candidates := byCode[Code(a.Code)]
		if a.QMgr.IsExact() {
			candidates = byTable[Identity{Code: Code(a.Code), QMgr: c.tableNamed(defs.Name(a.QMgr))}]
		}
		if !apply(a, candidates) {
			c.unusedAccept(a)
		}
	}
	c.result.Findings = slices.DeleteFunc(c.result.Findings, func(f *Finding) bool {
		if f.Why != "" {
			c.result.Accepted = append(c.result.Accepted, f)
		}
		return f.Why != ""
	})
}

func apply(a topologies.Accept, findings []*Finding) (used bool) {
	for _, f := range findings {
		name, _, _ := strings.Cut(f.Object, "@")
		if (a.Object.Match(f.Object) || a.Object.Match(name)) && (a.QMgr.Match(string(f.QMgr)) || f.coveredBy(a)) {
			f.Why, used = cmp.Or(f.Why, a.Why), true
		}
	}
	return used
}

// coveredBy reports whether an [[accept]] names all the members of a fleet that a finding applies to.
func (f *Finding) coveredBy(a topologies.Accept) bool {
	for _, twins := range f.affected {
		if slices.ContainsFunc(twins, func(name defs.Name) bool { return !a.QMgr.Match(string(name)) }) {
			return false
		}
	}
	return f.affected != nil
}

func (c *checker) unusedAccept(a topologies.Accept) {
	rule, known := ruleOf(Code(a.Code))
	if rule.Strict && !c.options.StrictMQe {
		return
	}
	subject := analysis.Subject{Kind: "accept", QMgr: defs.Name(a.QMgr), Object: string(a.Object), File: a.At.File, Line: a.At.Line}
	f := c.raise(UnusedAccept, subject, defs.Name(a.Code))
	if known {
		f.say("No %s finding has this qmgr and object.", a.Code).fix("Remove it if the finding is gone; otherwise give the qmgr and object that the finding shows.")
		return
	}
	var codes []string
	for _, rule := range Rules {
		codes = append(codes, string(rule.Code))
	}
	f.say("There is no code %s.", a.Code).fix("Give the code that the finding shows%s", cmp.Or(c.spelling.Hint(a.Code, slices.Values(codes)), "."))
}
