package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/spec"
)

const publishing = `flow=[{name="f",from="A",topic="a/b/c",count=30_000,every="10ms",start="1s"}] qmgr.B.parent=A consumer.c.topic=a/+/c`

// BenchmarkPattern gives the speed for each time that a message is stored on a queue. Stores is how
// often that is for each of the flow's messages, without triggers and events.
func BenchmarkPattern(b *testing.B) {
	for _, shape := range []struct {
		name   string
		stores float64
		sets   string
	}{
		{"plain", 2, ""},
		{"batches", 2, "flow.f.batch=10 flow.f.confirm=true consumer.c.batch=10"},
		{"units", 2, "flow.f.batch=1 consumer.c.fail=0"},
		{"reply", 4, "flow.f.reply_to=Back consumer.c.reply=true"},
		{"model", 4, "flow.f.reply_to=Model consumer.c.reply=true"},
		{"reports", 6, `flow.f.report_to=Back flow.f.reports=["arrival","delivery"]`},
		{"fan-out", 4, `consumer.c.forward=["R","S"]`},
		{"routes", 3, `flow.f.fields={to=["r","s"]} consumer.c.routes=[{when={to="r"},to="R"},{when={to="s"},to="S"}]`},
		{"filter", 2, `flow.f.fields={mine=[true,false]} consumer.c.filter={mine=true}`},
		{"failures", 2, "consumer.c.fail=10% consumer.c.retry=1ms qmgr.B.queue.Q.backout_threshold=100"},
		{"client/flow", 2, "flow.f.client=C"},
		{"client/consumer", 2, "consumer.c.client=C"},
		{"trigger", 2, "qmgr.B.queue.Q.trigger=first consumer.c.triggered=true"},
		{"events", 2, "qmgr.B.event_queue=Events qmgr.B.queue.Q.depth_high=20 qmgr.B.queue.Q.trigger=depth qmgr.B.queue.Q.trigger_depth=20 consumer.c.triggered=true consumer.c.start_time=1ms expect=[{stuck=\"any\"}]"},
		{"publish", 3, publishing},
		{"at-least-once", 2, "qmgr.A.connection.B.service=at-least-once"},
		{"at-most-once", 2, "qmgr.A.connection.B.service=at-most-once"},
	} {
		b.Run(shape.name, func(b *testing.B) {
			b.ReportMetric(shape.stores*sendingRate(b, strings.Fields(shape.sets)...), "stores/s")
		})
	}
}

// BenchmarkUnmatched publishes past subscriptions that do not match, by their topics or by their filters.
func BenchmarkUnmatched(b *testing.B) {
	for _, by := range []struct{ name, keys string }{{"topic", `topic="a/b/%d"`}, {"filter", `topic="a/b/c",filter={shop=%d}`}} {
		for _, count := range []int{10, 1000} {
			subscriptions := make([]string, count)
			for i := range subscriptions {
				subscriptions[i] = fmt.Sprintf(`{name="s%d",to="R",`+by.keys+`}`, i, i)
			}
			b.Run(fmt.Sprint(by.name, "/", count), func(b *testing.B) {
				sets := append(strings.Fields(publishing), `flow.f.fields={shop="none"}`, "qmgr.B.subscriptions=["+strings.Join(subscriptions, ",")+"]")
				b.ReportMetric(sendingRate(b, sets...), "messages/s")
			})
		}
	}
}

func sendingRate(b *testing.B, sets ...string) float64 {
	b.Helper()
	g := NewWithT(b)
	overrides, err := tomlfile.ParseOverrides(sets)
	g.Expect(err).NotTo(HaveOccurred())
	scenario, err := spec.Load("testdata/bench/patterns.toml", overrides)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(overrides.Unmatched()).To(Succeed())
	var sent int64
	for b.Loop() {
		run, err := scenarios.Run(scenario, 1)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(run.Failures).To(BeEmpty())
		sent += run.Flows[0].Sent
	}
	return float64(sent) / b.Elapsed().Seconds()
}
