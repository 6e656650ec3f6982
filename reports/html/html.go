// Package html writes a run, or a study, as one page that needs no other file, no script and no network.
//
// Users' text reaches a page only through html/template, which escapes it.
package html

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"count": units.FormatCount, "counted": units.Counted, "split": strings.SplitAfter}
	return template.Must(template.New("").Funcs(functions).ParseFS(templateFiles, "templates/*"))
})

func render(to io.Writer, name string, page any) error {
	return templates().ExecuteTemplate(to, name, page)
}

// table is rows of text under titles. The first Names columns are words, and the rest figures.
type table struct {
	ID     string
	Titles []string
	Names  int
	Rows   []row
	// More counts the rows that were left out.
	More int64
}

type row struct {
	Cells []string
	Bad   bool
}

// mostRows keeps a page small whatever the network.
const mostRows = 40

func (t *table) add(bad bool, cells ...string) {
	if len(t.Rows) < mostRows || bad && len(t.Rows) < 2*mostRows {
		t.Rows = append(t.Rows, row{cells, bad})
	} else {
		t.More++
	}
}

func duration[T ~int64](d T) string { return units.FormatDuration(time.Duration(d)) }

// shorten cuts the middle out of a name that must fit a drawing.
func shorten(name string, most int) string {
	letters := []rune(source.Printable(name))
	if len(letters) <= most {
		return string(letters)
	}
	return string(letters[:most/2]) + "…" + string(letters[len(letters)-(most-1)/2:])
}
