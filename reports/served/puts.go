package served

import (
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
)

// Puts is what came of put.
type Puts struct {
	formatted
	Address  string `json:"address"`
	Accepted int64  `json:"accepted"`
	Refused  int64  `json:"refused"`
	InDoubt  int64  `json:"in_doubt"`
	// Failures are runs of messages, counted from 1, that failed alike.
	Failures []PutFailure `json:"failures"`
	// Unread says why the rest of the input, if there is any, was not put.
	Unread string `json:"unread"`
}

// PutFailure is some puts in a row that were not accepted.
type PutFailure struct {
	First   int64  `json:"first"`
	Last    int64  `json:"last"`
	InDoubt bool   `json:"in_doubt"`
	Detail  string `json:"detail"`
}

// NewPuts has none yet.
func NewPuts(address string) *Puts {
	return &Puts{formatted: currentFormat, Address: address, Failures: []PutFailure{}}
}

func (r *Puts) count() int64 { return r.Accepted + r.Refused + r.InDoubt }

// Add notes the next put's outcome.
func (r *Puts) Add(err error, inDoubt bool) {
	switch {
	case err == nil:
		r.Accepted++
		return
	case inDoubt:
		r.InDoubt++
	default:
		r.Refused++
	}
	if last := len(r.Failures) - 1; last >= 0 && r.Failures[last].Last == r.count()-1 && r.Failures[last].Detail == err.Error() {
		r.Failures[last].Last++
	} else {
		r.Failures = append(r.Failures, PutFailure{r.count(), r.count(), inDoubt, err.Error()})
	}
}

// Complete is for Answer.
func (r *Puts) Complete() bool { return len(r.Failures) == 0 && r.Unread == "" }

// Write writes it as text.
func (r *Puts) Write(p *reports.Page) {
	p.Line(reports.Plain("Put %s to %s.", units.Counted(r.Accepted, "message"), r.Address))
	for _, f := range r.Failures {
		if f.First == f.Last {
			p.Line(reports.Bad("  message %d: ", f.First), reports.Plain("%s", f.Detail))
		} else {
			p.Line(reports.Bad("  messages %d to %d: ", f.First, f.Last), reports.Plain("%s", f.Detail))
		}
	}
	if r.Unread != "" {
		p.Line(reports.Warning("  Nothing after message %d was put: %s.", r.count(), r.Unread))
	}
}
