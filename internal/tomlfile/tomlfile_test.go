package tomlfile_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

func TestTOMLFile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "tomlfile")
}

func open(text string) (*tomlfile.Table, *source.Report) {
	report := &source.Report{}
	root, err := tomlfile.Open(fstest.MapFS{"f": {Data: []byte(text)}}, "f", report)
	if report.Err() == nil && err != nil {
		report.Add(source.Position{File: "f"}, "%v", err)
	}
	return root, report
}

func agreesWithDecoder(g Gomega, text string) {
	_, report := open(text)
	reference := toml.Unmarshal([]byte(text), new(map[string]any))
	g.Expect(report.Err() == nil).To(Equal(reference == nil), "%q: %v, but the library says %v", text, report.Err(), reference)
}

var _ = It("allows the definitions that the library's own decoder allows", func() {
	key := rapid.StringMatching(`[ab](\.[ab]){0,2}`)
	line := rapid.Custom(func(t *rapid.T) string {
		shape := rapid.SampledFrom([]string{"[K]", "[[K]]", "K = 1", "K = []", "K = [{}]", "K = { L = 1 }", "K = { L = 1, M = {} }"})
		return strings.NewReplacer("K", key.Draw(t, "key"), "L", key.Draw(t, "inner"), "M", key.Draw(t, "other")).Replace(shape.Draw(t, "shape"))
	})
	property.Check(5000, func(t *rapid.T, g Gomega) {
		agreesWithDecoder(g, strings.Join(rapid.SliceOfN(line, 1, 5).Draw(t, "lines"), "\n"))
	})
})

var _ = DescribeTable("a file that is not TOML, or is past a limit, is refused",
	func(text, want string) {
		_, report := open(text)
		Expect(report.Err()).To(MatchError(MatchRegexp(want)))
	},
	Entry("for an open string", "a = 1\n\nb = \"x\nc = 2", "^f:3: not valid TOML"),
	Entry("for an open list", "a = 1\nb = [1,", "^f:2: not valid TOML"),
	Entry("for a bare word", "adapter = tcp", "^f:1: .*quotation marks"),
	Entry("for curly quotation marks", "a = “b”", "^f:1: .*U\\+201C.*straight quotation marks"),
	Entry("for a no-break space", "a =\u00a01", "^f:1: .*U\\+00A0.*plain spaces"),
	Entry("for another encoding", "\n# D\xe9p\xf4t", "^f:2: .*save the file as UTF-8"),
	Entry("for a key given twice", "a = 1\nb = 2\na = 3", `^f:3: "a" is defined twice; the first is on line 1$`),
	Entry("for a key given twice among many", "z.a=1\nz."+strings.Join(strings.Split("bcdefghijklmnopqrstuvwxyzBCDEFGHIJKLa", ""), "=1\nz.")+"=1", `^f:38: "a" is defined twice`),
	Entry("for deep lists", "a = "+strings.Repeat("[", 100_000), "^f:1: .*limit of 32 levels"),
	Entry("for deep tables", "a = "+strings.Repeat("{a=", 40)+"1"+strings.Repeat("}", 40), "^f:1: .*limit of 32 levels"),
	Entry("for deep keys", "\n["+strings.Repeat("a.", 40)+"a]", "^f:2: .*limit of 32 levels"),
	Entry("for too many values", "a = ["+strings.Repeat("1,", tomlfile.MaxMarks)+"]", "^f:1: .*limit of 1,500,000"),
	Entry("for its size", strings.Repeat("#", int(tomlfile.MaxFileSize)+1), "limit of 16 MiB"),
)

var _ = DescribeTable("text is the same however it was saved",
	func(save func(string) (string, error)) {
		text, err := save("# note\r\n\r\nname = \"Zürich\"\r\n")
		Expect(err).NotTo(HaveOccurred())
		root, _ := open(text)
		var name string
		tomlfile.Read(root, "name", &name, tomlfile.Name)
		Expect(name).To(Equal("Zürich"))
		Expect(root.Where("name").Line).To(Equal(3))
	},
	Entry("as UTF-8 with a mark", unicode.UTF8BOM.NewEncoder().String),
	Entry("as UTF-16 from Windows", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String),
	Entry("as UTF-16 with the high byte first", unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String),
)

var _ = DescribeTable("a table knows the keys that its reader asks for",
	func(text, want string) {
		root, report := open(text)
		var shape uint8
		tomlfile.Need(root, "shape", &shape, tomlfile.Word[uint8]([]string{"square", "circle"}))
		root.When("shape", shape == 1, "a circle", func() { tomlfile.Need(root, "radius", new(int64), tomlfile.Count) })
		tomlfile.Read(root, "tags", new([]string), tomlfile.List(tomlfile.Text))
		root.Close()
		Expect(report.Err()).To(MatchError(want))
	},
	Entry("and names one that is missing", "shape = 'CIRCLE'", "f:1: the file needs radius"),
	Entry("and one that is out of place", "shape = 'square'\nradius = 1", "f:2: radius means nothing here: it is only for a circle"),
	Entry("and lists them for one unlike any", "shape = 'square'\ncolour = 1", `f:2: the file has no key "colour"; its keys are description, radius, shape and tags`),
	Entry("and says no more of a misspelt key", "shap = 'circle'\nradius = 1", `f:1: the file has no key "shap"; did you mean "shape"?`),
	Entry("nor of a misspelt word", "shape = 'circel'\nradius = 1", `f:1: shape: "circel" is not square or circle; did you mean "circle"?`),
	Entry("and gives each bad item its line", "shape = 'square'\ntags = [\n1,\n'a',\ntrue]",
		"f:3: tags: 1 is not text in quotation marks\nf:5: tags: true is not text in quotation marks"),
)

func FuzzSyntax(f *testing.F) {
	for _, seed := range []string{"[[a]]\nb.c = [{ d = 'e' }]\n[a.f]\n", "a = \"\"\"\nb\"\"\"\n'c' = true # d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Only a key's reader judges the range of a number or a date, and the decoder knows no byte order mark or limit.
		if _, report := open(text); len(text) < 2*tomlfile.MaxNesting && utf8.ValidString(text) && !strings.ContainsAny(text, "0123456789\ufeff") {
			agreesWithDecoder(NewWithT(t), text)
		} else if err := report.Err(); err != nil {
			NewWithT(t).Expect(err).To(MatchError(HavePrefix("f:")))
		}
	})
}

var _ = It("writes a table back as TOML, though a user's own keys need quotation marks", func() {
	const text = `fields = { a = 1, "a.b" = 2, ".c" = 3 }` + "\n"
	root, _ := open(text)
	Expect(string(tomlfile.AppendKeys(nil, []*tomlfile.Table{root}))).To(Equal(text))
})
