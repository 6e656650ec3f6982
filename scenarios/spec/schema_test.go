package spec_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/scenarios/spec"
)

const mendSample = "the reader asks for it only in some files; add such a table to the sample in scenarios/spec/schema.go"

var schemaText = sync.OnceValue(func() string {
	text, err := json.Marshal(spec.Schema())
	Expect(err).NotTo(HaveOccurred())
	return string(text)
})

var validator = sync.OnceValue(func() *jsonschema.Schema {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schemaText()))
	Expect(err).NotTo(HaveOccurred())
	compiler := jsonschema.NewCompiler()
	Expect(compiler.AddResource("schema.json", document)).To(Succeed())
	return compiler.MustCompile("schema.json")
})

func validate(text string) error {
	var document any
	Expect(toml.Unmarshal([]byte(text), &document)).To(Succeed())
	return validator().Validate(document)
}

// eachFile visits the project's files that have one of some extensions.
func eachFile(extensions string, visit func(path, text string)) {
	Expect(filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if extension := filepath.Ext(path); err == nil && extension != "" && strings.Contains(extensions+" ", extension+" ") && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(path)
			visit(path, string(text))
		}
		return err
	})).To(Succeed())
}

var _ = Describe("The schema", func() {
	It("has every key that the reader's source asks for", func() {
		asking := regexp.MustCompile(`(?:tomlfile\.(?:Read|Need)\(\w+, |\.Tables?\()"(\w+)", `)
		keys := 0
		eachFile(".go", func(path, text string) {
			for _, found := range asking.FindAllStringSubmatch(text, -1) {
				if slashed := filepath.ToSlash(path); !strings.HasSuffix(path, "_test.go") && (strings.Contains(slashed, "/spec/") || strings.Contains(slashed, "/topologies/")) {
					keys++
					Expect(strings.Contains(schemaText(), `"`+found[1]+`":{`)).To(BeTrue(), "The schema lacks the key %q of %s: %s", found[1], path, mendSample)
				}
			}
		})
		Expect(keys).To(BeNumerically(">", 150))
	})

	It("knows the keys of every table, and what each takes", func() {
		Expect(regexp.MustCompile(`.{0,80}("additionalProperties":false}|:{})`).FindString(schemaText())).To(BeEmpty(), mendSample)
	})

	It("accepts whatever the reader does among the project's files, docs and tests", func() {
		quoted := regexp.MustCompile("(?s)```toml\n(.*?)```|`([^`]*\\[[^`]*)`|\\.toml --\n(.*?)(?:\n-- |\\z)")
		accepted := 0
		check := func(path, text string, err error) {
			if err == nil {
				accepted++
				Expect(validate(text)).To(Succeed(), "%s has a key that the schema lacks: %s", path, mendSample)
			}
		}
		eachFile(".toml", func(path, text string) {
			_, err := spec.LoadOpen(nil, path, nil)
			check(path, text, err)
		})
		eachFile(".md .txtar .go", func(path, text string) {
			for _, found := range quoted.FindAllStringSubmatch(text, -1) {
				if block := strings.Join(found[1:], ""); strings.Contains(block, "qmgr") && !strings.Contains(block, "000") {
					_, err := spec.LoadText([]byte(block), source.Position{File: path}, nil)
					check(path, block, err)
				}
			}
		})
		Expect(accepted).To(BeNumerically(">", 100))
	})

	It("takes fixed words in any letter case, and one item for a list", func() {
		Expect(validate(`qmgr = [{ name = "A", role = "Client", aliases = "B" }]`)).To(Succeed())
	})

	DescribeTable("refuses, as the reader does,",
		func(text, where string) {
			_, err := spec.LoadText([]byte(text), source.Position{File: "bad.toml"}, nil)
			Expect(err).To(HaveOccurred())
			Expect(validate(text)).To(MatchError(ContainSubstring(where)))
		},
		Entry("an unknown key", `qmgr = [{ name = "A", queues = [{ name = "Q", max_dept = 1 }] }]`, "max_dept"),
		Entry("an unknown word", `qmgr = [{ name = "A", role = "clients" }]`, "/qmgr/0/role"),
		Entry("a value of the wrong kind", `qmgr = [{ name = "A", external = "true" }]`, "/qmgr/0/external"),
		Entry("a missing key", `qmgr = [{ role = "client" }]`, "missing property 'name'"),
		Entry("a link with three sides", "qmgr = [{ name = 'A', count = 3 }]\nlink = [{ between = ['A1', 'A2', 'A3'] }]", "/link/0/between"),
	)
})
