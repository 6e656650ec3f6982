package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "write what the commands print into the pages that show them")

const clone = "../.."

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	// fileName is the first line of a TOML block.
	fileName = regexp.MustCompile(`^# (Add to )?(\S+\.toml)\n`)
	hasFlow  = regexp.MustCompile(`(?m)^(\[\[flow\]\]|flow =)`)
	// pace and progress differ each time, so the pages leave them out.
	pace = regexp.MustCompile(`(?m)^((Simulated .* a second\)|Hunted for .*|Made .* runs? in .*)\.|\w+ing: .* left)\n`)
	// beyond are the commands that no test of a page runs. They are the tests and the builds, which CI runs
	// itself, or they need IBM MQ, a cluster or GitHub.
	beyond = regexp.MustCompile(`(?m)^(\w+=('[^']*'|\S*) )*(go (test|install|mod|run \./cmd/release)|tar|dmpmqcfg|\S*slurm/submit\.sh|docker|gh) `)
)

// figuresPage has only benchmarks.
const figuresPage = "performance.md"

// testedGo are the tests that the pages take their Go from.
var testedGo = []string{"example_test.go", "handle_test.go", "testdata/outside/shop_test.go", "engine/host/example_test.go"}

func pages() []string {
	paths, _ := filepath.Glob(filepath.Join(clone, "docs", "*.md")) // The pattern is sound.
	return append(paths, filepath.Join(clone, "README.md"), filepath.Join(clone, "CHANGELOG.md"))
}

func textOf(path string) string {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// reader does what a page says, in a folder of its own.
type reader struct{ folder string }

// follow returns the page as it should be.
func (r reader) follow(page string) string {
	rest := page
	return fenced.ReplaceAllStringFunc(page, func(block string) string {
		_, rest, _ = strings.Cut(rest, block)
		parts := fenced.FindStringSubmatch(block)
		switch language, text := parts[1], parts[2]; language {
		case "console":
			return "```console\n" + r.transcript(text) + "```"
		case "sh":
			r.succeed(text)
		case "toml":
			r.save(text, rest)
		case "yaml":
			r.runJob(text)
		case "go":
			Expect(slices.ContainsFunc(testedGo, func(path string) bool {
				return strings.Contains(unindented(textOf(filepath.Join(clone, path))), unindented(text))
			})).To(BeTrue(), "No test has this code:\n"+text)
		case "text": // outside_test.go holds it against what is printed
			Expect(text).To(HavePrefix("FAIL  shop"))
		default:
			Fail("No test knows what to do with this:\n" + block)
		}
		return block
	})
}

func unindented(code string) string { return regexp.MustCompile(`(?m)^\t+`).ReplaceAllString(code, "") }

func (r reader) shell(script string) *exec.Cmd {
	command := exec.Command("bash", "-e", "-c", script)
	command.Dir = r.folder
	if typed, inClone := strings.CutPrefix(script, "go run ./cmd/mqesim"); inClone {
		command.Args[3], command.Dir = "mqesim"+typed, clone
	}
	return command
}

func (r reader) transcript(shown string) string {
	var actual strings.Builder
	for line := range strings.Lines(shown) {
		if typed, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			out, _ := r.shell(typed).CombinedOutput() // The pages show failures too.
			actual.WriteString(line + pace.ReplaceAllString(string(out), ""))
		}
	}
	return actual.String()
}

// optional are the programs that a page may name, and a machine may lack.
var optional = regexp.MustCompile(`\b(jq|git) `)

func (r reader) succeed(script string) {
	if beyond.MatchString(script) {
		return
	}
	if need := optional.FindStringSubmatch(script); need != nil {
		if _, err := exec.LookPath(need[1]); err != nil {
			AddReportEntry("not run, for want of "+need[1], script)
			return
		} else if need[1] == "git" {
			script = commitAll + script
		}
	}
	out, err := r.shell("set -o pipefail\n" + script).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), script+string(out))
}

const commitAll = `unset "${!GIT_@}"; export GIT_CONFIG_GLOBAL=/dev/null
git init -q -b main; git add -A; git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m all
`

// save writes a file, or adds to one or to the example of that name. If no later command reads it, it must pass.
func (r reader) save(text, rest string) {
	named := fileName.FindStringSubmatch(text)
	Expect(named).NotTo(BeNil(), "Begin this with # NAME.toml, or # Add to NAME.toml:\n"+text)
	name, path := named[2], filepath.Join(r.folder, named[2])
	if named[1] != "" {
		r.succeed(fmt.Sprintf("[ -e %s ] || mqesim init %s", name, strings.TrimSuffix(name, ".toml")))
		text = textOf(path) + "\n" + text
	}
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	switch {
	case regexp.MustCompile(`(?m)^(\$ )?mqesim \w+ ` + regexp.QuoteMeta(name)).MatchString(rest):
	case hasFlow.MatchString(text):
		r.succeed("mqesim run " + name)
	default:
		r.succeed("mqesim check " + name)
	}
}

// runJob runs the commands of a job for GitHub or GitLab.
func (r reader) runJob(text string) {
	var file struct {
		Jobs    map[string]struct{ Steps []struct{ Run string } }
		Network struct{ Script []string }
	}
	Expect(yaml.Unmarshal([]byte(text), &file)).To(Succeed())
	commands := file.Network.Script
	for _, step := range file.Jobs["network"].Steps {
		commands = append(commands, step.Run)
	}
	script := strings.Join(slices.DeleteFunc(commands, beyond.MatchString), "\n")
	Expect(script).To(ContainSubstring("mqesim run"))
	r.succeed(fmt.Sprintf("BASE=main RUNNER_TEMP=%q GITHUB_STEP_SUMMARY=summary.md\n%s", GinkgoT().TempDir(), script))
}

var (
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(path string) (anchors []string) {
	for _, found := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(textOf(path), ""), -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(found[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

var _ = Describe("In the manual,", func() {
	for _, path := range slices.DeleteFunc(pages(), func(path string) bool { return filepath.Base(path) == figuresPage }) {
		It(filepath.Base(path)+" has examples that work, and shows what they print", func() {
			if _, err := exec.LookPath("bash"); err != nil {
				Skip("the pages are written for bash")
			}
			page := textOf(path)
			actual := reader{GinkgoT().TempDir()}.follow(page)
			if *update {
				Expect(os.WriteFile(path, []byte(actual), 0o600)).To(Succeed())
				return
			}
			Expect(actual).To(Equal(page), "If the change is meant, run: go test ./cmd/mqesim -run TestCommand -update")
		})
	}

	It("every link leads somewhere", func() {
		var broken []string
		for _, path := range pages() {
			for _, found := range link.FindAllStringSubmatch(fenced.ReplaceAllString(textOf(path), ""), -1) {
				target := path
				if found[1] != "" {
					target = filepath.Join(filepath.Dir(path), found[1])
				}
				if _, err := os.Stat(target); err != nil || found[2] != "" && !slices.Contains(anchorsOf(target), found[2]) {
					broken = append(broken, filepath.Base(path)+": "+found[0])
				}
			}
		}
		Expect(broken).To(BeEmpty())
	})

	It("the README lists every page", func() {
		for _, path := range pages() {
			if filepath.Base(filepath.Dir(path)) == "docs" {
				Expect(textOf(filepath.Join(clone, "README.md"))).To(ContainSubstring("(docs/" + filepath.Base(path) + ")"))
			}
		}
	})
})
