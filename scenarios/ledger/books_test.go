package ledger_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/ledger"
)

func TestLedger(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "ledger")
}

const full, tooLarge ledger.Reason = 1, 2

var (
	outbox  = &ledger.Queue{Name: "Out", Owner: "A", Kind: ledger.Transit}
	relayed = &ledger.Queue{Name: "Out", Owner: "Hub", Kind: ledger.Transit, Expiry: time.Minute}
	target  = &ledger.Queue{Name: "Q", Owner: "B"}
	wrong   = &ledger.Queue{Name: "Other", Owner: "B", Expiry: time.Minute}
	letters = &ledger.Queue{Name: "DeadLetterQ", Owner: "Hub", Kind: ledger.DeadLetter}
)

// books is a ledger with one flow, from A to target. A test plays the engine and the applications.
type books struct {
	ledger.Ledger
	flow   ledger.Flow
	stream *ledger.Stream
	now    time.Duration
}

func newBooks() *books {
	b := &books{flow: ledger.Flow{Name: "orders"}}
	b.stream = &ledger.Stream{
		Source: &ledger.Source{Flow: &b.flow, QMgr: "A"}, LeadsTo: func(q *ledger.Queue) bool { return q == target },
	}
	return b
}

type message struct {
	*books
	serial   ledger.Serial
	body     []byte
	priority ledger.Priority
}

// put begins a put, which is yet to be answered.
func (b *books) put() message {
	serial, err := b.Issue(b.stream, b.now)
	Expect(err).NotTo(HaveOccurred())
	return message{books: b, serial: serial}.putAgain()
}

func (b *books) accepted() message {
	m := b.put()
	b.Answered(m.serial, ledger.Accepted, 0)
	return m
}

func (b *books) refused() message {
	m := b.put()
	b.Answered(m.serial, ledger.Refused, full)
	return m
}

func (b *books) close() *ledger.Account {
	return b.Close([]*ledger.Flow{&b.flow}, []string{"", "full", "too_large"})[0]
}

func (m message) putAgain() message {
	m.body = slices.Clone(m.Put(&m.flow, m.serial, 64, m.now))
	return m
}

func (m message) after(wait time.Duration) message {
	m.now += wait
	return m
}

func (m message) changed(place int) message {
	m.body = slices.Clone(m.body)
	m.body[place] ^= 0x40
	return m
}

func (m message) stored(queue *ledger.Queue, hops int64, relays ...string) message {
	m.Stored(m.body, m.priority, queue, hops, relays, 0, m.now)
	return m
}

func (m message) expired(queue *ledger.Queue) { m.Expired(m.body, queue, m.now) }

func (m message) got(queue *ledger.Queue) message {
	m.Got(m.Examine(m.body), queue, m.now)
	return m
}

func (m message) found(queue *ledger.Queue) message {
	m.Found(m.Examine(m.body), queue, false, 0, m.now)
	return m
}

func (m message) locked(queue *ledger.Queue) { m.Found(m.Examine(m.body), queue, true, 0, m.now) }
