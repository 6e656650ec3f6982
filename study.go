package mqesim

import (
	"errors"
	"fmt"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/study"
)

// StudyOptions change what a scenario's [study] table says. The zero StudyOptions changes nothing.
type StudyOptions struct {
	// Options has the first seed, and how many each combination runs with.
	Options
	// Vary are keys and their values, as the command's --vary takes them: "link.radio.loss=0%,2%".
	Vary []string
}

// Studied is what a study found.
type Studied struct {
	// Cells has each combination of values, with the fields of the command's JSON.
	Cells []study.Cell

	report reports.Study
}

// Study runs each combination of some values over the same seeds. It takes a path and sets, as Load
// does, since it reads the file once for each combination.
func Study(options StudyOptions, path string, sets ...string) (*Studied, error) {
	if err := options.check(spec.MaxStudyRuns); err != nil {
		return nil, err
	}
	how := study.Options{Sets: sets, Seed: options.seed(), Seeds: options.Seeds}
	for _, factor := range options.Vary {
		if err := how.AddFactor(factor); err != nil {
			return nil, fmt.Errorf("%q in Vary: %w", factor, err)
		}
	}
	plan, err := study.Load(spec.SystemFiles{}, path, how)
	if err != nil {
		return nil, err
	}
	tally := study.NewTally(&plan.Outline)
	if err := plan.Run(tally, study.Work{Jobs: options.Jobs, Progress: options.Progress}); err != nil {
		return nil, err
	}
	found := tally.Result()
	return &Studied{found.Cells, reports.Study{Result: found}}, nil
}

// Err is nil if every run passed. Otherwise its text is what the command would print.
func (s *Studied) Err() error {
	if s.exists() && s.report.Passed {
		return nil
	}
	return errors.New(s.String())
}

// String is what the command would print.
func (s *Studied) String() string {
	if !s.exists() {
		return errNoResult.Error()
	}
	return text(s.report.Write)
}

func (s *Studied) exists() bool { return s != nil && s.report.Result != nil }
