package ledger_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
)

// counts is every count that is not 0, other than sent and accepted.
type counts map[result.Check]int64

func countsAre(play func(*books), expected counts) {
	b := newBooks()
	play(b)
	account, found := b.close(), counts{}
	for _, check := range result.CountChecks {
		if count := *account.Of(check); count != 0 && check != result.Sent && check != result.Accepted {
			found[check] = count
		}
	}
	Expect(found).To(Equal(expected))
	Expect(account.Accepted + account.Refused + account.InDoubt).To(Equal(account.Sent))
}

var _ = DescribeTable("a message's fate", countsAre,
	Entry("is delivered if it is got", func(b *books) { b.accepted().stored(target, 1).got(target) }, counts{"delivered": 1}),
	Entry("is delivered if it lies on a local queue", func(b *books) { b.accepted().found(target) }, counts{"delivered": 1}),
	Entry("is delivered if it is got from a dead-letter queue", func(b *books) { b.accepted().got(letters) }, counts{"delivered": 1}),
	Entry("is dead_lettered if it lies there", func(b *books) { b.accepted().found(letters) }, counts{"dead_lettered": 1}),
	Entry("is stuck on the way", func(b *books) { b.accepted().found(outbox) }, counts{"stuck": 1}),
	Entry("is stuck if it is locked", func(b *books) { b.accepted().locked(target) }, counts{"stuck": 1}),
	Entry("is delivered though the sender still has it", func(b *books) { b.accepted().found(outbox).found(target) }, counts{"delivered": 1}),
	Entry("is delivered though its get is not yet confirmed", func(b *books) { b.accepted().got(target).locked(target) }, counts{"delivered": 1}),
	Entry("is lost if it is nowhere", func(b *books) { b.accepted() }, counts{"lost": 1}),
	Entry("is none if it is in doubt and nowhere", func(b *books) { b.put() }, counts{"in_doubt": 1}),
	Entry("is delivered if it is in doubt and arrives", func(b *books) { b.put().got(target) }, counts{"in_doubt": 1, "delivered": 1}),
)

var _ = DescribeTable("duplicated counts", countsAre,
	Entry("a second get", func(b *books) { b.accepted().got(target).got(target) }, counts{"delivered": 1, "duplicated": 1}),
	Entry("a copy that is left after a get", func(b *books) { b.accepted().got(target).found(target) }, counts{"delivered": 1, "duplicated": 1}),
	Entry("a dead letter that was also delivered", func(b *books) { b.accepted().found(letters).found(target) }, counts{"delivered": 1, "duplicated": 1}),
	Entry("a second copy of one in doubt", func(b *books) { b.put().got(target).got(target) }, counts{"in_doubt": 1, "delivered": 1, "duplicated": 1}),
	Entry("a refused message that is got, and nothing else does", func(b *books) { b.refused().changed(20).got(wrong) }, counts{"refused": 1, "duplicated": 1}),
	Entry("a refused message that lies on the way", func(b *books) { b.refused().found(outbox) }, counts{"refused": 1, "duplicated": 1}),
	Entry("each of very many copies", func(b *books) {
		m := b.accepted()
		for range 1000 {
			m.got(target)
		}
	}, counts{"delivered": 1, "duplicated": 999}),
)

var _ = DescribeTable("a retried message", countsAre,
	Entry("counts once, by its last answer", func(b *books) {
		b.Answered(b.refused().putAgain().got(target).serial, ledger.Accepted, 0)
	}, counts{"delivered": 1}),
	Entry("is refused if its last put came to nothing", func(b *books) { b.refused().putAgain() }, counts{"refused": 1}),
	Entry("is in doubt, and no duplicate, if its unanswered put arrived", func(b *books) {
		b.refused().putAgain().found(target)
	}, counts{"in_doubt": 1, "delivered": 1}),
)

var _ = DescribeTable("reordered counts", countsAre,
	Entry("each that a later one overtook", func(b *books) {
		first, second, third := b.accepted(), b.accepted(), b.accepted()
		for _, m := range []message{third, first, second} {
			m.stored(target, 1).got(target)
		}
	}, counts{"delivered": 3, "reordered": 2}),
	Entry("none that was overtaken only on the way, or by another worker", func(b *books) {
		first, second := b.accepted(), b.accepted().stored(outbox, 0)
		first.stored(outbox, 0).stored(target, 1)
		second.stored(target, 1).got(target)
		first.got(target)
	}, counts{"delivered": 2}),
	Entry("only among those that their first queue gave one priority", func(b *books) {
		var all []message
		for _, priority := range []ledger.Priority{5, 5, 9, 9, 5} {
			m := b.accepted()
			m.priority = priority
			all = append(all, m.stored(outbox, 0))
		}
		for _, place := range []int{2, 1, 3, 0, 4} {
			all[place].priority = ledger.Priority(place)
			all[place].stored(target, 1).got(target)
		}
	}, counts{"delivered": 5, "reordered": 1}),
	Entry("no second copy", func(b *books) {
		first := b.accepted().stored(target, 1).got(target)
		b.accepted().stored(target, 1).got(target)
		first.stored(target, 1).got(target)
	}, counts{"delivered": 2, "duplicated": 1}),
)

