package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var update = flag.Bool("update", false, "write what the commands print into the pages that show them")

var (
	// step is a console block, or a TOML block whose first line is a comment with its file's name.
	step = regexp.MustCompile("(?ms)^```(?:console\n(.*?)|toml\n(# (\\S+\\.toml)\n.*?))^```$")
	// pace and progress differ each time, so the pages leave them out.
	pace = regexp.MustCompile(`(?m)^((Simulated .* a second\)|Hunted for .*|Made .* runs? in .*)\.|\w+ing: .* left)\n`)
)

// follow does what a page says in a folder, and returns the page as it should be.
func follow(page, folder string) string {
	return step.ReplaceAllStringFunc(page, func(block string) string {
		parts := step.FindStringSubmatch(block)
		if name := parts[3]; name != "" {
			Expect(os.WriteFile(filepath.Join(folder, name), []byte(parts[2]), 0o600)).To(Succeed())
			return block
		}
		return "```console\n" + transcript(parts[1], folder) + "```"
	})
}

func transcript(shown, folder string) string {
	var actual strings.Builder
	for line := range strings.Lines(shown) {
		if typed, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			shell := exec.Command("sh", "-c", strings.Replace(typed, "go run ./cmd/mqesim", "mqesim", 1))
			shell.Dir = folder
			out, _ := shell.CombinedOutput() // The pages show failures too.
			actual.WriteString(line + pace.ReplaceAllString(string(out), ""))
		}
	}
	return actual.String()
}

var _ = DescribeTable("The docs show what the commands print",
	func(path string, inClone bool) {
		if _, err := exec.LookPath("sh"); err != nil {
			Skip("the pages are written for a POSIX shell")
		}
		folder := "../.."
		if !inClone {
			folder = GinkgoT().TempDir()
		}
		page, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		Expect(string(page)).To(ContainSubstring("```console\n$ "))
		actual := follow(string(page), folder)
		if *update {
			Expect(os.WriteFile(path, []byte(actual), 0o600)).To(Succeed())
			return
		}
		Expect(actual).To(Equal(string(page)), "If the change is meant, run: go test ./cmd/mqesim -update")
	},
	Entry("in the README", "../../README.md", true),
	Entry("in the tutorial", "../../docs/tutorial.md", false),
	Entry("in the tutorial on real servers", "../../docs/serve-tutorial.md", false),
	Entry("in the page on IBM MQ", "../../docs/ibm-mq.md", false),
	Entry("in the page on administration", "../../docs/admin.md", false),
	Entry("in the page on security", "../../docs/security.md", false),
	Entry("in the page on hunt", "../../docs/hunt.md", false),
	Entry("in the page on explain", "../../docs/explain.md", false),
	Entry("in the page on sizing", "../../docs/sizing.md", false),
	Entry("in the page on check", "../../docs/check.md", false),
	Entry("in the page on route and diff", "../../docs/route.md", false),
	Entry("in the command reference", "../../docs/commands.md", false),
)
