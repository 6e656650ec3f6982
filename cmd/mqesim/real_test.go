//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

// realRun keeps its files in a folder of the test's.
func realRun(arguments ...string) (command *exec.Cmd, files func() []string) {
	folder := GinkgoT().TempDir()
	command = exec.Command("mqesim", append([]string{"run", "--real", "testdata/real/soak.toml"}, arguments...)...)
	command.Env, command.Stderr = append(os.Environ(), "TMPDIR="+folder), GinkgoWriter
	return command, func() []string {
		journals, _ := filepath.Glob(filepath.Join(folder, "*", "*", "*.journal1"))
		folders, _ := filepath.Glob(filepath.Join(folder, "*"))
		return append(folders, journals...)
	}
}

var _ = Describe("A real run", func() {
	It("loses and repeats nothing in a short soak", func() {
		command, files := realRun("--set", "flow.*.until=4s", "--set", "fault.kill.every=500ms", "--json", "-")
		output, err := command.Output()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
		var all result.Result
		Expect(json.Unmarshal(output, &all)).To(Succeed())
		Expect(all.Runs).To(ConsistOf(And(
			HaveField("Real", true), HaveField("Passed", true), HaveField("Ended", result.Drained),
			HaveField("Faults", ConsistOf(HaveField("Hits", BeNumerically(">=", 10)))),
			HaveField("Flows", HaveEach(HaveField("Delivered", BeNumerically(">", 0)))),
		)))
		Expect(files()).To(BeEmpty())
	})

	DescribeTable("leaves no process or file",
		func(signal syscall.Signal) {
			command, files := realRun("--set", "fault.kill.kind=pause")
			Expect(command.Start()).To(Succeed())
			Eventually(func() int { return len(files()) }, time.Minute).Should(BeNumerically(">=", 4))
			folder := files()[0]
			processes := func() string {
				listed, _ := exec.Command("ps", "-A", "-ww", "-o", "args").Output()
				return string(listed)
			}
			Expect(processes()).To(ContainSubstring(folder))
			Expect(command.Process.Signal(signal)).To(Succeed())
			Expect(command.Wait()).NotTo(Succeed())
			Eventually(files, time.Minute).Should(BeEmpty())
			Eventually(processes, time.Minute).ShouldNot(ContainSubstring(folder))
		},
		Entry("when it is interrupted", syscall.SIGINT),
		Entry("when it is killed", syscall.SIGKILL),
	)
})
