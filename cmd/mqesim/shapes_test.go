//go:build linux

package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"text/template"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim"
)

// shape is a workload of some size. In its sets, # stands for the size. A file that ends in .tmpl is a template of it.
type shape struct {
	name, file, sets string
	size             int
}

const benchFolder = "../../scenarios/testdata/bench/"

var shapes = []shape{
	{"relay", "relay", "flow.relay.count=#", 2000},
	{"fleet", "relay", "qmgr.Client.count=# flow.relay.count=20", 1000},
	{"secured", "relay", "flow.relay.count=# qmgr.*.queue.*.cryptor=3des qmgr.*.queue.*.authenticator=certificate", 200},
	{"tcp", "hop", "flow.f.count=#", 100_000},
	{"udp", "hop", "flow.f.count=# qmgr.A.connection.B.adapter=udp", 100_000},
	{"http", "hop", "flow.f.count=# qmgr.A.connection.B.adapter=http", 100_000},
	{"sync", "hop", "flow.f.count=# qmgr.A.queue.Q.mode=sync flow.f.confirm=true", 100_000},
	{"sparse", "hop", "flow.f.count=# flow.f.every=10m", 5000},
	{"large", "hop", "flow.f.count=200 flow.f.size=#KiB", 100},
	{"gzip", "hop", "flow.f.count=# qmgr.*.queue.Q.compressor=gzip", 5000},
	{"backlog", "backlog", "flow.*.count=#", 50_000},
	{"expiry", "expiry", "flow.*.count=#", 20_000},
	{"tight", "tight", "flow.high.count=#0000 flow.low.count=#000 qmgr.A.disk_size=#MiB", 2},
	{"restarts", "restarts", "flow.f.count=#", 20_000},
	{"pull", "pull", "qmgr.Van.count=# flow.jobs.count=#00", 100},
	{"servers", "servers.tmpl", "", 300},
	{"addresses", "addresses.tmpl", "", 1000},
	{"idle", "idle", "flow.jobs.count=# qmgr.Van.count=10 qmgr.Van.queue.Kept.poll=1m", 10},
	{"chain", "", "", 10},
	{"cluster", "cluster", "flow.f.count=#", 50_000},
	{"publish", "publish", "flow.f.count=#", 50_000},
	{"poison", "poison", "flow.f.count=#0 consumer.c.batch=#", 1000},
	{"poisoned", "poison", "qmgr.A.count=# flow.f.from=A* flow.f.count=20 consumer.c.queue=Q@A* consumer.c.batch=5 consumer.c.poison_rate=5%", 1000},
	{"flapping", "flapping", "flow.f.count=#", 2000},
	{"signed", "hop", "flow.f.count=# flow.f.seal=signed", 500},
	{"filters", "filters.tmpl", "", 300},
	{"routes", "routes.tmpl", "", 200},
	{"forwards", "forwards.tmpl", "", 10},
	{"retained", "retained.tmpl", "", 1000},
	{"members", "members.tmpl", "", 100},
	{"admin", "admin.tmpl", "", 300},
	{"updates", "updates.tmpl", "", 100},
	{"stops", "stops.tmpl", "", 50},
	{"tables", "tables.tmpl", "", 1000},
}

// at gives the shape's file and sets for a size.
func (s shape) at(size int, scratch string) (file string, sets []string, err error) {
	if filepath.Ext(s.file) == ".tmpl" {
		var text bytes.Buffer
		file = filepath.Join(scratch, s.name+".toml")
		err = template.Must(template.ParseFiles(benchFolder+s.file)).Execute(&text, size)
		return file, nil, errors.Join(err, os.WriteFile(file, text.Bytes(), 0o600))
	}
	if s.file == "" {
		file = filepath.Join(scratch, "chain.toml")
		return file, nil, os.WriteFile(file, chainOf(size), 0o600)
	}
	return benchFolder + s.file + ".toml", strings.Fields(strings.ReplaceAll(s.sets, "#", fmt.Sprint(size))), nil
}

