package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestRelease(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Release")
}

func outputOf(folder, program string, arguments ...string) string {
	GinkgoHelper()
	command := exec.Command(program, arguments...)
	command.Dir, command.Stderr = folder, GinkgoWriter
	out, err := command.Output()
	Expect(err).NotTo(HaveOccurred())
	return string(out)
}

var _ = Describe("A release", func() {
	var scratch, program string
	BeforeEach(func() {
		GinkgoT().Chdir("../..")
		scratch = GinkgoT().TempDir()
		program = filepath.Join(scratch, "built")
		Expect(os.WriteFile(program, []byte("#!/bin/sh\necho it runs\n"), 0o600)).To(Succeed())
	})
	pack := func(system string) []byte {
		archive, err := formatFor(system).pack("mqesim_v1", program, os.DirFS("."))
		Expect(err).NotTo(HaveOccurred())
		return archive
	}

	It("for Windows is a zip file, with the program and the manual in one folder", func() {
		packed := pack("windows")
		archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		Expect(err).NotTo(HaveOccurred())
		Expect(fs.Glob(archive, "*/*")).To(ConsistOf("mqesim_v1/mqesim.exe", "mqesim_v1/README.md", "mqesim_v1/CHANGELOG.md", "mqesim_v1/docs"))
		Expect(fs.ReadFile(archive, "mqesim_v1/docs/tutorial.md")).To(ContainSubstring("mqesim run"))
	})

	It("for other systems unpacks with tar to a program that may be run", func() {
		if runtime.GOOS == "windows" {
			Skip("it needs a POSIX shell")
		}
		Expect(os.WriteFile(filepath.Join(scratch, "a.tar.gz"), pack("darwin"), 0o600)).To(Succeed())
		outputOf(scratch, "tar", "xzf", "a.tar.gz")
		Expect(outputOf(scratch, filepath.Join(scratch, "mqesim_v1", "mqesim"))).To(Equal("it runs\n"))
	})

	It("refuses a target with no processor", func() {
		Expect(release([]string{"linux"}, scratch)).To(MatchError("linux: a target is written like linux/amd64"))
	})

	It("runs an example outside the clone, and has the checksum that it lists", func() {
		if os.Getenv("MQESIM_CROSS_BUILDS") == "" || runtime.GOOS == "windows" {
			Skip("set MQESIM_CROSS_BUILDS=1 to build a release, on a system with tar")
		}
		Expect(release([]string{runtime.GOOS + "/" + runtime.GOARCH}, scratch)).To(Succeed())
		archives, err := filepath.Glob(filepath.Join(scratch, "*.tar.gz"))
		Expect(archives, err).To(HaveLen(1))
		packed, err := os.ReadFile(archives[0])
		Expect(err).NotTo(HaveOccurred())
		Expect(os.ReadFile(filepath.Join(scratch, "SHA256SUMS"))).To(BeEquivalentTo(fmt.Sprintf("%x  %s\n", sha256.Sum256(packed), filepath.Base(archives[0]))))

		outputOf(scratch, "tar", "xzf", archives[0])
		mqesim, network := filepath.Join(strings.TrimSuffix(archives[0], ".tar.gz"), "mqesim"), GinkgoT().TempDir()
		outputOf(network, mqesim, "init")
		Expect(outputOf(network, mqesim, "run", ".")).To(HavePrefix("PASS"))
	})
})
