package ledger_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
)

func (m message) reported(kinds ...ledger.Report) {
	for _, kind := range kinds {
		m.Reported(kind, ledger.AppendID(nil, m.serial), 1)
	}
}

// subscribers is books whose flow publishes to one subscription, which reached it after a second.
type subscribers struct {
	*books
	subscription ledger.Subscription
	audience     ledger.Audience
}

func newSubscribers() *subscribers {
	s := &subscribers{books: newBooks()}
	s.flow.Confirm, s.subscription.Since = true, func(*ledger.Source) (time.Duration, bool) { return time.Second, true }
	s.audience.Add(&ledger.Stream{Source: s.stream.Source, LeadsTo: s.stream.LeadsTo, Subscription: &s.subscription})
	return s
}

func (s *subscribers) publish(audience *ledger.Audience) message {
	s.now += time.Second
	serial, err := s.Publish(s.stream, audience, s.now)
	Expect(err).NotTo(HaveOccurred())
	m := message{books: s.books, serial: serial}.putAgain()
	s.Answered(serial, ledger.Accepted, 0)
	return m
}

func (s *subscribers) hand(m message) {
	s.Got(s.CopyFor(s.Examine(m.body), &s.subscription), target, s.now)
}

var _ = Describe("The ledger, against an engine that errs,", func() {
	It("counts the rest of a unit as lost if only a part of it turns up", func() {
		b := newBooks()
		whole, part := []message{b.put(), b.put()}, []message{b.put().found(target), b.put()}
		b.Together([]ledger.Serial{whole[0].serial, whole[1].serial})
		b.Together([]ledger.Serial{part[0].serial, part[1].serial})
		Expect(b.close().Counts).To(Equal(result.Counts{Sent: 4, InDoubt: 4, Delivered: 1, Lost: 1}))
	})

	It("counts a copy that is left for a consumer after another was got", func() {
		b := newBooks()
		m := b.accepted().got(target)
		b.Left(b.Examine(m.body), target, full, b.now)
		Expect(b.close().Counts).To(Equal(result.Counts{Sent: 1, Accepted: 1, Delivered: 1, Duplicated: 1}))
	})

	It("wants one report of each thing that happened, and none of any other", func() {
		b := newBooks()
		b.stream.Asker, b.flow.Reports = 1, [3]bool{true, true, true}
		b.accepted().got(target).reported(ledger.ArrivalReport, ledger.DeliveryReport)
		b.accepted().found(letters).reported(ledger.ExceptionReport)
		b.accepted().got(target).reported(ledger.ArrivalReport)
		b.accepted().found(target).reported(ledger.ArrivalReport, ledger.DeliveryReport)
		b.accepted().found(target).reported(ledger.ArrivalReport, ledger.ArrivalReport)
		Expect(b.close().Examples).To(And(
			HaveKeyWithValue(result.Unreported, []string{"orders:A:3"}), HaveKeyWithValue(result.Misreported, []string{"orders:A:4", "orders:A:5"})))
	})

	It("takes no reply that another application got for an answer", func() {
		b := newBooks()
		b.stream.Asker, b.flow.Requests = 1, true
		replies := &ledger.Stream{Source: b.stream.Source, LeadsTo: b.stream.LeadsTo, From: target, Replies: true}
		for asker := range ledger.Asker(2) {
			serial, err := b.Derive(replies, b.accepted().got(target).serial)
			Expect(err).NotTo(HaveOccurred())
			b.Replied(b.Examine(message{books: b, serial: serial}.putAgain().got(target).body), asker+1, b.now)
		}
		Expect(b.close()).To(And(HaveField("Unanswered", BeEquivalentTo(1)), HaveField("Misdelivered", BeEquivalentTo(1))))
	})

	It("owes a subscription what is published after it arrived, once and in order, and nothing that it does not match", func() {
		s := newSubscribers()
		s.publish(&s.audience) // too early
		s.publish(&s.audience)
		late, twice := s.publish(&s.audience), s.publish(&s.audience)
		for _, m := range []message{twice, twice, late, s.publish(&ledger.Audience{})} {
			s.hand(m)
		}
		Expect(s.close().Counts).To(Equal(result.Counts{Sent: 5, Accepted: 5, Delivered: 2, Lost: 1, Duplicated: 1, Reordered: 1, Misdelivered: 1, Unheard: 2}))
	})

	It("owes a topic's last retained publication to a subscription that came later", func() {
		s := newSubscribers()
		s.audience.Topic = "a"
		s.publish(&s.audience)
		Expect(s.close().Lost).To(BeEquivalentTo(1))
	})
})
