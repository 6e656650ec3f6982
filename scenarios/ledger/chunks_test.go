package ledger

import (
	"reflect"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/random"
)

var _ = ginkgo.Describe("Packing", func() {
	ginkgo.It("gives back every field of a record", func() {
		Expect(reflect.TypeFor[record]().NumField()).To(Equal(8), "pack a new field too")
		draws, steps := random.New(1), make([]*step, 1000)
		for id := range steps {
			steps[id] = &step{id: stepID(id)}
		}
		c := chunk{records: new([chunkSize]record), putAt: new([chunkSize]time.Duration)}
		for i := range c.records {
			draw := func() uint64 { return draws.Uint64() >> draws.Below(64) }
			c.records[i] = record{time.Duration(draw()), time.Duration(draw()), steps[draw()%uint64(len(steps))], Answer(draw()), sightings(draw()), uint8(draw()), Reason(draw()), Priority(draw())}
			c.putAt[i] = time.Duration(draw())
		}
		again := chunk{records: new([chunkSize]record), putAt: new([chunkSize]time.Duration), packed: c.pack(nil)}
		again.unpack(steps)
		Expect(again.records).To(Equal(c.records))
		Expect(again.putAt).To(Equal(c.putAt))
	})

	ginkgo.It("hides no late repeat and no loss in a long run, and changes no time", func() {
		const count, lost = 3 * openChunks * chunkSize / 2, 5000
		var l Ledger
		flow, queue, draws := &Flow{Name: "f", Expiry: time.Hour}, &Queue{Name: "Q", Owner: "B"}, random.New(1)
		stream := &Stream{Source: &Source{Flow: flow, QMgr: "A"}, LeadsTo: func(*Queue) bool { return true }}
		var latencies []time.Duration
		for i := range count {
			due, latency := time.Duration(i)*time.Second, time.Duration(draws.Below(1e9))
			serial, _ := l.Issue(stream, due)
			body := l.Put(flow, serial, MinBody, due+1)
			if l.Answered(serial, Accepted, 0); i != lost {
				l.Got(l.Examine(body), queue, due+latency)
				latencies = append(latencies, latency)
			}
		}
		Expect(l.chunks[0].records).To(BeNil())
		Expect(l.putAt(chunkSize + 3)).To(Equal((chunkSize+3)*time.Second + 1))
		l.Got(l.Examine(stamp(make([]byte, MinBody), 6)), queue, count*time.Second)

		a := l.Close([]*Flow{flow}, []string{""})[0]
		Expect([]int64{a.Delivered, a.Lost, a.Duplicated}).To(Equal([]int64{count - 1, 1, 1}))
		Expect(a.Examples).To(And(ContainElement([]string{"f:A:7"}), ContainElement([]string{"f:A:5001"})))
		slices.Sort(latencies)
		Expect(a.latencies.packed).NotTo(BeEmpty())
		Expect(a.Latency.P50).To(BeEquivalentTo(latencies[(len(latencies)+1)/2-1]))
		Expect(a.Latency.P99).To(BeEquivalentTo(latencies[(len(latencies)*99+99)/100-1]))
	})
})
