package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/topic"
	"github.com/mqesim/mqesim/sim/simtest"
)

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

var _ = DescribeTable("Brokers keep nothing of 2,000 ended subscriptions", func(subscribe func(unique string) engine.Call) {
	net := simtest.Start(`qmgr = [
  { name = "A", storage = "memory", connections = [{ name = "B" }] },
  { name = "B", storage = "memory", parent = "A", connections = [{ name = "A" }], queues = [{ name = "Q" }] },
]`)
	b := net.Host("B")
	lasting, _ := connect(net, b)
	lasting.do(engine.Call{Verb: engine.Subscribe, Name: "lasting", Topic: "news", Durable: true})
	comeAndGo := func(from, to int) {
		for i := from; i < to; i++ {
			s, _ := connect(net, b)
			Expect(s.do(subscribe(fmt.Sprint(i, strings.Repeat(".", 1000)))).Status).To(Equal(engine.Done))
			s.End()
			net.Run(time.Second)
		}
	}
	comeAndGo(0, 200)
	before := liveBytes()
	comeAndGo(200, 2200)
	Expect(liveBytes() - before).To(BeNumerically("<", 500_000))

	publisher, _ := connect(net, net.Host("A"))
	publisher.do(engine.Call{Verb: engine.Put, Message: &message.Message{Topic: []byte("news"), Body: []byte("still heard")}})
	publisher.do(engine.Call{Verb: engine.Commit})
	net.Until(b.Has("Q", "still heard"))
},
	Entry("that each had a filter of their own", func(unique string) engine.Call {
		fields := message.NewFields(map[string]message.Value{"id": message.Text(unique)})
		return engine.Call{Verb: engine.Subscribe, Name: "brief", Topic: "news", Filter: &message.Filter{Fields: fields}}
	}),
	Entry("that each had a topic of their own", func(unique string) engine.Call {
		return engine.Call{Verb: engine.Subscribe, Name: "brief", Topic: topic.Pattern("news/" + unique)}
	}),
)
