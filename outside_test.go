package mqesim_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func contents(path string) string {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

var _ = Describe("A module outside the checkout", func() {
	It("tests a topology with Ginkgo, and catches a consumer that acts before it confirms", func() {
		here, err := os.Getwd()
		Expect(err).NotTo(HaveOccurred())
		folder := GinkgoT().TempDir()
		Expect(os.CopyFS(folder, os.DirFS("testdata/outside"))).To(Succeed())
		// With this module's own requirements, all that it needs is in the module cache.
		for name, text := range map[string]string{"go.mod": contents("go.mod"), "go.sum": contents("go.sum")} {
			Expect(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600)).To(Succeed())
		}
		goTool := func(arguments ...string) string {
			command := exec.Command("go", arguments...)
			command.Dir, command.Env = folder, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
			out, err := command.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), string(out))
			return string(out)
		}
		goTool("mod", "edit", "-module", "example.com/shop", "-require", module+"@v0.0.0", "-replace", module+"="+here)
		printed := goTool("test", "-v", "-vet=off", ".")
		_, shown, _ := strings.Cut(contents("docs/go-api.md"), "```text\n")
		shown, _, _ = strings.Cut(shown, "```")
		words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		Expect(shown).To(HavePrefix("FAIL"))
		Expect(words(printed)).To(ContainSubstring(words(shown)))
		Expect(printed).To(And(
			ContainSubstring("--- PASS: TestShop"), ContainSubstring("1 Passed"),
			ContainSubstring("--- PASS: TestBillingChargesTwiceAfterACrash"), ContainSubstring("1 extra copy among 40 messages"),
		))
	})

	It("needs fewer than 30 lines for the first, which the docs show", func() {
		test := contents("testdata/outside/shop_test.go")
		Expect(strings.Count(test, "\n")).To(BeNumerically("<", 30))
		Expect(contents("docs/go-api.md")).To(ContainSubstring(test))
	})
})
