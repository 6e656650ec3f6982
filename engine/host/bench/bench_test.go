// Package bench measures real queue managers, and NATS JetStream beside them. See docs/performance.md.
package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/message"
)

const bodySize, underWay = 256, 1024

const topology = `qmgr = [
  { name = "A", connections = [{ name = "B" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] },
  { name = "B", queues = [{ name = "Q" }] },
]`

func check(b *testing.B, err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

// build gives the path of a program, which the go command keeps in its cache.
func build(b *testing.B, tool string) string {
	path, err := exec.Command("go", "tool", "-n", tool).Output()
	check(b, err)
	return strings.TrimSpace(string(path))
}

func start(b *testing.B, command *exec.Cmd) (kill func()) {
	check(b, command.Start())
	kill = func() { _, _ = command.Process.Kill(), command.Wait() }
	b.Cleanup(kill)
	return kill
}

// pipeline keeps so many puts under way until all are answered.
func pipeline(b *testing.B, count int, begin func() (wait func() error)) {
	var waits [underWay]func() error
	for i := range count + underWay {
		if i >= underWay {
			check(b, waits[i%underWay]())
		}
		if i < count {
			waits[i%underWay] = begin()
		}
	}
}

// carry times b.N messages from the first put until the second server has stored the last.
func carry(b *testing.B, begin func() func() error, stored func() int) {
	reach := func(count int) {
		for deadline := time.Now().Add(5 * time.Minute); stored() != count; time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				b.Fatalf("%d of %d messages arrived", stored(), count)
			}
		}
	}
	pipeline(b, 1, begin) // so that the servers have met
	reach(1)
	b.ResetTimer()
	pipeline(b, b.N, begin)
	reach(1 + b.N)
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
}

type network struct {
	*testing.B
	program, folder string
}

func newNetwork(b *testing.B) network {
	n := network{b, build(b, "mqesim"), b.TempDir()}
	check(b, os.WriteFile(filepath.Join(n.folder, "net.toml"), []byte(topology), 0o600))
	check(b, n.command("credentials", "net.toml").Run())
	return n
}

func (n network) command(arguments ...string) *exec.Cmd {
	command := exec.Command(n.program, arguments...)
	command.Dir = n.folder
	return command
}

type server struct {
	*client.Client
	address string
	pid     int
	kill    func()
}

// serve returns when a client has connected.
func (n network) serve(name defs.Name, flags ...string) server {
	command := n.command(append([]string{"serve", "net.toml", "--qmgr", string(name), "--data", string(name), "--listen", ":0"}, flags...)...)
	output, err := command.StdoutPipe()
	check(n.B, err)
	kill := start(n.B, command)
	address, err := bufio.NewReader(output).ReadString('\n')
	check(n.B, err)
	address = strings.TrimSpace(address)
	c, err := client.Dial(n.Context(), client.Config{QMgr: name, Address: address, Credentials: filepath.Join(n.folder, "credentials")})
	check(n.B, err)
	n.Cleanup(c.Close)
	return server{c, address, command.Process.Pid, kill}
}

func (s server) putter(b *testing.B) func() func() error {
	m := &message.Message{Body: make([]byte, bodySize)}
	return func() func() error {
		pending := s.BeginPut(b.Context(), "Q@B", m)
		return func() error { return pending.Wait(b.Context()) }
	}
}

func (s server) depth(b *testing.B) (depth int) {
	report, err := s.Status(b.Context())
	check(b, err)
	for _, queue := range report.Queues {
		depth += int(queue.Depth)
	}
	return depth
}

func BenchmarkCarryMqesim(b *testing.B) {
	n := newNetwork(b)
	to := n.serve("B")
	carry(b, n.serve("A", "--peer", "B="+to.address).putter(b), func() int { return to.depth(b) })
}

// BenchmarkRestart times a start after a kill, with a million messages stored.
func BenchmarkRestart(b *testing.B) {
	const stored = 1_000_000
	n := newNetwork(b)
	s := n.serve("B")
	pipeline(b, stored, s.putter(b))
	for b.Loop() {
		b.StopTimer()
		s.kill()
		b.StartTimer()
		if s = n.serve("B"); s.depth(b) != stored {
			b.Fatalf("%d messages are left", s.depth(b))
		}
	}
}

// BenchmarkIdle gives a server's memory when it is new, and after a burst has passed through it.
func BenchmarkIdle(b *testing.B) {
	n := newNetwork(b)
	to := n.serve("B")
	from := n.serve("A", "--peer", "B="+to.address)
	resident := func(unit string) {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", from.pid))
		if err != nil {
			b.Skip("it reads the memory from /proc")
		}
		kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		check(b, err)
		b.ReportMetric(kibibytes*1024/1e6, unit)
	}
	time.Sleep(time.Second)
	resident("MB-new")
	pipeline(b, 200_000, from.putter(b))
	time.Sleep(15 * time.Second)
	resident("MB-after")
}

// BenchmarkDisk appends a message's worth to a file, and syncs it.
func BenchmarkDisk(b *testing.B) {
	file, err := os.Create(filepath.Join(b.TempDir(), "file"))
	check(b, err)
	for b.Loop() {
		_, err = file.Write(make([]byte, bodySize))
		check(b, err)
		check(b, file.Sync())
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "syncs/s")
	check(b, file.Close())
}
