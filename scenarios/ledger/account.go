package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Account is what became of one flow's messages.
type Account struct {
	result.Flow
	// Troubles groups the messages behind each count that is not a success, in order of their first.
	Troubles map[result.Check][]*Trouble

	reasonWords []string
	latencies   times
	troubles    map[troubleKey]*Trouble
}

// Trouble is some messages that had the same count, last queue and reason.
type Trouble struct {
	// Queue is the last that they are known to have been on, or nil.
	Queue *Queue
	// Reason is set only for messages that were refused, stuck or dead-lettered.
	Reason Reason
	// Held is the last reason that the engine gave for the first of them, whatever became of it.
	Held  Reason
	Count int64
	// Source is the queue manager that put the first of them. Due is when, and Stored is when it came to Queue.
	Source      string
	Due, Stored time.Duration
	// Path is the queue managers that the first of them passed.
	Path []string
}

type troubleKey struct {
	check  result.Check
	queue  *Queue
	reason Reason
}

const examplesShown = 5

// Close works out every message's fate. reasonWords names the reasons.
func (l *Ledger) Close(flows []*Flow, reasonWords []string) []*Account {
	for _, c := range l.behind {
		if r := l.record(c.serial); r.copies == 0 && r.seen&foundInFront == 0 {
			l.correctTrail(r, c.queue, c.foundAt)
		}
	}
	accounts, byFlow := make([]*Account, len(flows)), map[*Flow]*Account{}
	for i, flow := range flows {
		accounts[i] = &Account{
			Flow:     result.Flow{Name: flow.Name, Routes: []result.Path{}, Reasons: result.Reasons{}, Examples: map[result.Check][]string{}},
			Troubles: map[result.Check][]*Trouble{}, troubles: map[troubleKey]*Trouble{}, reasonWords: reasonWords,
		}
		byFlow[flow] = accounts[i]
	}
	byStep := make([]*Account, len(l.steps))
	for id, s := range l.steps {
		byStep[id] = byFlow[s.stream.Source.Flow]
	}
	l.closeUnits()
	lastRetained, opened := l.lastRetained(), len(l.open)
	for serial := Serial(0); serial < l.count; serial += 1 + l.copiesOf(serial) {
		if len(l.open) > opened { // only then, since those that cannot be packed would be looked at for each message
			l.tidy()
			opened = len(l.open)
		}
		a := byStep[l.record(serial).trail.id]
		if enter := func() { l.judge(a, serial, lastRetained) }; l.Listener == nil {
			enter()
		} else {
			l.tellFate(serial, a, enter)
		}
	}
	l.addRoutes(byStep)
	for i, a := range accounts {
		a.Unsent, a.Latency, a.Handled = flows[i].unsent, a.latencies.summary(), flows[i].handled.summary()
		a.RoundTrip = flows[i].roundTrips.summary()
	}
	if len(accounts) > 0 {
		accounts[0].Corrupted += l.strays // nobody can say whose they were, but they must fail the run
	}
	return accounts
}

func (l *Ledger) judge(a *Account, serial Serial, lastRetained map[string]Serial) {
	if l.audienceOf(serial) != nil {
		l.enterPublication(a, serial, lastRetained)
		return
	}
	r, copies := l.record(serial), l.copies(serial)
	end := r.trail
	if !a.enterAnswer(r, end) {
		a.enterUnwanted(r, end, copies)
		return
	}
	if a.enterOutcome(r, end, copies); end.stream.Asker != 0 {
		l.enterEchoes(a, serial, end, copies)
	}
}

// enterAnswer reports whether the message may have entered the network.
func (a *Account) enterAnswer(r *record, end *step) bool {
	end.stream.Source.issued++
	if r.answer != Withdrawn {
		a.Sent++
	}
	if r.reason != 0 {
		a.Reasons[a.reasonWords[r.reason]]++
	}
	if r.answer == retried && r.seen == 0 {
		r.answer = Refused // its last answer stands, since nothing came of the put that was under way
	}
	switch r.answer {
	case Refused:
		a.note(result.Refused, 1, r, end)
		return false
	case Withdrawn:
		return false
	case Accepted:
		a.Accepted++
	default:
		a.note(result.InDoubt, 1, r, end)
	}
	return true
}

// enterUnwanted is for a message of which no copy may turn up.
func (a *Account) enterUnwanted(r *record, end *step, copies int64) {
	if r.seen&stuck != 0 {
		copies = max(copies, 1)
	}
	a.note(result.Duplicated, copies, r, end)
}

func (a *Account) enterOutcome(r *record, end *step, copies int64) {
	a.enterFate(r, end)
	if copies > 1 {
		a.note(result.Duplicated, copies-1, r, end)
	}
	if r.seen&(reordered|corrupted|misdelivered) != 0 {
		a.note(result.Reordered, int64(r.seen&reordered/reordered), r, end)
		a.note(result.Corrupted, int64(r.seen&corrupted/corrupted), r, end)
		a.note(result.Misdelivered, int64(r.seen&misdelivered/misdelivered), r, end)
	}
}

func (a *Account) enterFate(r *record, end *step) {
	switch {
	case r.seen&delivered != 0:
		a.Delivered++
		end.delivered++
		a.latencies.add(r.stored - r.due)
	case r.seen&deadLettered != 0:
		a.note(result.DeadLettered, 1, r, end)
	case r.seen&stuck != 0:
		a.note(result.Stuck, 1, r, end)
	case r.seen&expired != 0:
		a.note(result.Expired, 1, r, end)
	case r.answer == Accepted || r.seen&owed != 0:
		a.note(result.Lost, 1, r, end)
	}
}

func (a *Account) note(check result.Check, count int64, r *record, end *step) {
	if count == 0 {
		return
	}
	*a.Of(check) += count
	source := end.stream.Source
	if len(a.Examples[check]) < examplesShown {
		a.Examples[check] = append(a.Examples[check], a.Name+":"+source.QMgr+":"+strconv.FormatInt(source.issued, 10))
	}
	key := troubleKey{check, end.queue, 0}
	if r.answer == Refused || check == result.Stuck || check == result.DeadLettered {
		key.reason = r.reason
	}
	t := a.troubles[key]
	if t == nil {
		t = &Trouble{Queue: end.queue, Reason: key.reason, Held: r.reason, Source: source.QMgr, Due: r.due, Stored: r.stored, Path: end.path()}
		a.troubles[key], a.Troubles[check] = t, append(a.Troubles[check], t)
	}
	t.Count += count
}

// addRoutes lists the ways that delivered messages took, by source.
func (l *Ledger) addRoutes(byStep []*Account) {
	ends := slices.DeleteFunc(slices.Clone(l.steps), func(s *step) bool { return s.delivered == 0 })
	slices.SortFunc(ends, func(a, b *step) int {
		return cmp.Or(cmp.Compare(a.stream.Source.Place, b.stream.Source.Place), cmp.Compare(a.stream.root.id, b.stream.root.id), cmp.Compare(a.id, b.id))
	})
	type routeKey struct {
		account *Account
		queue   *Queue
		path    string
	}
	places := make(map[routeKey]int, len(ends))
	for _, end := range ends {
		a, path := byStep[end.id], end.path()
		key := routeKey{a, end.queue, strings.Join(path, " ")}
		place, known := places[key]
		if !known {
			place, places[key] = len(a.Routes), len(a.Routes)
			a.Routes = collections.Append(a.Routes, result.Path{Path: path, Queue: end.queue.String()})
		}
		a.Routes[place].Count += end.delivered
	}
}
