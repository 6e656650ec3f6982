package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestProfile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "profile")
}

var _ = Describe("The command's profile", func() {
	var samples *profile.Profile
	BeforeEach(func() {
		data, err := os.ReadFile("../mqesim/default.pgo")
		Expect(err).NotTo(HaveOccurred())
		samples, err = profile.ParseData(data)
		Expect(err).NotTo(HaveOccurred())
	})

	It("names no path of the machine that it was taken on", func() {
		Expect(samples.Function).To(HaveEach(HaveField("Filename", Not(HavePrefix("/")))))
		Expect(samples.Mapping).To(Or(BeEmpty(), HaveEach(HaveField("File", BeEmpty()))))
	})

	It("is mostly of functions that are still where they were", func() {
		own, found := 0, 0
		for _, function := range samples.Function {
			if path, ours := strings.CutPrefix(function.Filename, "github.com/mqesim/mqesim/"); ours {
				if own++; declares(filepath.Join("../..", path), function.Name) {
					found++
				}
			}
		}
		Expect(found).To(BeNumerically(">", max(100, own*3/4)), "run: go run ./cmd/profile")
	})
})

// declares reports whether a file has a function that is a part of a name in a profile.
func declares(path, name string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".-[", r) })
	return err == nil && slices.ContainsFunc(file.Decls, func(declared ast.Decl) bool {
		function, is := declared.(*ast.FuncDecl)
		return is && slices.Contains(parts, function.Name.Name)
	})
}
