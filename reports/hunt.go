package reports

import (
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/hunt"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Hunt is a hunt's result, for people.
type Hunt struct {
	*hunt.Result
	// Name is that of what was hunted in.
	Name string
	// Replay is the run of the scenario that was written, if something was found.
	Replay *result.Run
}

// NewHunt replays what a whole hunt found, if anything, as the file that it is to be.
func NewHunt(whole *hunt.Part, file string) (h Hunt, err error) {
	if h = (Hunt{Result: &whole.Result, Name: whole.Name}); h.Found {
		h.Replay, err = hunt.Replay([]byte(whole.Scenario), file)
	}
	return h, err
}

// Write writes the flaw or, if none was found, what was tried.
func (h Hunt) Write(page *Page) {
	if h.Found {
		h.writeFinding(page)
	} else {
		h.writeTried(page)
	}
	for _, part := range h.SetAside {
		page.Line(Plain("  Set aside %s.", part))
	}
	writeCaveats(page, "  ", h.MQSC)
}

func (h Hunt) writeFinding(page *Page) {
	f := h.Finding
	page.Line(Bad("FOUND"), Plain("  %s  seed %d", h.Name, f.Seed))
	page.Line(Plain("  %s", f.Flaw))
	page.Line(Plain("  It takes %s and %s; the trial that found it had %s and %s.",
		units.Counted(int64(f.Faults), "fault"), units.Counted(f.Messages, "message"), units.Counted(int64(f.First.Faults), "fault"), units.Counted(f.First.Messages, "message")))
	page.Line()
	writeFailures(page, h.Replay.Failures, h.Replay.Flows, replays(h.Replay.File, []result.Run{*h.Replay}, nil)...)
}

func (h Hunt) writeTried(page *Page) {
	page.Line(Good("NOTHING FOUND"), Plain("  %s", h.Name))
	trials := units.Counted(h.Trials, "seed")
	if h.Exhaustive {
		trials = units.Counted(h.Trials, "trial") + " of up to two faults"
	}
	page.Line(Plain("  %s, with %s, on %s of %s.", trials, units.Counted(h.Messages, "message"), units.FormatCount(h.Tried), units.Counted(h.Routes, "route")))
	if !h.Complete {
		page.Line(Plain("  "), Warning("The time ran out before the hunt was complete."))
	}
	page.Line(Plain("  %-11s %11s %13s", "fault", "began", "hit"))
	for _, f := range h.Faults {
		page.Line(Plain("  %-11s %11s %13s %s", f.Kind, units.FormatCount(f.Fired), units.FormatCount(f.Hits), hitOf[f.Kind]))
	}
}

// hitOf is what each kind of fault counts as its hits.
var hitOf = map[string]string{
	"partition": "packets", "degrade": "packets", "reset": "connections", "crash": "processes", "power-loss": "processes",
	"stop": "processes", "pause": "processes", "disk-full": "writes", "disk-slow": "syncs", "disk-error": "syncs",
	"bit-rot": "bytes", "wipe": "disks", "restore": "disks", "clock": "clocks",
	"tamper": "packets", "expire-certificate": "certificates", "revoke-certificate": "certificates",
}
