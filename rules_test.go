package mqesim_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestMqesim(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The Go API and the house rules")
}

const module = "github.com/mqesim/mqesim"

// matchersFolder is a client of the Go API, as the command is, so it has a layer of its own.
const matchersFolder = "reports/matchers"

// layers may each import those after them. The root is ".".
var layers = []string{"cmd", matchersFolder, ".", "reports", "scenarios", "faults", "sim", "topologies", "engine", "internal"}

// file is a source file that is not a test.
type file struct {
	name   string
	syntax *ast.File
}

// sources reads the files itself, so that go test knows when its cached result is stale.
var sources = sync.OnceValue(func() (files []file) {
	Expect(filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			syntax, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			files = append(files, file{filepath.ToSlash(name), syntax})
			return err
		}
		return nil
	})).To(Succeed())
	return files
})

func under(folder string) []file {
	GinkgoHelper()
	files := slices.DeleteFunc(slices.Clone(sources()), func(f file) bool { return !within(f.name, folder) })
	Expect(files).NotTo(BeEmpty())
	return files
}

func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

func (f file) imports() (paths []string) {
	for _, spec := range f.syntax.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	return paths
}

// folderOf gives the folder of one of the module's own packages.
func folderOf(importPath string) (folder string, own bool) {
	return path.Clean("./" + strings.TrimPrefix(importPath, module)), within(importPath, module)
}

func layerOf(folder string) int {
	GinkgoHelper()
	top, _, _ := strings.Cut(folder, "/")
	if folder == matchersFolder {
		top = folder
	}
	Expect(layers).To(ContainElement(top))
	return slices.Index(layers, top)
}

// reach returns what some files import, directly or through the module's own packages.
func reach(files []file) (paths []string) {
	for i := 0; i < len(files); i++ {
		for _, imported := range files[i].imports() {
			if slices.Contains(paths, imported) {
				continue
			}
			paths = append(paths, imported)
			folder, own := folderOf(imported)
			for _, f := range sources() {
				if own && path.Dir(f.name) == folder {
					files = append(files, f)
				}
			}
		}
	}
	return paths
}

func anyWithin(folders ...string) OmegaMatcher {
	return ContainElement(Satisfy(func(name string) bool { return within(name, folders...) }))
}

var _ = Describe("The code", func() {
	It("imports one way", func() {
		for _, f := range sources() {
			for _, imported := range f.imports() {
				if folder, own := folderOf(imported); own {
					Expect(layerOf(folder)).To(BeNumerically(">=", layerOf(path.Dir(f.name))), "%s imports %s", f.name, imported)
				}
			}
		}
	})

	It("keeps the ledger apart from the engine and the simulator", func() {
		Expect(reach(under("scenarios/ledger"))).NotTo(anyWithin(module+"/engine", module+"/sim"))
	})

	It("links no test library into the command or the Go API", func() {
		listed, err := exec.Command("go", "list", "-deps", "./cmd/mqesim", ".").Output()
		Expect(err).NotTo(HaveOccurred())
		linked := strings.Fields(string(listed))
		Expect(linked).To(ContainElement(module + "/engine"))
		Expect(linked).NotTo(anyWithin("testing", "github.com/onsi", "pgregory.net/rapid", "github.com/rogpeppe/go-internal"))
	})
})

// pureEngine leaves out the one part that joins it to the real world.
func pureEngine() []file {
	return slices.DeleteFunc(under("engine"), func(f file) bool { return within(f.name, "engine/host") })
}

var _ = Describe("The engine", func() {
	It("has no I/O, locks or randomness of its own", func() {
		Expect(reach(pureEngine())).NotTo(anyWithin("os", "net", "sync", "syscall", "math/rand", "crypto/rand"))
	})

	It("starts no goroutine, and never reads the clock", func() {
		clock := []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
		for _, f := range pureEngine() {
			for node := range ast.Preorder(f.syntax) {
				switch node := node.(type) {
				case *ast.GoStmt:
					Fail(f.name + " starts a goroutine")
				case *ast.ImportSpec:
					Expect(node.Name != nil && node.Path.Value == `"time"`).To(BeFalse(), "%s renames package time", f.name)
				case *ast.SelectorExpr:
					if owner, named := node.X.(*ast.Ident); named && owner.Name == "time" {
						Expect(node.Sel.Name).NotTo(BeElementOf(clock), f.name)
					}
				}
			}
		}
	})
})