var _ = DescribeTable("corrupted counts", countsAre,
	Entry("a changed body", func(b *books) { b.accepted().changed(63).got(target) }, counts{"delivered": 1, "corrupted": 1}),
	Entry("a changed checksum", func(b *books) { b.accepted().changed(0).found(target) }, counts{"delivered": 1, "corrupted": 1}),
	Entry("a body that names no message", func(b *books) { b.accepted().changed(5).got(target) }, counts{"lost": 1, "corrupted": 1}),
	Entry("a body that was cut short", func(b *books) {
		m := b.accepted()
		m.body = m.body[:40]
		m.got(target)
	}, counts{"delivered": 1, "corrupted": 1}),
	Entry("an empty body", func(b *books) { message{books: b}.got(target) }, counts{"corrupted": 1}),
)

var _ = DescribeTable("misdelivered counts", countsAre,
	Entry("one that is got from the wrong queue", func(b *books) { b.accepted().got(wrong) }, counts{"delivered": 1, "misdelivered": 1}),
	Entry("one that expired on the wrong queue", func(b *books) {
		b.accepted().stored(wrong, 1).after(time.Minute).expired(wrong)
	}, counts{"expired": 1, "misdelivered": 1}),
)

var _ = DescribeTable("a message that is said to have expired", countsAre,
	Entry("is lost if it has no expiry", func(b *books) { b.accepted().stored(outbox, 0).after(time.Hour).expired(outbox) }, counts{"lost": 1}),
	Entry("is lost just before its time on the queue", func(b *books) {
		b.accepted().after(time.Hour).stored(relayed, 1).after(time.Minute - 1).expired(relayed)
	}, counts{"lost": 1}),
	Entry("has expired at that time", func(b *books) { b.accepted().stored(relayed, 1).after(time.Minute).expired(relayed) }, counts{"expired": 1}),
	Entry("is lost before its own time, which overrides the queue's", func(b *books) {
		b.flow.Expiry = time.Hour
		b.accepted().stored(relayed, 1).after(time.Hour - 1).expired(relayed)
	}, counts{"lost": 1}),
	Entry("is lost if the queue is one that it never came to", func(b *books) {
		b.accepted().stored(outbox, 0).after(time.Hour).expired(relayed)
	}, counts{"lost": 1}),
	Entry("ages from the retry of a refused put", func(b *books) {
		b.flow.Expiry = time.Minute
		m := b.refused().after(time.Second).putAgain().stored(outbox, 0)
		b.Answered(m.serial, ledger.Accepted, 0)
		m.after(time.Minute - 1).expired(outbox)
	}, counts{"lost": 1}),
	Entry("has expired where it stayed when a power loss undid its next step", func(b *books) {
		b.accepted().stored(relayed, 1).after(time.Second).stored(target, 2).after(59 * time.Second).expired(relayed)
	}, counts{"expired": 1}),
)

var _ = DescribeTable("the engine's word excuses nothing", countsAre,
	Entry("if it claims a delivery", func(b *books) { b.accepted().stored(target, 1) }, counts{"lost": 1}),
	Entry("if it claims a dead letter", func(b *books) { b.accepted().stored(letters, 1) }, counts{"lost": 1}),
	Entry("if it claims that a message is held up", func(b *books) { b.HeldUp(b.accepted().stored(outbox, 0).body, full) }, counts{"lost": 1}),
	Entry("if it names the right queue for the wrong one", func(b *books) { b.accepted().stored(target, 1).got(wrong) }, counts{"delivered": 1, "misdelivered": 1}),
	Entry("if it shows a sound body for a changed one", func(b *books) {
		b.accepted().stored(target, 1).changed(9).got(target)
	}, counts{"delivered": 1, "corrupted": 1}),
	Entry("if it keeps quiet about the order", func(b *books) {
		first := b.accepted()
		b.accepted().got(target)
		first.got(target)
	}, counts{"delivered": 2, "reordered": 1}),
)
