package check

import (
	"slices"

	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// Baseline is the findings of an earlier version.
type Baseline map[Identity]extent

// extent is how much of a fleet a finding applied to.
type extent struct{ Members, Spared int }

// covers lets a finding that held for a whole fleet grow with it.
func (b Baseline) covers(f *Finding) bool {
	was, known := b[f.Identity]
	return known && (was.Spared == 0 || f.Members <= was.Members)
}

// BaselineOf has a topology's findings, but not those that it accepts: without its [[accept]], one is news.
func BaselineOf(t *topologies.Topology, options Options) (Baseline, error) {
	r, err := Topology(t, options)
	if err != nil {
		return nil, err
	}
	b := Baseline{}
	for _, f := range r.Findings {
		b[f.Identity] = extent{f.Members, f.Spared}
	}
	return b, nil
}

// ReadBaseline reads the JSON of an earlier check. Its error is a source.Problems.
func ReadBaseline(saved *analysis.Saved) (Baseline, error) {
	var file struct {
		Format, Known int
		Findings      []struct {
			Identity
			extent
		}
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
	for i, f := range file.Findings {
		if f.Code == "" || f.QMgr == "" || f.Kind == "" || f.Object == "" {
			return nil, saved.Problem("finding %d lacks its code, qmgr, kind or object; save the findings again", i+1)
		}
		b[f.Identity] = f.extent
	}
	return b, nil
}

// Subtract leaves only the findings that a baseline does not have.
func (r *Result) Subtract(b Baseline) {
	before := len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, b.covers)
	r.Known += before - len(r.Findings)
}
