package ledger

import (
	"encoding/binary"
	"time"

	"github.com/mqesim/mqesim/scenarios/result"
)

// An echo is what comes back for a message: its reply, or a report.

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
	serial := l.SerialOf(append(make([]byte, MinBody/2, MinBody), id...))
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
