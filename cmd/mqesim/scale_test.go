//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// These benchmarks run the command as a process of its own. Those that compare two ways take turns.

const (
	relay = "../../scenarios/testdata/bench/relay.toml"
	vans  = "../../scenarios/examples/vans.toml"
)

// cost is what one process took. Linux counts its peak memory from that of this process, so
// measure it before running anything large here.
type cost struct {
	wall, cpu time.Duration
	peakMiB   float64
	status    status
}

func measure(b *testing.B, cores int, arguments ...string) cost {
	command := exec.Command("mqesim", arguments...)
	command.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(cores))
	began := time.Now()
	err := command.Run()
	state := command.ProcessState
	NewWithT(b).Expect(state.ExitCode()).To(BeElementOf(0, 1), "%v", err)
	return cost{time.Since(began), state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024, status(state.ExitCode())}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkCores needs a machine with two idle cores.
func BenchmarkCores(b *testing.B) {
	scratch := b.TempDir()
	for _, arguments := range [][]string{
		{"study", vans, "--vary", "link.radio.loss=0%,5%", "--seeds", "20", "--checkpoints", scratch},
		{"run", vans, "--seeds", "40"},
		{"hunt", vans, "--seeds", "1500", "--out", filepath.Join(scratch, "flaw.toml")},
	} {
		b.Run(arguments[0], func(b *testing.B) {
			var gains []float64
			for b.Loop() {
				gains = append(gains, measure(b, 1, arguments...).wall.Seconds()/measure(b, 2, arguments...).wall.Seconds())
			}
			b.ReportMetric(median(gains), "times-one-core")
		})
	}
}

// BenchmarkSeeds gives a study's peak memory.
func BenchmarkSeeds(b *testing.B) {
	for _, seeds := range []string{"1000", "10000", "100000"} {
		b.Run(seeds, func(b *testing.B) {
			for b.Loop() {
				took := measure(b, 2, "study", relay, "--set", "qmgr.Client.count=2", "--set", "flow.relay.count=2",
					"--vary", "flow.relay.size=100,200", "--seeds", seeds, "--checkpoints", b.TempDir())
				b.ReportMetric(took.peakMiB, "peak-MiB")
			}
		})
	}
}

// BenchmarkPage gives what --html adds to a run of a million messages.
func BenchmarkPage(b *testing.B) {
	page := filepath.Join(b.TempDir(), "run.html")
	for _, clients := range []int{100, 10_000} {
		b.Run(strconv.Itoa(clients), func(b *testing.B) {
			arguments := []string{"run", relay, "--set", "qmgr.Client.count=" + strconv.Itoa(clients), "--set", "flow.relay.count=" + strconv.Itoa(1_000_000/clients)}
			var added []float64
			var plain, drawn cost
			for b.Loop() {
				plain, drawn = measure(b, 1, arguments...), measure(b, 1, append(arguments, "--html", page)...)
				added = append(added, 100*(drawn.cpu.Seconds()/plain.cpu.Seconds()-1))
			}
			info, err := os.Stat(page)
			NewWithT(b).Expect(err).NotTo(HaveOccurred())
			b.ReportMetric(median(added), "%-more-cpu")
			b.ReportMetric(drawn.peakMiB-plain.peakMiB, "more-MiB")
			b.ReportMetric(float64(info.Size())/1000, "page-kB")
		})
	}
}