// chainOf is a scenario in which 5,000 messages are stored at each of some hops.
func chainOf(hops int) []byte {
	text := fmt.Appendf(nil, `flow = [{ from = "N0", to = "Q@End", count = 5000, every = "10ms" }]
consumer = [{ queue = "Q" }]
qmgr = [{ name = "N%d", aliases = "End", queues = [{ name = "Q" }] }`, hops)
	for hop := range hops {
		text = fmt.Appendf(text, `,
  { name = "N%d", connections = [{ name = "N%d" }], queues = [{ name = "On", type = "store-and-forward", destinations = "End", forward_to = "N%[2]d" }] }`, hop, hop+1)
	}
	return append(text, "]\n"...)
}

// deliver runs a scenario through the Go API, and counts what it delivered.
func deliver(g Gomega, file string, sets []string) (delivered int64) {
	scenario, err := mqesim.Load(file, sets...)
	g.Expect(err).NotTo(HaveOccurred())
	result, err := scenario.Run()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Err()).To(Succeed())
	for _, flow := range result.Runs[0].Flows {
		delivered += flow.Delivered
	}
	return delivered
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for another argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkShape runs each shape by each way in, at its size and at ten times that.
func BenchmarkShape(b *testing.B) {
	for _, way := range []string{"command", "api"} {
		for _, s := range shapes {
			for _, times := range []int{1, 10} {
				b.Run(fmt.Sprintf("%s/%s/x%d", way, s.name, times), func(b *testing.B) {
					g := NewWithT(b)
					file, sets, err := s.at(s.size*times, b.TempDir())
					g.Expect(err).NotTo(HaveOccurred())
					if way == "command" {
						timeCommand(b, file, sets)
						return
					}
					var delivered int64
					began := ownCPU()
					for b.Loop() {
						delivered += deliver(g, file, sets)
					}
					b.ReportMetric(float64(delivered)/(ownCPU()-began).Seconds(), "messages/cpu-s")
				})
			}
		}
	}
}

func timeCommand(b *testing.B, file string, sets []string) {
	table := filepath.Join(b.TempDir(), "flows.csv")
	arguments := []string{"run", file, "--csv", table}
	for _, set := range sets {
		arguments = append(arguments, "--set", set)
	}
	cpu := timeProcess(b, allIsWell, arguments...)
	b.ReportMetric(columnSum(NewWithT(b), table, "delivered")/cpu, "messages/cpu-s")
}

// timeProcess reports the median CPU time of a command that must end in a certain way, and its peak memory.
func timeProcess(b *testing.B, ends status, arguments ...string) (cpuSeconds float64) {
	var seconds, peaks []float64
	for b.Loop() {
		took := measure(b, 1, arguments...)
		NewWithT(b).Expect(took.status).To(Equal(ends))
		seconds, peaks = append(seconds, took.cpu.Seconds()), append(peaks, took.peakMiB)
	}
	b.ReportMetric(median(seconds), "cpu-s")
	b.ReportMetric(slices.Max(peaks), "peak-MiB")
	return median(seconds)
}

func columnSum(g Gomega, path, name string) (sum float64) {
	text, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	g.Expect(err).NotTo(HaveOccurred())
	for _, row := range rows[1:] {
		value, err := strconv.ParseFloat(row[slices.Index(rows[0], name)], 64)
		g.Expect(err).NotTo(HaveOccurred())
		sum += value
	}
	return sum
}

// BenchmarkLimit runs the relay workload at the sizes that bound memory. It takes over a minute.
func BenchmarkLimit(b *testing.B) {
	for _, size := range [][2]int{{100, 100_000}, {10_000, 100}, {100_000, 2}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			timeCommand(b, relay, []string{fmt.Sprint("qmgr.Client.count=", size[0]), fmt.Sprint("flow.relay.count=", size[1])})
		})
	}
}

var _ = It("Each shape of the benchmarks passes at a small size", func() {
	for _, s := range shapes {
		By(s.name)
		file, sets, err := s.at(max(s.size/100, 2), GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		Expect(deliver(Default, file, sets)).To(BeNumerically(">", 1))
	}
})
