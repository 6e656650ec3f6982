package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/trace"
	"github.com/mqesim/mqesim/sim/network"
)

// Step is an event in words, or else a stretch of repeats.
type Step struct {
	trace.Event
	Time, Word, Text string
	// Trouble marks what would not happen on a good day.
	Trouble bool
}

// wording is how a kind of event is told. In its text, {qmgr}, {to}, {queue}, {reason} and {parent} are filled in.
type wording struct {
	word, text string
	trouble    bool
}

var wordings = map[trace.Kind]wording{
	trace.Put:          {"put", "at {qmgr}", false},
	trace.Accepted:     {"accepted", "{qmgr} tells the application so", false},
	trace.Refused:      {"refused", "by {qmgr}: {reason}", true},
	trace.InDoubt:      {"in doubt", "the application at {qmgr} gets no answer", true},
	trace.Withdrawn:    {"withdrawn", "by the application at {qmgr}", true},
	trace.Got:          {"got", "from {queue} by an application", false},
	trace.Handled:      {"handled", "by the application at {qmgr}", false},
	trace.Taken:        {"taken", "from {queue} by an application, which has yet to commit", false},
	trace.RolledBack:   {"rolled back", "its get from {queue}: {reason}", true},
	trace.Unsettled:    {"in doubt", "the commit of its get from {queue} has no answer", true},
	trace.Derived:      {"made", "by the consumer of {parent} at {qmgr}", false},
	trace.Answered:     {"answered", "its application at {qmgr} has the reply", false},
	trace.Reported:     {"reported", "its application at {qmgr} has a report of it", false},
	trace.Stored:       {"stored", "on {queue}", false},
	trace.Held:         {"held up", "at {qmgr}: {reason}", true},
	trace.Expired:      {"expired", "on {queue}", true},
	trace.Recovered:    {"recovered", "{qmgr} has restarted, and it is still on {queue}", false},
	trace.Vanished:     {"vanished", "{qmgr} has restarted without it", true},
	trace.Found:        {"found", "on {queue} at the end of the run", false},
	trace.Sent:         {"sent", "{qmgr} > {to}", false},
	trace.Dropped:      {"dropped", "{qmgr} > {to}: {reason}", true},
	trace.Resent:       {"sent again", "{qmgr} > {to}", true},
	trace.Blocked:      {"blocked", "it has reached {to}, but waits for an earlier packet", true},
	trace.Arrived:      {"arrived", "at {to}", false},
	trace.CutOff:       {"cut off", "{qmgr} > {to}: the channel ends before it is acknowledged", true},
	trace.Acknowledged: {"acknowledged", "by {qmgr} to {to}", false},
	trace.FaultBegan:   {"fault", "", true},
	trace.FaultEnded:   {"fault ends", "", true},
}

var causes = map[network.Cause]string{
	network.Lost: "a packet is lost", network.Cut: "the link is cut", network.Overflow: "the link's buffer is full",
	network.Damaged: "a packet is damaged", network.Unheard: "the far end has gone",
}

// Steps tells the events, from when the put fell due.
func (s Story) Steps() []Step {
	var steps []Step
	type hop struct {
		message  trace.Name
		from, to defs.Name
	}
	sent, due := map[hop]bool{}, false
	for _, e := range s.Events {
		if !due && e.At >= s.Due {
			if due = true; e.At > s.Due || e.Kind != trace.Put && e.Fault == nil {
				steps = append(steps, s.dueStep())
			}
		}
		step := stepOf(e)
		if hop := (hop{e.Message, e.QMgr, e.To}); e.Kind == trace.Sent {
			if sent[hop] {
				step.Word, step.Text, step.Trouble = "sent again", step.Text+", in a new session", true
			}
			sent[hop] = true
		}
		if last := len(steps) - 1; e.Kind == trace.Got && last >= 0 && steps[last].Kind == trace.Handled && steps[last].At == e.At {
			steps, step.Text = steps[:last], step.Text+", which has handled it"
		}
		if e.Message != "" && e.Message != s.Message {
			step.Text = string(e.Message) + ": " + step.Text
		}
		steps = append(steps, step)
	}
	if !due {
		steps = append(steps, s.dueStep())
	}
	return foldRepeats(steps)
}

func (s Story) dueStep() Step {
	source := defs.Name(strings.Split(string(s.Message), ":")[1])
	return Step{Event: trace.Event{At: s.Due, QMgr: source}, Time: clockTime(time.Duration(s.Due)), Word: "due", Text: "to be put at " + string(source)}
}

func stepOf(e trace.Event) Step {
	w, reason := wordings[e.Kind], e.Reason
	if e.Kind == trace.Dropped {
		reason = causes[network.Cause(reason)]
	}
	queue := defs.Address{Queue: e.Queue, QMgr: e.QMgr}.String()
	text := strings.NewReplacer("{qmgr}", string(e.QMgr), "{to}", string(e.To), "{queue}", queue, "{reason}", reason, "{parent}", string(e.Parent)).Replace(w.text)
	switch {
	case e.Fault != nil && e.To != "":
		text = fmt.Sprintf("%s, between %s and %s", e.Fault.Title(), e.QMgr, e.To)
	case e.Fault != nil:
		text = fmt.Sprintf("%s, on %s", e.Fault.Title(), e.QMgr)
	case reason != "" && !strings.Contains(w.text, "{reason}"):
		text += ": " + reason
	case e.Depth > 1:
		text += ", with " + units.Counted(e.Depth-1, "other")
	}
	return Step{e, clockTime(e.Time()), w.word, text, w.trouble}
}

// clockTime is exact to the millisecond: "0:02:10.250".
func clockTime(d time.Duration) string {
	ms := d.Round(time.Millisecond).Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, ms%1000)
}

// Of a long stretch of tries, only the first and the last few are told.
const firstTries, lastTries = 4, 2

var tries = []trace.Kind{
	trace.Put, trace.Refused, trace.Held, trace.Sent, trace.Dropped, trace.Resent, trace.Blocked, trace.Arrived, trace.CutOff,
	trace.Taken, trace.RolledBack, trace.Derived, trace.Withdrawn, trace.Recovered,
}

func foldRepeats(steps []Step) (folded []Step) {
	for len(steps) > 0 {
		length, troubles := 0, 0
		for ; length < len(steps) && slices.Contains(tries, steps[length].Kind); length++ {
			if steps[length].Trouble || steps[length].Kind == trace.Recovered {
				troubles++
			}
		}
		if troubles <= firstTries+lastTries+1 {
			length = max(length, 1)
			folded = append(folded, steps[:length]...)
		} else {
			folded = append(folded, slices.Concat(steps[:firstTries], []Step{summary(steps[firstTries : length-lastTries])}, steps[length-lastTries:length])...)
		}
		steps = steps[length:]
	}
	return folded
}

func summary(steps []Step) Step {
	var words []string
	counts := map[string]int64{}
	for _, step := range steps {
		if counts[step.Word]++; counts[step.Word] == 1 {
			words = append(words, step.Word)
		}
	}
	for i, word := range words {
		words[i] = word + " " + cmp.Or(only(counts[word] == 1, "once"), units.Counted(counts[word], "time"))
	}
	return Step{Word: "...", Text: list(words), Trouble: true}
}
