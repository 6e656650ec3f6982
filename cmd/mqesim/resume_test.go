package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func contents(path ...string) []byte {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join(path...))
	Expect(err).NotTo(HaveOccurred())
	return text
}

var _ = Describe("A study that is killed half way", func() {
	It("leaves the old result, and resumes to the same bytes without repeating a run", func() {
		const runs = 600
		shop, err := filepath.Abs("../../scenarios/examples/shop.toml")
		Expect(err).NotTo(HaveOccurred())
		studyIn := func(folder string) *exec.Cmd {
			command := exec.Command("mqesim", "study", shop, "--vary", "link.floor.loss=0%,1%", "--seeds", fmt.Sprint(runs/2), "--json", "r.json", "--csv", "r.csv", "--html", "r.html")
			command.Dir = folder
			return command
		}
		plain, folder := GinkgoT().TempDir(), GinkgoT().TempDir()
		Expect(studyIn(plain).Run()).To(Succeed())
		Expect(os.WriteFile(filepath.Join(folder, "r.json"), []byte("old"), 0o600)).To(Succeed())

		checkpoints := func() []string {
			found, _ := filepath.Glob(filepath.Join(folder, ".mqesim-*.checkpoint"))
			return found
		}
		finished := func() int {
			if found := checkpoints(); len(found) > 0 {
				return bytes.Count(contents(found[0]), []byte("}\n"))
			}
			return 0
		}
		killed := studyIn(folder)
		killed.Args = append(killed.Args, "--jobs", "1")
		Expect(killed.Start()).To(Succeed())
		Eventually(finished, 2*time.Minute, time.Millisecond).Should(BeNumerically(">", runs/2))
		Expect(killed.Process.Kill()).To(Succeed())
		Expect(killed.Wait()).NotTo(Succeed())
		Expect(string(contents(folder, "r.json"))).To(Equal("old"))

		// A power cut might also have torn the last run, and changed a digit of the first.
		kept := contents(checkpoints()[0])
		kept = bytes.Replace(kept[:bytes.LastIndex(kept, []byte("}\n"))], []byte("[300,"), []byte("[301,"), 1)
		Expect(os.WriteFile(checkpoints()[0], kept, 0o600)).To(Succeed())
		sound := finished() - 1

		Expect(studyIn(folder).CombinedOutput()).To(And(
			ContainSubstring("Resuming, with %d of %d runs done.", sound, runs), ContainSubstring("Made %d runs", runs-sound)))
		for _, name := range []string{"r.json", "r.csv", "r.html"} {
			Expect(bytes.Equal(contents(folder, name), contents(plain, name))).To(BeTrue(), name)
		}
		Expect(filepath.Glob(filepath.Join(folder, ".mqesim-*"))).To(BeEmpty())
	})
})
