//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/reports/served"
)

const pairOfServers = `qmgr = [
  { name = "A", connections = [{ name = "B", reconnect = "10ms..50ms" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] },
  { name = "B", queues = [{ name = "Q" }] },
]`

// site is a folder in which real queue managers run. Each keeps its port through restarts.
type site struct {
	folder    string
	addresses map[string]string
	processes map[string]int
}

func newSite() *site {
	s := &site{GinkgoT().TempDir(), map[string]string{"A": ":0", "B": ":0"}, map[string]int{}}
	Expect(os.WriteFile(filepath.Join(s.folder, "net.toml"), []byte(pairOfServers), 0o600)).To(Succeed())
	Expect(s.command("mqesim", "credentials", "net.toml").Run()).To(Succeed())
	return s
}

func (s *site) command(words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Stderr, command.SysProcAttr = s.folder, GinkgoWriter, &syscall.SysProcAttr{Setpgid: true}
	return command
}

// serve runs a queue manager, perhaps under another program, and returns what ends them.
func (s *site) serve(name string, under ...string) (end func(syscall.Signal) error) {
	GinkgoHelper()
	command := s.command(append(under, "mqesim", "serve", "net.toml", "--qmgr", name, "--data", name, "--listen", s.addresses[name], "--peer", "B="+s.addresses["B"])...)
	output, err := command.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(command.Start()).To(Succeed())
	end = func(signal syscall.Signal) error {
		if command.ProcessState != nil {
			return nil
		}
		Expect(syscall.Kill(-command.Process.Pid, signal)).To(Succeed())
		return command.Wait()
	}
	DeferCleanup(func() { _ = end(syscall.SIGKILL) })
	address, err := bufio.NewReader(output).ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	s.addresses[name], s.processes[name] = strings.TrimSpace(address), command.Process.Pid
	return end
}

func (s *site) at(name string, words ...string) *exec.Cmd {
	return s.command(slices.Concat([]string{"mqesim"}, words, []string{"--qmgr", name, "--server", s.addresses[name]})...)
}

func (s *site) output(name string, words ...string) string {
	GinkgoHelper()
	output, err := s.at(name, words...).Output()
	Expect(err).NotTo(HaveOccurred())
	return string(output)
}

func (s *site) put(name string, lines ...string) (result served.Puts) {
	GinkgoHelper()
	command := s.at(name, "put", "Q@B", "--json", "-")
	command.Stdin = strings.NewReader(strings.Join(lines, ""))
	output, err := command.Output()
	Expect(json.Unmarshal(output, &result)).To(Succeed())
	Expect(err == nil).To(Equal(result.Complete()))
	return result
}

func numberedLines(count, size int) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprintf("%0*d\n", size, i))
	}
	return lines
}

