package mqesim

import (
	"errors"
	"iter"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/analysis/check"
)

// CheckOptions say what Check looks for. The zero CheckOptions is the command's default.
type CheckOptions struct {
	// StrictMQe adds what real MQe could not deploy.
	StrictMQe bool
}

// Findings are a topology's mistakes.
type Findings struct{ report reports.Findings }

// Finding is one mistake. Its words are those of the command's JSON.
type Finding struct {
	Severity, Code string
	QMgr, Object   string
	File           string
	Line           int
	Detail, Fix    string
}

// Check finds the mistakes in the topology, without running it.
func (s *Scenario) Check(options CheckOptions) (*Findings, error) {
	if err := s.loaded(); err != nil {
		return nil, err
	}
	how := check.Options{StrictMQe: options.StrictMQe}
	found, err := check.Topology(s.spec.Topology, how)
	if err != nil {
		return nil, err
	}
	return &Findings{reports.Findings{Result: found, File: s.spec.File, Options: how}}, nil
}

// All yields the findings that the topology does not accept, the gravest first.
func (f *Findings) All() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		if !f.exists() {
			return
		}
		for _, one := range f.report.Findings {
			if !yield(Finding{one.Severity.String(), string(one.Code), string(one.QMgr), one.Object, one.File, one.Line, one.Detail, one.Fix}) {
				return
			}
		}
	}
}

// Err is nil unless some finding is an error. Its text is what the command would print.
func (f *Findings) Err() error {
	if f.exists() && f.report.Count(check.Error) == 0 {
		return nil
	}
	return errors.New(f.String())
}

// String is what the command would print.
func (f *Findings) String() string {
	if !f.exists() {
		return errNoResult.Error()
	}
	return text(f.report.Write)
}

func (f *Findings) exists() bool { return f != nil && f.report.Result != nil }

// Routes are the places where some messages can end.
type Routes struct{ report reports.Reach }

// Route is one way in which a message can end. Its words are those of the command's JSON.
type Route struct {
	From, To string
	// Outcome is "delivered", "refused", "stuck" or "dead_lettered", and Reason says why it is not the first.
	Outcome, Reason string
	// Queue is where the message ends, as Name@Owner.
	Queue string
	// Path is the queue managers that it gets to, from the first to the last.
	Path []string
}

// Route follows messages that are put on the queue managers that match from, to an address such as
// "Sales@Office", without a run. Either may be empty, for all that are defined.
func (s *Scenario) Route(from, to string) (*Routes, error) {
	scope, err := analysis.ParseScope(from, to)
	if err = errors.Join(s.loaded(), err); err != nil {
		return nil, err
	}
	reach, err := analysis.NewReach(s.spec.Topology, scope)
	if err != nil {
		return nil, err
	}
	return &Routes{reports.Reach{Reach: reach}}, nil
}

// All yields every end of every route.
func (r *Routes) All() iter.Seq[Route] {
	return func(yield func(Route) bool) {
		if !r.exists() {
			return
		}
		for e := range r.report.Entries() {
			route := Route{From: string(e.From), To: e.To.String(), Outcome: string(e.Outcome), Reason: e.Reason, Queue: e.Queue.String()}
			for _, name := range e.Path {
				route.Path = append(route.Path, string(name))
			}
			if !yield(route) {
				return
			}
		}
	}
}

// Err is nil if there are routes, all deliver, and no template is unfilled. Otherwise its text is what the command would print.
func (r *Routes) Err() error {
	if r.exists() && r.report.Examined > 0 && r.report.Sure() {
		return nil
	}
	return errors.New(r.String())
}

// String is what the command would print.
func (r *Routes) String() string {
	if !r.exists() {
		return errNoResult.Error()
	}
	return text(r.report.Write)
}

func (r *Routes) exists() bool { return r != nil && r.report.Reach != nil }
