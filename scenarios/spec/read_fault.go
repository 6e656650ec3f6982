package spec

import (
	"errors"
	"time"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

func (r *reader) readFaults() {
	seen := tomlfile.Unique[string]{}
	for _, t := range r.faults {
		f := r.readFault(t)
		if f.Name != "" {
			seen.Claim(t, f.Name)
		}
		r.faultsInDoubt = r.faultsInDoubt || !t.Sound("name")
		if f.Every > 0 && t.Sound("at", "until") {
			r.firings.Charge(t, "every", int64(len(f.QMgrs)+len(f.Pairs)), r.repeats(&f))
		}
		r.Faults = append(r.Faults, f)
	}
}

func (r *reader) readFault(t *tomlfile.Table) faults.Fault {
	defer t.Close()
	f := faults.Fault{At: t.At}
	tomlfile.Read(t, "name", &f.Name, tomlfile.Name)
	if !tomlfile.Need(t, "kind", &f.Kind, tomlfile.Word[faults.Kind](faults.KindWords)) && t.Has("qmgr") {
		f.Kind = faults.Crash // so that the queue managers are still checked
	}
	readSchedule(t, &f)
	readEffect(t, &f)
	t.When("kind", f.Kind.OnLinks(), "a partition, degrade, tamper or reset; this kind acts on qmgr", func() {
		tomlfile.Need(t, "between", &f.Pairs, tomlfile.Then(r.match.Between, func(sides topologies.Sides) ([]topologies.Pair, error) {
			return r.match.LinkedPairs(sides, f.OneWay)
		}))
	})
	t.When("kind", !f.Kind.OnLinks(), "a fault of a queue manager; this kind acts on between", func() {
		if !t.Has("application") {
			t.NeedOne("qmgr")
		}
		tomlfile.Read(t, "qmgr", &f.QMgrs, r.match.IDs)
	})
	t.When("kind", f.Kind == faults.Crash || f.Kind == faults.Stop || f.Kind == faults.Pause, "a crash, stop or pause", func() { r.readVictims(t, &f) })
	if f.Kind.OnCertificates() && !r.Certified() && r.match.Sound() {
		t.Reject("kind", errors.New(`can strike nothing, as no queue has authenticator = "certificate"`))
	}
	return f
}

func readSchedule(t *tomlfile.Table, f *faults.Fault) {
	if f.Kind == faults.Restore {
		t.NeedOne("at")
	} else {
		t.NeedOne("at", "every")
	}
	tomlfile.Read(t, "at", &f.Start, optionalRange)
	f.Poisson = tomlfile.Read(t, "every", &f.Every, tomlfile.Interval)
	tomlfile.Read(t, "together", &f.Together, tomlfile.Bool)
	t.When("every", t.Has("every"), "a fault that repeats, with every", func() {
		tomlfile.Read(t, "until", &f.Until, after(start(f).High, "at"))
		tomlfile.Read(t, "arrivals", &f.Poisson, poisson)
	})
	t.When("kind", !f.Kind.Instant(), "a fault that lasts, and this kind is over at once", func() {
		tomlfile.Read(t, "for", &f.For, optionalRange)
	})
}

func optionalRange(v *tomlfile.Value) (*units.Range[time.Duration], error) {
	r, err := tomlfile.Range(units.ParseDuration)(v)
	return &r, err
}

func start(f *faults.Fault) units.Range[time.Duration] {
	if f.Start == nil {
		return units.Range[time.Duration]{}
	}
	return *f.Start
}

// readEffect reads the keys that belong to a single kind.
func readEffect(t *tomlfile.Table, f *faults.Fault) {
	only := func(kind faults.Kind, read func()) {
		t.When("kind", f.Kind == kind, `kind = "`+kind.String()+`"`, read)
	}
	only(faults.Partition, func() { tomlfile.Read(t, "one_way", &f.OneWay, tomlfile.Bool) })
	only(faults.Tamper, func() {
		if !tomlfile.Read(t, "chance", &f.Chance, tomlfile.Quantity(units.ParseChance)) && f.Kind == faults.Tamper {
			f.Chance = units.Certain / 10
		}
	})
	only(faults.DiskSlow, func() { tomlfile.Need(t, "sync_time", &f.SyncTime, tomlfile.Duration) })
	only(faults.Clock, func() { tomlfile.Need(t, "offset", &f.Offset, tomlfile.Quantity(units.ParseOffset)) })
	only(faults.Degrade, func() {
		t.NeedOne(topologies.ChangeKeys...)
		f.Change = topologies.ReadChange(t)
	})
	only(faults.Restore, func() {
		taken := func(backup time.Duration) bool { return f.Start == nil || backup <= f.Start.Low }
		tomlfile.Need(t, "backup_at", &f.BackupAt, tomlfile.Demand(tomlfile.Duration, taken, "is later than at, so there would be no backup yet"))
	})
}

// repeats estimates how often a repeating fault strikes each thing that it acts on.
func (r *reader) repeats(f *faults.Fault) int64 {
	end := r.lastPut
	if f.Until > 0 {
		end = min(end, f.Until)
	}
	return int64(max(0, end-start(f).Low) / f.Every)
}