var _ = Describe("Real queue managers", func() {
	It("carry a pipe's lines once and in order, while they are killed", func() {
		const kills = 6
		s, lines := newSite(), numberedLines(kills*3000, 50)
		ends := map[string]func(syscall.Signal) error{"B": s.serve("B"), "A": s.serve("A")}
		var got strings.Builder
		put, get := s.at("A", "put", "Q@B"), s.at("B", "get", "Q", "--wait", "2m", "--count", fmt.Sprint(len(lines)))
		input, err := put.StdinPipe()
		get.Stdout = &got
		Expect([]error{err, put.Start(), get.Start()}).To(HaveEach(Succeed()))
		for i, some := range slices.Collect(slices.Chunk(lines, len(lines)/kills)) {
			Expect(io.WriteString(input, strings.Join(some, ""))).Error().NotTo(HaveOccurred())
			victim := []string{"A", "B"}[i%2]
			Expect(ends[victim](syscall.SIGKILL)).To(MatchError("signal: killed"))
			ends[victim] = s.serve(victim)
		}
		Expect([]error{input.Close(), put.Wait(), get.Wait()}).To(HaveEach(Succeed()))
		Expect(got.String()).To(Equal(strings.Join(lines, "")))
		Expect(s.output("B", "browse", "Q")).To(BeEmpty())
		Expect([]error{ends["A"](syscall.SIGTERM), ends["B"](syscall.SIGTERM)}).To(HaveEach(Succeed()))
	})

	It("keep the messages that get could not write out", func() {
		s := newSite()
		s.serve("B")
		s.put("B", "one\n", "two")
		reader, writer, err := os.Pipe()
		Expect([]error{err, reader.Close()}).To(HaveEach(Succeed()))
		get := s.at("B", "get", "Q")
		get.Stdout = writer
		Expect(get.Run()).To(MatchError("exit status 1"))
		getInto := func(redirection string) error {
			return s.command(append([]string{"sh", "-c", `exec "$@" ` + redirection, "sh"}, s.at("B", "get", "Q").Args...)...).Run()
		}
		Expect(getInto(">&-")).To(MatchError("exit status 2"))
		Expect(getInto("--count 1 >/dev/null")).To(Succeed())
		Expect(s.output("B", "get", "Q")).To(Equal("two\n"))
	})

	It("leave no part of a message in a file that is full", func() {
		s, lines := newSite(), numberedLines(100, 50)
		s.serve("B")
		s.put("B", lines...)
		get := func(script string) error {
			return s.command(append([]string{"sh", "-c", script + `exec "$@" >> got`, "sh"}, s.at("B", "get", "Q").Args...)...).Run()
		}
		Expect(get("ulimit -f 1 && ")).To(MatchError("exit status 1"))
		Expect(get("")).To(Succeed())
		Expect(os.ReadFile(filepath.Join(s.folder, "got"))).To(BeEquivalentTo(strings.Join(lines, "")))
	})

	It("take commands in a topology's words, and leave a journal that shows its damage", func() {
		s := newSite()
		end := s.serve("B")
		Expect(s.output("B", "admin", "create", "queue", "R", "expiry=1h", `aliases=["S"]`)).To(Equal("create queue R: done\n"))
		Expect(s.output("B", "admin", "inquire", "queue", "R", "--json", "-")).To(ContainSubstring(`"aliases":"S","depth":"0","expiry":"1h"`))
		Expect(s.at("B", "admin", "update", "queue", "R", "max_dept=1").Run()).To(MatchError("exit status 2"))
		Expect(s.at("B", "admin", "delete", "queue", "Other").Run()).To(MatchError("exit status 1"))
		for _, body := range []string{"spoilt", "\xff", "last"} {
			s.put("B", body)
		}
		Expect(s.output("B", "browse", "Q", "--json", "-")).To(ContainSubstring(`"body_base64":"/w=="`))
		Expect(end(syscall.SIGTERM)).To(Succeed())
		Expect(s.command("mqesim", "journal", "B").Output()).To(HavePrefix("SOUND  B"))

		segments, _ := filepath.Glob(filepath.Join(s.folder, "B", "*.journal1"))
		content, err := os.ReadFile(segments[0])
		Expect([]error{err, os.WriteFile(segments[0], bytes.Replace(content, []byte("spoilt"), []byte("SPOILT"), 1), 0o600)}).To(HaveEach(Succeed()))
		dump, err := s.command("mqesim", "journal", "B", "--dump").Output()
		Expect(err).To(MatchError("exit status 1"))
		Expect(string(dump)).To(And(HavePrefix("DAMAGED  B"), ContainSubstring(filepath.Base(segments[0])), ContainSubstring("Q: 2 messages"), ContainSubstring(`on Q: "last"`)))
	})

	DescribeTable("refuse puts when the disk is full, lose nothing, and recover",
		func(script string, needs ...string) {
			if len(needs) > 0 && exec.Command(needs[0], needs[1:]...).Run() != nil {
				Skip("it needs a mount namespace")
			}
			s, lines := newSite(), numberedLines(3000, 1000)
			under := []string{"sh", "-c", script + ` && exec "$@"`, "sh"}
			s.serve("B", append(needs[:max(0, len(needs)-1):max(0, len(needs)-1)], under...)...)
			for range 2 {
				result := s.put("B", lines...)
				Expect(result).To(And(HaveField("Accepted", BeNumerically(">", 100)), HaveField("InDoubt", BeZero())))
				Expect(result.Failures).To(HaveEach(HaveField("Detail", "refused: disk_full")))
				accepted := slices.Clone(lines[:result.Accepted+result.Refused])
				for _, f := range slices.Backward(result.Failures) {
					accepted = slices.Delete(accepted, int(f.First-1), int(f.Last))
				}
				Expect(s.output("B", "get", "Q")).To(Equal(strings.Join(accepted, "")))
				Eventually(s.put, time.Minute).WithArguments("B", lines[0]).Should(HaveField("Accepted", int64(1)))
				Expect(s.output("B", "get", "Q")).To(Equal(lines[0]))
			}
		},
		Entry("under a limit on the size of files", "ulimit -f 256"),
		Entry("on a small file system", "mkdir B && mount -t tmpfs -o size=1m tmpfs B", "unshare", "-rm", "true"),
	)
})
