//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var (
	callBegins  = regexp.MustCompile(`^(\d+) +(\w+)\(\w+<(.*?)>[,) ]`)
	callResumes = regexp.MustCompile(`^(\d+) +<\.\.\. `)
	fileMade    = regexp.MustCompile(`"(.*\.journal1)", O_RDWR\|O_CREAT`)
)

// disk follows a trace, and knows what a power loss could still take: each file or folder that has
// been changed since the beginning of its last sync that ended.
type disk struct {
	changes, synced map[string]int
	// syncing is what each thread's sync will cover.
	syncing                 map[string]func()
	sends, stored, segments int
	early                   []string
}

func (d *disk) follow(line string) {
	if resumed := callResumes.FindStringSubmatch(line); resumed != nil {
		d.end(resumed[1], line)
	}
	begun := callBegins.FindStringSubmatch(line)
	if begun == nil {
		return
	}
	switch thread, call, path := begun[1], begun[2], begun[3]; {
	case call == "openat" && fileMade.MatchString(line):
		d.segments++
		d.changes[filepath.Join(path, filepath.Dir(fileMade.FindStringSubmatch(line)[1]))]++
	case call == "pwrite64" && strings.Contains(line, "precious"):
		d.stored++
		d.changes[path]++
	case call == "fsync":
		covered := d.changes[path]
		d.syncing[thread] = func() { d.synced[path] = covered }
		if !strings.Contains(line, "<unfinished") {
			d.end(thread, line)
		}
	case call == "write" && strings.HasPrefix(path, "TCP") && d.stored > 0:
		d.sends++
		for changed, count := range d.changes {
			if d.synced[changed] < count {
				d.early = append(d.early, changed+" is not synced at "+line)
			}
		}
	}
}

func (d *disk) end(thread, line string) {
	if done := d.syncing[thread]; done != nil && strings.Contains(line, "= 0") {
		done()
	}
	delete(d.syncing, thread)
}

func needStrace() {
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		Skip("it needs strace")
	}
}

// One message is under way at a time, so all that is sent after it is written depends on it. Each
// sync is held up, so an acknowledgement that did not wait would be sure to overtake it.
var _ = DescribeTable("No acknowledgement leaves before the message's file and folder are synced",
	func(putAt string) {
		needStrace()
		s := newSite()
		end := s.serve("B", "strace", "-f", "-yy", "-s", "200", "-o", "trace", "-e", "trace=openat,pwrite64,write,fsync", "-e", "inject=fsync:delay_enter=20ms")
		if putAt == "A" {
			s.serve("A")
		}
		const count = 3
		for range count {
			s.put(putAt, "precious")
			if putAt == "A" {
				Eventually(s.output, time.Minute).WithArguments("A", "admin", "status").Should(MatchRegexp(`Q@B +remote +0 `))
			}
		}
		_ = end(syscall.SIGTERM) // strace gives no status of its own.
		trace, err := os.ReadFile(filepath.Join(s.folder, "trace"))
		Expect(err).NotTo(HaveOccurred())
		d := disk{changes: map[string]int{}, synced: map[string]int{}, syncing: map[string]func(){}}
		for line := range strings.Lines(string(trace)) {
			d.follow(line)
		}
		Expect(d.early).To(BeEmpty())
		Expect(d.stored).To(Equal(count))
		Expect(d.segments).To(Equal(1))
		Expect(d.sends).To(BeNumerically(">=", count))
	},
	Entry("to a client", "B"),
	Entry("to another queue manager", "A"),
)

var _ = DescribeTable("get syncs a new file's folder, and then the file, before it confirms a message",
	func(name string) {
		needStrace()
		s := newSite()
		s.serve("B")
		s.put("B", "precious")
		Expect(os.Mkdir(filepath.Join(s.folder, "out"), 0o700)).To(Succeed())
		Expect(os.Symlink("out/got.json", filepath.Join(s.folder, "link"))).To(Succeed())
		get := s.at("B", "get", "Q", "--count", "1", "--json", name).Args
		Expect(s.command(append([]string{"strace", "-f", "-yy", "-o", "trace", "-e", "trace=write,fsync"}, get...)...).Run()).To(Succeed())
		Expect(os.ReadFile(filepath.Join(s.folder, "trace"))).To(MatchRegexp(
			`fsync\(\d+<.*/out>(?s:.*)write\(\d+<.*/out/got.json>.*\n(.*resumed.*\n|.*--- SIG.*\n)*.*fsync\(\d+<.*/out/got.json>(?s:.*)write\(\d+<TCP`))
	},
	Entry("by its name", "out/got.json"),
	Entry("through a link", "link"),
)
