package check

import (
	"slices"

	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// Baseline is the findings of an earlier version.
type Baseline map[Identity]bool

// BaselineOf has a topology's findings, but not those that it accepts: without its [[accept]], one is news.
func BaselineOf(t *topologies.Topology, options Options) (Baseline, error) {
	r, err := Topology(t, options)
	if err != nil {
		return nil, err
	}
	b := Baseline{}
	for _, f := range r.Findings {
		b[f.Identity] = true
	}
	return b, nil
}

// ReadBaseline reads the JSON of an earlier check. Its error is a source.Problems.
func ReadBaseline(saved *analysis.Saved) (Baseline, error) {
	var file struct {
		Format, Known int
		Findings      []Identity
	}
	switch err := saved.Decode(&file, &file.Format); {
	case err != nil:
		return nil, err
	case file.Findings == nil:
		return nil, saved.Problem(`there are no "findings" in it; save them with mqesim check TOPOLOGY --json FILE`)
	case file.Known > 0:
		return nil, saved.Problem("it was saved with --baseline, and so lacks findings; save it again without")
	}
	b := Baseline{}
	for i, identity := range file.Findings {
		if identity.Code == "" || identity.QMgr == "" || identity.Kind == "" || identity.Object == "" {
			return nil, saved.Problem("finding %d lacks its code, qmgr, kind or object; save the findings again", i+1)
		}
		b[identity] = true
	}
	return b, nil
}

// Subtract leaves only the findings that a baseline does not have.
func (r *Result) Subtract(b Baseline) {
	before := len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, func(f *Finding) bool { return b[f.Identity] })
	r.Known += before - len(r.Findings)
}
