//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim"
)

// BenchmarkTool times the other commands and the reports, at a size and at ten times that.
func BenchmarkTool(b *testing.B) {
	const fleet = " --set qmgr.Client.count=# "
	for _, tool := range []struct {
		name, line string
		size       int
		ends       status
	}{
		{"hunt", "hunt VANS --seeds # --out SCRATCH/out.toml", 100, allIsWell},
		{"study", "study VANS --vary link.radio.loss=0%,5% --seeds # --checkpoints SCRATCH", 2, allIsWell},
		{"check", "check RELAY" + fleet, 10_000, allIsWell},
		{"diff", "diff SCRATCH/fleet.toml SCRATCH/fleet.toml --set qmgr.Hub.queue.Out.forward_to=Nowhere", 10_000, failed},
		{"route", "route RELAY --json SCRATCH/out.json" + fleet, 10_000, allIsWell},
		{"explain", "explain RELAY --message relay:Client1:1 --set flow.relay.count=#", 200, allIsWell},
		{"reports", "run RELAY --set flow.relay.count=2 --json SCRATCH/out.json --junit SCRATCH/out.xml --csv SCRATCH/out.csv --html SCRATCH/out.html" + fleet, 1000, allIsWell},
		{"trace", "run RELAY --set flow.relay.count=# --trace SCRATCH/out.jsonl", 20, allIsWell},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", tool.name, times), func(b *testing.B) {
				scratch, size := b.TempDir(), fmt.Sprint(tool.size*times)
				// With diff, --set changes only the new side.
				text, err := os.ReadFile(relay)
				own := bytes.Replace(text, []byte("count = 100\n"), []byte("count = "+size+"\n"), 1)
				NewWithT(b).Expect(errors.Join(err, os.WriteFile(filepath.Join(scratch, "fleet.toml"), own, 0o600))).To(Succeed())
				fill := strings.NewReplacer("#", size, "VANS", vans, "RELAY", relay, "SCRATCH", scratch)
				arguments := strings.Fields(tool.line)
				for i := range arguments {
					arguments[i] = fill.Replace(arguments[i])
				}
				timeProcess(b, tool.ends, arguments...)
			})
		}
	}
}

// BenchmarkCall is BenchmarkTool for the Go API, on one core. Each call loads what it needs.
func BenchmarkCall(b *testing.B) {
	relayWith := func(g Gomega, key string, size int, sets ...string) *mqesim.Scenario {
		scenario, err := mqesim.Load(relay, append(sets, fmt.Sprint(key, "=", size))...)
		g.Expect(err).NotTo(HaveOccurred())
		return scenario
	}
	const clients = "qmgr.Client.count"
	for _, call := range []struct {
		name string
		size int
		make func(g Gomega, size int)
	}{
		{"hunt", 100, func(g Gomega, seeds int) {
			g.Expect(mqesim.Hunt(mqesim.HuntOptions{Options: mqesim.Options{Seeds: seeds}}, vans)).To(HaveField("Found", false))
		}},
		{"study", 2, func(g Gomega, seeds int) {
			options := mqesim.StudyOptions{Options: mqesim.Options{Seeds: seeds}, Vary: []string{"link.radio.loss=0%,5%"}}
			g.Expect(mqesim.Study(options, vans)).To(HaveField("Err()", Succeed()))
		}},
		{"check", 10_000, func(g Gomega, size int) {
			g.Expect(relayWith(g, clients, size).Check(mqesim.CheckOptions{})).To(HaveField("Err()", Succeed()))
		}},
		{"diff", 10_000, func(g Gomega, size int) {
			broken := relayWith(g, clients, size, "qmgr.Hub.queue.Out.forward_to=Nowhere")
			g.Expect(mqesim.Diff(relayWith(g, clients, size), broken)).To(HaveField("Err()", HaveOccurred()))
		}},
		{"route", 10_000, func(g Gomega, size int) {
			routes, err := relayWith(g, clients, size).Route("", "")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(len(slices.Collect(routes.All()))).To(BeNumerically(">=", size))
		}},
		{"explain", 200, func(g Gomega, size int) {
			g.Expect(relayWith(g, "flow.relay.count", size).Explain(1, "relay:Client1:1")).NotTo(BeEmpty())
		}},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", call.name, times), func(b *testing.B) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
				began := ownCPU()
				for b.Loop() {
					call.make(NewWithT(b), call.size*times)
				}
				b.ReportMetric((ownCPU()-began).Seconds()/float64(b.N), "cpu-s")
			})
		}
	}
}
