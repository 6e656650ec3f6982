package result

// Admin fails if an admin message has not the outcome, or the answer, that is expected of it.
const Admin Check = "admin"

// Outcome is what came of an admin message, as far as its sender learnt.
type Outcome string

// The outcomes.
const (
	Done Outcome = "done"
	// Failed was answered with a problem, and changed nothing.
	Failed Outcome = "failed"
	// NotSent was never accepted for sending.
	NotSent Outcome = "refused"
	// Unanswered may have been applied.
	Unanswered Outcome = "unanswered"
	// Repeated was answered more than once. No expectation allows that.
	Repeated Outcome = "repeated"
	// Astray came to another queue manager than its target. Only AnyOutcome allows that.
	Astray Outcome = "misdelivered"
	// AnyOutcome is only for expectations.
	AnyOutcome Outcome = "any"
)

// OutcomeWords are those that can be expected.
var OutcomeWords = []string{string(Done), string(Failed), string(NotSent), string(Unanswered), string(AnyOutcome)}

// Deed is a line of a run's audit trail: one admin message to one queue manager.
type Deed struct {
	Name    string  `json:"name"`
	From    string  `json:"from"`
	QMgr    string  `json:"qmgr"`
	Command string  `json:"command"`
	Outcome Outcome `json:"outcome"`
	// Problem is the reply's, or else the reason for which the message was refused or is held up.
	Problem string       `json:"problem"`
	Sent    Milliseconds `json:"sent_ms"`
	// Taken is by the target's wall clock. With no reply, it comes from the target's own audit trail.
	Taken    *Milliseconds     `json:"taken_ms"`
	Answered *Milliseconds     `json:"answered_ms"`
	Purged   int64             `json:"purged"`
	Answer   map[string]string `json:"answer"`

	// Table is the place of its [[admin]] table, At that table's file and line, and Object the name of what it acts on.
	Table  int    `json:"-"`
	At     string `json:"-"`
	Object string `json:"-"`
}
