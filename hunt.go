package mqesim

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mqesim/mqesim/internal/snapshot"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/hunt"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// HuntOptions say how to hunt. The zero HuntOptions is the command's default.
type HuntOptions struct {
	// Options has the first seed and how many are tried, by default a thousand.
	Options
	// Exhaustive tries every single fault and every pair, on a few messages, in place of seeds.
	Exhaustive bool
	// With are kinds of fault that a sound design need not survive, such as "wipe", to use as well.
	With []string
}

// Hunted is what a hunt came to.
type Hunted struct {
	// Found says that some faults broke delivery. Flaw is then the smallest scenario that shows it, as TOML.
	Found bool
	Flaw  string
	// Trials counts those that passed, if nothing was found.
	Trials int64

	report reports.Hunt
}

// Hunt searches a scenario's or a topology's file for faults that break delivery. It takes a path
// and sets, as Load does, since each trial must be a file that fails by itself.
func Hunt(options HuntOptions, path string, sets ...string) (*Hunted, error) {
	quarry, err := hunt.Load(snapshot.Of(spec.SystemFiles{}), path, sets)
	if err != nil {
		return nil, err
	}
	how, err := options.forQuarry(quarry)
	if err != nil {
		return nil, err
	}
	found, err := hunt.Hunt(quarry, how)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	whole := found.Part(quarry)
	report, err := reports.NewHunt(whole, hunt.DefaultOut)
	if err != nil {
		return nil, err
	}
	return &Hunted{Found: found.Found, Flaw: whole.Scenario, Trials: found.Trials, report: report}, nil
}

func (o HuntOptions) forQuarry(quarry *hunt.Quarry) (hunt.Options, error) {
	how := hunt.Options{Seed: *cmp.Or(o.seed(), &quarry.Seed), Seeds: cmp.Or(o.Seeds, hunt.DefaultSeeds), Exhaustive: o.Exhaustive, Jobs: o.Jobs}
	if o.Exhaustive && (o.Seeds != 0 || len(o.With) > 0) {
		return how, errors.New("an exhaustive hunt takes neither Seeds nor With")
	}
	if o.Progress != nil {
		how.Progress = func(done, all int) bool {
			o.Progress(done, all)
			return true
		}
	}
	for _, kind := range o.With {
		if err := how.AddKinds(kind); err != nil {
			return how, fmt.Errorf("%q in With: %w", kind, err)
		}
	}
	return how, cmp.Or(o.check(hunt.MaxSeeds), how.Seed.CheckRun(int64(how.Seeds)))
}

// Err is nil if nothing was found. Otherwise its text is what the command would print, with Flaw as flaw.toml.
func (h *Hunted) Err() error {
	if h.exists() && !h.report.Found {
		return nil
	}
	return errors.New(h.String())
}

// String is what the command would print.
func (h *Hunted) String() string {
	if !h.exists() {
		return errNoResult.Error()
	}
	return text(h.report.Write)
}

func (h *Hunted) exists() bool { return h != nil && h.report.Result != nil }
