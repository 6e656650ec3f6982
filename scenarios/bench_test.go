package scenarios_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/spec"
)

func BenchmarkRun(b *testing.B) {
	for _, shape := range []struct{ name, file, sets string }{
		{"relay/small", "relay", "qmgr.Client.count=3 flow.relay.count=100"},
		{"relay/medium", "relay", ""},
		{"relay/secured", "relay", "qmgr.*.queue.*.cryptor=3des qmgr.*.queue.*.authenticator=certificate"},
		{"relay/wide", "relay", "qmgr.Client.count=10000 flow.relay.count=20"},
		{"hop/tcp", "hop", ""},
		{"hop/udp", "hop", "qmgr.A.connection.B.adapter=udp"},
		{"hop/http", "hop", "qmgr.A.connection.B.adapter=http"},
		{"hop/sync", "hop", "qmgr.A.queue.Q.mode=sync flow.f.confirm=true"},
		{"backlog/usual", "backlog", ""},
		{"backlog/tenfold", "backlog", "flow.*.count=500000"},
		{"pull", "pull", ""},
	} {
		b.Run(shape.name, func(b *testing.B) {
			g := NewWithT(b)
			overrides, err := tomlfile.ParseOverrides(strings.Fields(shape.sets))
			g.Expect(err).NotTo(HaveOccurred())
			scenario, err := spec.Load("testdata/bench/"+shape.file+".toml", overrides)
			g.Expect(err).NotTo(HaveOccurred())
			var delivered int64
			for b.Loop() {
				all, err := scenarios.RunAll([]*spec.Scenario{scenario}, scenarios.Options{})
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(all.Passed).To(BeTrue())
				for _, flow := range all.Runs[0].Flows {
					delivered += flow.Delivered
				}
			}
			b.ReportMetric(float64(delivered)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
