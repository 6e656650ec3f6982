package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/cpu"
)

// resultOf runs scenarios that use every adapter, impairment and kind of fault. They need not pass.
func resultOf(program, jobs string) string {
	GinkgoHelper()
	return jsonOf(program, "run", "testdata/stormy.toml", "../../scenarios/examples", "--seeds", "2", "--jobs", jobs) +
		jsonOf(program, "study", "testdata/stormy.toml", "--vary", "flow.down.expiry=40s,10m", "--seeds", "4", "--jobs", jobs)
}

func jsonOf(program string, arguments ...string) string {
	GinkgoHelper()
	command := exec.Command(program, append(arguments, "--json", "-")...)
	command.Stderr = GinkgoWriter
	out, err := command.Output()
	Expect(command.ProcessState.ExitCode()).To(BeElementOf(0, 1), "%v", err)
	Expect(string(out)).To(ContainSubstring(`"scenario":"stormy"`))
	return string(out)
}

var _ = Describe("The JSON", func() {
	reference := sync.OnceValue(func() string { return resultOf("mqesim", "1") })

	It("is the same bytes whatever --jobs", func() {
		Expect(resultOf("mqesim", "5")).To(Equal(reference()))
	})

	DescribeTable("is the same bytes from a build for",
		func(target string, runsHere bool) {
			if os.Getenv("MQESIM_CROSS_BUILDS") == "" {
				Skip("set MQESIM_CROSS_BUILDS=1 to compile for other processors")
			}
			if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || !runsHere {
				Skip("this machine cannot run that build")
			}
			program := filepath.Join(GinkgoT().TempDir(), "mqesim")
			build := exec.Command("go", "build", "-o", program, ".")
			build.Env, build.Stderr = append(os.Environ(), target), GinkgoWriter
			Expect(build.Run()).To(Succeed())
			Expect(resultOf(program, "2")).To(Equal(reference()))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "GOFLAGS=-pgo=auto", true),
		Entry(nil, "GOAMD64=v1", true),
		Entry(nil, "GOAMD64=v3", cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2),
		Entry(nil, "GOARCH=386", true),
	)
})
