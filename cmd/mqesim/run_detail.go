package main

import (
	"io"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/reports/html"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/trace"
)

// recordOnly makes a suite's only run, and records it meanwhile, so that its page need not make it again.
func (f *runFlags) recordOnly(suite files.Suite) (runs reports.Runs, err error) {
	scenario := suite.Scenarios[0]
	if f.recording, err = scenarios.Record(scenario, f.firstSeed(scenario)); err != nil {
		return runs, err
	}
	return reports.Runs{Result: scenarios.Sum(suite.Scenarios, []result.Run{*f.recording.Run}), Scenarios: suite.Scenarios}, nil
}

// addDetail sets the formats that look closely at one run.
func (f *runFlags) addDetail(runs reports.Runs) {
	f.html.write = func(to io.Writer) (err error) {
		if scenario, run := runs.Telling(); f.recording == nil {
			if f.recording, err = scenarios.Record(scenario, random.Seed(run.Seed)); err != nil {
				return err
			}
		}
		return html.Run{Runs: runs, Recording: f.recording}.Write(to)
	}
	f.trace.write = func(to io.Writer) error {
		return reports.Trace(to, func(emit func(*trace.Event)) error {
			_, err := scenarios.Trace(runs.Scenarios[0], random.Seed(runs.Result.Runs[0].Seed), emit)
			return err
		})
	}
}
