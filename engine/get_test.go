package engine_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/sim/simtest"
)

func correlated(body, id string) message.Message {
	return message.Message{Body: []byte(body), CorrelationID: []byte(id)}
}

func byCorrelation(id string) *message.Filter { return &message.Filter{CorrelationID: []byte(id)} }

func urgent(body string, level int) message.Message {
	return message.Message{Body: []byte(body), Priority: defs.PriorityOf(level)}
}

var _ = Describe("A get", func() {
	It("hands over all that was put, once", func() {
		_, a := alone("")
		put := a.Send("Q", message.Message{
			Priority: defs.PriorityOf(6), Expires: a.Wall().Add(time.Hour), MessageID: []byte("m"), CorrelationID: []byte("c"),
			Fields: message.NewFields(map[string]message.Value{"size": message.Of(int32(3))}), Body: []byte("body"),
		}, 0).Done()
		Expect(put.Message.ID).NotTo(BeZero())
		Expect(a.Get("Q", engine.Selection{}).Done().Message).To(Equal(put.Message))
		Expect(a.Get("Q", engine.Selection{}).Wait().Status).To(Equal(engine.NotFound))
	})

	It("finds a queue by its alias, and none by an unknown name", func() {
		_, a := alone(`aliases = ["Other"]`)
		a.Put("Q@A", "one")
		Expect(a.Drain("Other")).To(HaveExactElements("one"))
		Expect(a.Engine().Open("Nothing")).To(BeNil())
	})

	It("takes the highest priority first, and then the oldest, with the queue's priority for those that have none", func() {
		_, a := alone("priority = 6")
		for _, m := range []message.Message{urgent("low", 0), urgent("five", 5), text("plain"), urgent("high", 9), urgent("six", 6)} {
			a.Send("Q", m, 0).Done()
		}
		Expect(a.Drain("Q")).To(HaveExactElements("high", "plain", "six", "five", "low"))
	})

	It("that waits is served in turn, and lets others pass while nothing fits it", func() {
		net, a := alone("")
		choosy := a.Get("Q", engine.Selection{Wait: true, Filter: byCorrelation("x")})
		first, second := a.Get("Q", engine.Selection{Wait: true}), a.Get("Q", engine.Selection{Wait: true})
		a.Put("Q", "one")
		net.Run(time.Minute)
		Expect(first.Bodies).To(HaveExactElements("one"))
		Expect(choosy.Answered || second.Answered).To(BeFalse())
		a.Send("Q", correlated("two", "x"), 0)
		a.Put("Q", "three")
		Expect(choosy.Done().Bodies).To(HaveExactElements("two"))
		Expect(second.Done().Bodies).To(HaveExactElements("three"))
	})

	It("that waits is woken by an undo and by an unlock", func() {
		_, a := alone("")
		a.Put("Q", "got", "locked")
		a.Get("Q", engine.Selection{Confirm: mine}).Done()
		lock := a.Lock("Q", nil, 0).Done().Lock
		first, second := a.Get("Q", engine.Selection{Wait: true}), a.Get("Q", engine.Selection{Wait: true})
		a.Engine().Open("Q").Unlock(lock, nil)
		Expect(first.Done().Bodies).To(HaveExactElements("locked"))
		a.Undo(mine)
		Expect(second.Done().Bodies).To(HaveExactElements("got"))
	})
})

var _ = Describe("A browse", func() {
	It("shows what fits, in the order of gets, and takes nothing", func() {
		_, a := alone("")
		for _, m := range []message.Message{correlated("one", "x"), text("two"), urgent("three", 9), correlated("four", "x")} {
			a.Send("Q", m, 0).Done()
		}
		Expect(a.Browse("Q", byCorrelation("x")).Done().Bodies).To(HaveExactElements("one", "four"))
		Expect(a.Browse("Q", nil).Done().Bodies).To(HaveExactElements("three", "one", "two", "four"))
		Expect(a.Engine().Open("Q").Depth()).To(BeEquivalentTo(4))
	})

	It("locks what matches now, for gets that have the lock and no others", func() {
		_, a := alone("")
		a.Put("Q", "one", "two")
		lock := a.Lock("Q", nil, 0).Done().Lock
		a.Put("Q", "later", "last")
		Expect(a.Browse("Q", nil).Done().Bodies).To(HaveExactElements("later", "last"))
		Expect(a.Get("Q", engine.Selection{}).Done().Bodies).To(HaveExactElements("later"))
		Expect(a.Get("Q", engine.Selection{Lock: lock + 1}).Wait().Status).To(Equal(engine.NotFound))
		Expect(a.Get("Q", engine.Selection{Lock: lock}).Done().Bodies).To(HaveExactElements("one"))
		a.Engine().Open("Q").Unlock(lock, nil)
		Expect(a.Get("Q", engine.Selection{Lock: lock, Wait: true}).Wait().Status).To(Equal(engine.NotFound))
		Expect(a.Drain("Q")).To(HaveExactElements("two", "last"))
	})

	It("keeps a lock that has no confirm id from an undo that has none", func() {
		_, a := alone("")
		a.Put("Q", "one")
		a.Lock("Q", nil, 0).Done()
		a.Undo(0).Wait()
		Expect(a.Drain("Q")).To(BeEmpty())
	})

	DescribeTable("loses its locks in", func(outage simtest.Outage) {
		_, a := alone("")
		a.Put("Q", "one")
		a.Lock("Q", nil, mine).Done()
		a.Restart(outage)
		Expect(a.Drain("Q")).To(HaveExactElements("one"))
	}, outages)
})

// BenchmarkGetByID gets the last message of a queue. The time must not grow with the depth.
func BenchmarkGetByID(b *testing.B) {
	RegisterTestingT(b)
	for _, depth := range []int{100, 100_000} {
		_, a := alone(`storage = "memory"`)
		var last message.Message
		for _, id := range simtest.Numbered("id", depth) {
			last = a.Send("Q", message.Message{MessageID: []byte(id), CorrelationID: []byte(id)}, 0).Message
		}
		for i, filter := range []*message.Filter{{ID: last.ID}, {MessageID: last.MessageID}, {CorrelationID: last.CorrelationID}} {
			a.Browse("Q", filter) // which builds the index
			b.Run(fmt.Sprintf("%s/%d", []string{"unique", "message", "correlation"}[i], depth), func(b *testing.B) {
				for b.Loop() {
					a.Get("Q", engine.Selection{Filter: filter, Confirm: mine}).Done()
					a.Undo(mine)
				}
			})
		}
	}
}
