package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies/analysis/check"
)

// shown is a command line in the manual, with the folder of the clone in which it is typed.
type shown struct{ page, folder, line string }

// allShown are the lines of the shell blocks, and the code within sentences and tables.
func allShown() (all []shown) {
	inline := regexp.MustCompile("`([^`\n]+)`")
	for _, path := range pages() {
		page, text := filepath.Base(path), textOf(path)
		for _, found := range inline.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			all = append(all, shown{page, clone, found[1]})
		}
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			folder := clone
			for line := range strings.Lines(block[2]) {
				if to, moves := strings.CutPrefix(line, "cd "); moves {
					folder = filepath.Join(clone, strings.Fields(to)[0])
				} else if block[1] == "sh" {
					all = append(all, shown{page, folder, line})
				}
			}
		}
	}
	return all
}

// argument is what follows a flag of go test, without its quotation marks.
func (s shown) argument(flag string) string {
	found := regexp.MustCompile(` ` + flag + ` (?:'([^']*)'|(\S+))`).FindStringSubmatch(s.line)
	return strings.Join(found[min(1, len(found)):], "")
}

func testsIn(folder string) (code string) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*_test.go")) // The pattern is sound.
	for _, path := range paths {
		code += textOf(path)
	}
	return code
}

func allCommands() *cobra.Command {
	root := newRootCommand()
	addCommands(root, nil)
	return root
}

func keysOf(schema *tomlfile.Schema) (keys []string) {
	if schema == nil {
		return nil
	}
	for key, value := range schema.Properties {
		keys = append(append(keys, key), keysOf(value)...)
	}
	for _, form := range schema.AnyOf {
		keys = append(keys, keysOf(form)...)
	}
	return append(keys, keysOf(schema.Items)...)
}

// These hold for the commands that are too slow to run, or that a sentence only mentions.
var _ = Describe("In the manual,", func() {
	It("each go command names a package that is there, and benchmarks that it has", func() {
		goCommand := regexp.MustCompile(`\bgo (?:test|run|install)\b(?: -C (\S+))?(?:.*? (\./[a-z][\w/]*))?`)
		benchmarks := 0
		for _, s := range allShown() {
			found := goCommand.FindStringSubmatch(s.line)
			if found == nil {
				continue
			}
			folder := filepath.Join(s.folder, found[1], found[2])
			Expect(folder).To(BeADirectory(), "%s: %s", s.page, s.line)
			top, _, _ := strings.Cut(s.argument("-bench"), "/")
			for name := range strings.FieldsFuncSeq(top, func(r rune) bool { return r == '|' }) {
				benchmarks++
				declared := regexp.MustCompile(`func Benchmark\w*` + strings.Replace(name, "$", `\(`, 1))
				Expect(declared.MatchString(testsIn(folder))).To(BeTrue(), "%s: there is no benchmark %s for: %s", s.page, name, s.line)
			}
		}
		Expect(benchmarks).To(BeNumerically(">", 10))
	})

	It("each mqesim command has the flags that it is given, and the clone has the files", func() {
		root, typed := allCommands(), regexp.MustCompile(`(?:^|[ (])mqesim ([a-z][^|;&#]*)`)
		root.InitDefaultCompletionCmd()
		for _, s := range allShown() {
			for _, found := range typed.FindAllStringSubmatch(s.line, -1) {
				words := strings.Fields(found[1])
				command, _, err := root.Find(words)
				Expect(err).NotTo(HaveOccurred(), "%s: %s", s.page, s.line)
				for _, word := range words {
					if name, isFlag := strings.CutPrefix(word, "--"); isFlag {
						Expect(command.Flags().Lookup(name)).NotTo(BeNil(), "%s: there is no %s for: %s", s.page, word, s.line)
					} else if strings.Contains(word, "/testdata/") {
						Expect(filepath.Join(s.folder, word)).To(BeAnExistingFile(), "%s: %s", s.page, s.line)
					}
				}
			}
		}
	})

	It("every flag is mentioned", func() {
		var mentioned, missing []string
		for _, path := range pages() {
			mentioned = append(mentioned, regexp.MustCompile(`--[a-z-]+`).FindAllString(textOf(path), -1)...)
		}
		for left := allCommands().Commands(); len(left) > 0; left = slices.Concat(left[1:], left[0].Commands()) {
			left[0].Flags().VisitAll(func(flag *pflag.Flag) {
				if !flag.Hidden && !slices.Contains(mentioned, "--"+flag.Name) {
					missing = append(missing, left[0].CommandPath()+" --"+flag.Name)
				}
			})
		}
		Expect(missing).To(BeEmpty())
	})

	It("every key of the files, and every code of a finding, is mentioned", func() {
		var words []string
		for _, s := range allShown() {
			words = append(words, regexp.MustCompile(`\w+`).FindAllString(s.line, -1)...)
		}
		wanted := keysOf(spec.Schema())
		for _, rule := range check.Rules {
			wanted = append(wanted, string(rule.Code))
		}
		Expect(slices.DeleteFunc(wanted, func(word string) bool { return slices.Contains(words, word) })).To(BeEmpty())
	})
})
