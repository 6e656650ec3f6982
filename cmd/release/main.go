// Release builds an archive of mqesim and its manual for each system, and a file of their checksums.
// Run it from the root of a clone:
//
//	go run ./cmd/release [-out FOLDER] [OS/ARCH...]
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var usualTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "write the archives in `FOLDER`")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = usualTargets
	}
	if err := release(targets, *out); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(targets []string, out string) error {
	if err := os.MkdirAll(out, 0o750); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, archive, err := build(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Print("Wrote ", filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// build names its archive by the version that Go gave the program: the commit's tag, or else its date and hash.
func build(target string) (name string, archive []byte, err error) {
	system, processor, sound := strings.Cut(target, "/")
	if !sound {
		return "", nil, fmt.Errorf("a target is written like %s", usualTargets[0])
	}
	stage, err := os.MkdirTemp("", "mqesim-release")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	packing := formatFor(system)
	program := filepath.Join(stage, packing.program)
	compile := exec.Command("go", "build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", program, "./cmd/mqesim")
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor), os.Stderr
	if err := compile.Run(); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"mqesim", strings.Trim(info.Main.Version, "()"), system, processor}, "_")
	archive, err = packing.pack(folder, program, os.DirFS("."))
	return folder + packing.extension, archive, err
}
