// Package result holds what a run found, in the shape of its JSON.
//
// Lists and maps are never nil. A figure that does not exist is a nil pointer.
package result

import "time"

// Format is the version of the JSON.
const Format = 1

// Result is what the run command found.
type Result struct {
	Format int  `json:"format"`
	Passed bool `json:"passed"`
	// Failures are those of a scenario as a whole, over all its seeds.
	Failures []Failure `json:"failures"`
	Runs     []Run     `json:"runs"`
}

// Run is one scenario with one seed.
type Run struct {
	Scenario   string     `json:"scenario"`
	Seed       uint64     `json:"seed"`
	Passed     bool       `json:"passed"`
	Ended      Ending     `json:"ended"`
	Digest     string     `json:"digest"`
	SimSeconds float64    `json:"sim_seconds"`
	Events     int64      `json:"events"`
	Flows      []Flow     `json:"flows"`
	Queues     []Queue    `json:"queues"`
	QMgrs      []QMgr     `json:"qmgrs"`
	Links      []Link     `json:"links"`
	Faults     []Fault    `json:"faults"`
	Consumers  []Consumer `json:"consumers,omitempty"`
	Alerts     []Alert    `json:"alerts,omitempty"`
	Admin      []Deed     `json:"admin,omitempty"`
	Failures   []Failure  `json:"failures"`
	// Real says that the queue managers were real processes, so that no seed gives the same run again.
	Real bool `json:"real,omitempty"`

	// File is the scenario's path as the user gave it, which the JSON must not depend on.
	File string `json:"-"`
}

// Ending is how a run ended.
type Ending string

// The endings.
const (
	Drained Ending = "drained"
	Stalled Ending = "stalled"
)

// Flow is what became of one flow's messages.
type Flow struct {
	Name string `json:"name"`
	Counts
	Latency   *Times  `json:"latency_ms"`
	Handled   *Times  `json:"handled_ms"`
	RoundTrip *Times  `json:"round_trip_ms"`
	Routes    []Path  `json:"routes"`
	Reasons   Reasons `json:"reasons"`
	// Examples names the first few messages, as FLOW:SOURCE:N, of each count that is not a success.
	Examples map[Check][]string `json:"examples"`
}

// Reasons counts messages by the last reason for which each was refused or held up.
type Reasons map[string]int64

// Counts are the answers to a flow's puts, and its messages' fates.
type Counts struct {
	Sent         int64 `json:"sent"`
	Accepted     int64 `json:"accepted"`
	Refused      int64 `json:"refused"`
	InDoubt      int64 `json:"in_doubt"`
	Unsent       int64 `json:"unsent"`
	Delivered    int64 `json:"delivered"`
	DeadLettered int64 `json:"dead_lettered"`
	Stuck        int64 `json:"stuck"`
	Expired      int64 `json:"expired"`
	Lost         int64 `json:"lost"`
	Duplicated   int64 `json:"duplicated"`
	Reordered    int64 `json:"reordered"`
	Corrupted    int64 `json:"corrupted"`
	Misdelivered int64 `json:"misdelivered"`
	Unanswered   int64 `json:"unanswered"`
	Unreported   int64 `json:"unreported"`
	Misreported  int64 `json:"misreported"`
	Unheard      int64 `json:"unheard"`
}

// Of returns the count that check names, or nil if it names none.
func (c *Counts) Of(check Check) *int64 {
	for i, count := range c.all() {
		if CountChecks[i] == check {
			return count
		}
	}
	return nil
}

// all is in the order of CountChecks.
func (c *Counts) all() []*int64 {
	return []*int64{
		&c.Sent, &c.Accepted, &c.Refused, &c.InDoubt, &c.Unsent, &c.Delivered, &c.DeadLettered,
		&c.Stuck, &c.Expired, &c.Lost, &c.Duplicated, &c.Reordered, &c.Corrupted, &c.Misdelivered,
		&c.Unanswered, &c.Unreported, &c.Misreported, &c.Unheard,
	}
}

// Subtract takes other counts from these.
func (c *Counts) Subtract(other *Counts) {
	theirs := other.all()
	for i, count := range c.all() {
		*count -= *theirs[i]
	}
}

// Times sums up how long messages took.
type Times struct {
	Mean Milliseconds `json:"mean"`
	P50  Milliseconds `json:"p50"`
	P99  Milliseconds `json:"p99"`
	Max  Milliseconds `json:"max"`
}

// Milliseconds is a time.Duration that the JSON gives in milliseconds.
type Milliseconds time.Duration

// Path is one way that delivered messages took.
type Path struct {
	Path  []string `json:"path"`
	Queue string   `json:"queue"`
	Count int64    `json:"count"`
}

// Queue adds up the queues with one name and owner.
type Queue struct {
	Queue      string `json:"queue"`
	PeakDepth  int64  `json:"peak_depth"`
	FinalDepth int64  `json:"final_depth"`
	// DrainTime runs from the end of the last fault until the queue is first empty.
	DrainTime *Milliseconds `json:"drain_time_ms"`
}

// QMgr is what a queue manager used.
type QMgr struct {
	Name         string `json:"name"`
	PeakDisk     int64  `json:"peak_disk"`
	PeakChannels int64  `json:"peak_channels"`
}

// Link is the traffic between one pair.
type Link struct {
	Name    string    `json:"name"`
	Between [2]string `json:"between"`
	Bytes   int64     `json:"bytes"`
}

// Fault is what one [[fault]] table did.
type Fault struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Fired int64  `json:"fired"`
	Hits  int64  `json:"hits"`

	// At is the table's file and line.
	At string `json:"-"`
}

// Failure is a check that did not hold.
type Failure struct {
	Check Check `json:"check"`
	// Scenario is set on a failure of a scenario as a whole.
	Scenario string `json:"scenario,omitempty"`
	Flow     string `json:"flow,omitempty"`
	// Detail says what happened, in a sentence.
	Detail string `json:"detail"`
	// Notes say where, why and what to try, a sentence each. They name files as the user gave them,
	// so they are not in the JSON.
	Notes []string `json:"-"`
}
