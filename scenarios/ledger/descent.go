package ledger

import (
	"encoding/binary"
	"time"

	"github.com/mqesim/mqesim/scenarios/result"
)

// What a consumer puts is a message like any other, which descends from the one that it got. It is
// owed once that get is final, and must not turn up if the get is rolled back.

// link is what only some flows need to have kept for a message.
type link struct {
	// parent is 1 more than the serial of the message that it descends from, or 0.
	parent Serial
	// audience is a publication's place among the ledger's, from 1.
	audience int32
	reports  [reportKinds]uint8
	// claimed says that the application which waits for it has had its reply or, if it is a subscription's copy, itself.
	claimed bool
}

// Report is a kind of report.
type Report uint8

// The kinds of report.
const (
	ArrivalReport Report = iota
	DeliveryReport
	ExceptionReport
	reportKinds
)

// Asker tells apart the applications that wait for replies and reports.
type Asker uint64

func (l *Ledger) link(serial Serial) *link {
	c := l.chunks[serial/chunkSize]
	if c.links == nil {
		c.links = new([chunkSize]link)
	}
	return &c.links[serial%chunkSize]
}

func (l *Ledger) streamOf(serial Serial) *Stream { return l.record(serial).trail.stream }

// Derive enters a message that is put because another was got. Its times count from when the first
// of its line fell due. One that has just been withdrawn is used again, so a poison message costs no memory.
func (l *Ledger) Derive(stream *Stream, parent Serial) (Serial, error) {
	if last := stream.derived - 1; last >= 0 && l.record(last).answer == Withdrawn && l.link(last).parent == parent+1 {
		return last, nil
	}
	serial, err := l.Issue(stream, l.record(parent).due)
	if err == nil {
		l.link(serial).parent, stream.derived = parent+1, serial+1
		l.tellDerived(serial, parent)
	}
	return serial, err
}

// Circles reports whether a message was forwarded from a queue before, so that it would be for ever.
func (l *Ledger) Circles(serial Serial, queue *Queue) bool {
	for s := l.streamOf(serial); s.From != nil && !s.Replies; s = l.streamOf(serial) {
		if s.From == queue {
			return true
		}
		serial = l.link(serial).parent - 1
	}
	return false
}

// Taken notes that an application has been handed a message in a unit of work.
func (l *Ledger) Taken(s Sighting, queue *Queue) { l.tell(WasTaken, s.serial, queue, 0) }

// RolledBack notes that such a get was undone.
func (l *Ledger) RolledBack(s Sighting, queue *Queue, reason Reason) {
	if l.tell(WasRolledBack, s.serial, queue, reason); s.serial >= 0 {
		r := l.record(s.serial)
		r.seen, r.reason = r.seen|rolledBack, reason
	}
}

// Unsettled notes that an application does not know whether its get was committed.
func (l *Ledger) Unsettled(s Sighting, queue *Queue) { l.tell(WasUnsettled, s.serial, queue, 0) }

// Resurfaced reports whether a message has been got for good, or found where it could be.
func (l *Ledger) Resurfaced(s Sighting) bool {
	return s.serial >= 0 && l.record(s.serial).seen&(onLocal|onDeadLetter) != 0
}

// Left is Found for a message that a consumer should have dealt with. Lying there is no delivery.
// The reason is for one that was never rolled back.
func (l *Ledger) Left(s Sighting, queue *Queue, reason Reason, now time.Duration) {
	if s.serial >= 0 && l.record(s.serial).seen&rolledBack != 0 {
		reason = l.record(s.serial).reason
	}
	if l.Found(s, queue, true, reason, now); s.serial >= 0 {
		l.addCopy(l.record(s.serial), s.serial)
	}
}

// Astray notes that an application was handed a message that it had not asked for.
func (l *Ledger) Astray(s Sighting) {
	if s.serial >= 0 {
		l.record(s.serial).seen |= misdelivered
	}
}

// Owe has a message count as lost unless it turns up, though no put of it was accepted.
func (l *Ledger) Owe(serial Serial) { l.record(serial).seen |= owed }

// AnsweredAgain is Answered for a put that may be a repeat. Nothing takes back that the message was accepted.
func (l *Ledger) AnsweredAgain(serial Serial, answer Answer, reason Reason) {
	if l.record(serial).answer != Accepted {
		l.Answered(serial, answer, reason)
	}
}

// Together notes messages whose commit is in doubt. If one of them turns up, all are owed.
func (l *Ledger) Together(serials []Serial) { l.units = append(l.units, serials) }

func (l *Ledger) closeUnits() {
	for _, unit := range l.units {
		var happened bool
		for _, serial := range unit {
			happened = happened || l.turnedUp(serial)
		}
		for _, serial := range unit {
			if happened {
				l.Owe(serial)
			}
		}
	}
}

func (l *Ledger) turnedUp(serial Serial) bool {
	for last := serial + l.copiesOf(serial); serial <= last; serial++ {
		if l.record(serial).seen&(delivered|deadLettered|stuck|expired) != 0 {
			return true
		}
	}
	return false
}

// Replied notes that an application has got, for good, a message with its correlation id.
func (l *Ledger) Replied(reply Sighting, asker Asker, now time.Duration) {
	if reply.serial < 0 {
		return
	}
	request, answers := reply.serial, false
	for ; l.link(request).parent != 0; request = l.link(request).parent - 1 {
		answers = answers || l.streamOf(request).Replies
	}
	if stream := l.streamOf(request); stream.Asker != asker {
		l.Astray(reply)
	} else if link := l.link(request); answers && !link.claimed {
		link.claimed = true
		stream.flow.roundTrips.add(now - l.record(request).due)
		l.tell(WasRepliedTo, request, nil, 0)
	}
}

// AppendID appends the message id by which reports will name a message.
func AppendID(b []byte, serial Serial) []byte {
	return binary.LittleEndian.AppendUint32(b, uint32(serial))
}

// Reported notes that an application has got a report for good.
func (l *Ledger) Reported(kind Report, id []byte, asker Asker) {
	serial := l.serialOf(append(make([]byte, MinBody/2, MinBody), id...))
	if serial < 0 || l.streamOf(serial).Asker != asker {
		l.strays++
		return
	}
	count := &l.link(serial).reports[kind]
	*count = max(*count, *count+1)
	l.tell(WasReported, serial, nil, 0)
}

// enterEchoes judges what should have come back for a message.
func (l *Ledger) enterEchoes(a *Account, serial Serial, end *step, copies int64) {
	r, link, flow := l.record(serial), l.link(serial), end.stream.flow
	if flow.Requests && !link.claimed && (r.answer == Accepted || r.answer == InDoubt && l.turnedUp(serial)) {
		a.note(result.Unreplied, 1, r, end)
	}
	due := [reportKinds]bool{r.seen&(onLocal|rolledBack) != 0, r.seen&(onLocal|got) == onLocal|got, r.seen&onDeadLetter != 0}
	var missing, extra int64
	for kind, count := range link.reports {
		var allowed int64
		// One that came to its queue, and then expired or was lost, has had its arrival reported.
		if flow.Reports[kind] && (due[kind] || Report(kind) == ArrivalReport && r.seen&landed != 0) {
			allowed = max(copies, 1)
		}
		if int64(count) > allowed {
			extra = 1
		} else if flow.Reports[kind] && due[kind] && count == 0 {
			missing = 1
		}
	}
	a.note(result.Unreported, missing, r, end)
	a.note(result.Misreported, extra, r, end)
}
