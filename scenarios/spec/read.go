package spec

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
)

// The limits on a scenario, each for all of its tables together.
const (
	MaxMessages = 500_000_000
	MaxSources  = 2_000_000
	MaxWorkers  = 2_000_000
	// MaxFirings bounds how often repeating faults can be expected to strike.
	MaxFirings = 100_000_000
)

// reader turns the tables of one file into a Scenario.
type reader struct {
	Scenario
	match     *topologies.Matcher
	files     fs.FS
	bodyFiles map[string][]byte
	victims   *victimIndex

	flows, consumers, faults, expects, admins      []*tomlfile.Table
	messages, sources, workers, firings, bodyBytes tomlfile.Quota

	// lastPut is about when the flows stop putting.
	lastPut time.Duration
	// puts is about how many each flow makes.
	puts []int64
	// These are set if a mistake may have hidden a name.
	flowsInDoubt, faultsInDoubt bool
}

// newReader asks the root table for the scenario's keys, and closes it.
func newReader(files fs.FS, root *tomlfile.Table) *reader {
	file := root.At.File
	r := &reader{
		Scenario:  Scenario{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), File: file},
		flows:     root.Tables("flow", "[[flow]]"),
		consumers: root.Tables("consumer", "[[consumer]]"),
		faults:    root.Tables("fault", "[[fault]]"),
		expects:   root.Tables("expect", "[[expect]]"),
		admins:    root.Tables("admin", "[[admin]]"),
		files:     files, bodyFiles: map[string][]byte{},
		bodyBytes: tomlfile.Quota{Limit: int64(maxBodyBytes), Of: "bytes in body files"},
		messages:  tomlfile.Quota{Limit: MaxMessages, Of: "messages"},
		sources:   tomlfile.Quota{Limit: MaxSources, Of: "sources of flows"},
		workers:   tomlfile.Quota{Limit: MaxWorkers, Of: "workers of consumers"},
		firings:   tomlfile.Quota{Limit: MaxFirings, Of: "expected firings of repeating faults"},
	}
	seed := int64(1)
	tomlfile.Read(root, "description", &r.Description, tomlfile.Text)
	tomlfile.Read(root, "seed", &seed, tomlfile.Count)
	r.SettleGiven = tomlfile.Read(root, "settle", &r.Settle, tomlfile.Positive(tomlfile.Duration))
	tomlfile.Read(root, "journal_segment", &r.Tuning.SegmentSize, tomlfile.Positive(tomlfile.Size))
	tomlfile.Read(root, "lane_window", &r.Tuning.Window, tomlfile.Positive(tomlfile.Size))
	r.Study = readStudy(root)
	root.Close()
	r.Seed, r.flowsInDoubt, r.faultsInDoubt = random.Seed(seed), !root.Sound("flow") || len(r.flows) == 0, !root.Sound("fault")
	return r
}

func (r *reader) read(match *topologies.Matcher) *Scenario {
	r.match, r.Topology = match, match.Topology
	r.readAdmins()
	r.readFlows()
	r.readConsumers()
	r.measureTopics()
	r.readFaults()
	r.readExpects()
	if !r.SettleGiven {
		r.Settle = r.DefaultSettle()
	}
	// A copy, so that the files' tables can be freed.
	scenario := r.Scenario
	return &scenario
}

// poisson reads the key arrivals.
func poisson(v *tomlfile.Value) (bool, error) {
	place, err := tomlfile.Word[uint8]([]string{"fixed", "poisson"})(v)
	return place == 1, err
}
