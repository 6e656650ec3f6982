// Profile rewrites cmd/mqesim/default.pgo, by which the compiler chooses what to inline. Run it from
// the top of the repository, on an idle machine, after a change to the way that most messages take:
//
//	go run ./cmd/profile
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/google/pprof/profile"
)

// workloads are benchmarks of cmd/mqesim. Between them they use each adapter and each way to deliver.
const workloads = "Shape/api/^(relay|fleet|udp|tcp|http|sync|pull|backlog|publish)$/x1$"

func main() {
	if err := rewrite("cmd/mqesim/default.pgo"); err != nil {
		fmt.Fprintln(os.Stderr, "profile:", err)
		os.Exit(1)
	}
}

func rewrite(path string) error {
	scratch, err := os.MkdirTemp("", "profile")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	taken := filepath.Join(scratch, "cpu")
	bench := exec.Command("go", "test", "./cmd/mqesim", "-trimpath", "-pgo=off", "-run=^$", "-bench="+workloads, "-benchtime=15s", "-cpu=1",
		"-cpuprofile="+taken, "-o="+filepath.Join(scratch, "test"))
	if bench.Stdout, bench.Stderr = os.Stdout, os.Stderr; bench.Run() != nil {
		return fmt.Errorf("%s failed", bench)
	}
	data, err := os.ReadFile(taken)
	if err != nil {
		return err
	}
	samples, err := profile.ParseData(data)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := portable(samples).Write(&out); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}

// portable keeps only functions and lines, and nothing of the machine that took the samples.
func portable(samples *profile.Profile) *profile.Profile {
	samples.Mapping, samples.TimeNanos = nil, 0
	for _, location := range samples.Location {
		location.Mapping, location.Address = nil, 0
	}
	return samples.Compact()
}
