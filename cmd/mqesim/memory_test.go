//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/units"
)

// ownMemory is what a process holds, less the pages of its program.
func ownMemory(process int) (size units.Size, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	if err != nil {
		return 0, err
	}
	_, figure, _ := strings.Cut(string(status), "RssAnon:")
	_, err = fmt.Sscanf(figure, "%d kB", &size)
	return size * units.KiB, err
}

var _ = Describe("A real queue manager at rest", func() {
	It("gives back the memory that one large message took, though its client stays", func() {
		const large = 48 * units.MiB
		s := newSite()
		s.serve("B")
		put := s.at("B", "put", "Q")
		input, err := put.StdinPipe()
		Expect([]error{err, put.Start()}).To(HaveEach(Succeed()))
		DeferCleanup(func() { Expect([]error{input.Close(), put.Wait()}).To(HaveEach(Succeed())) })
		Expect(fmt.Fprintln(input, strings.Repeat("x", int(large)))).Error().NotTo(HaveOccurred())

		Expect(len(s.output("B", "get", "Q", "--count", "1", "--wait", "2m", "--raw"))).To(BeEquivalentTo(large))
		Eventually(ownMemory, 2*time.Minute, time.Second/4).WithArguments(s.processes["B"]).Should(BeNumerically("<", large*2/3))
	})
})
