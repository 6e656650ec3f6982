package reports

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/mqesim/mqesim/internal/source"
)

// Page takes lines of text. Whatever they hold, it passes on nothing that a terminal would obey
// but its own colours.
type Page struct {
	out    *bufio.Writer
	colour bool
}

// NewPage makes a page, which the caller must Flush.
func NewPage(to io.Writer, colour bool) *Page { return &Page{bufio.NewWriter(to), colour} }

// Span is part of a line, in one style.
type Span struct {
	text  string
	style style
}

// style is the parameter of an ANSI "select graphic rendition" sequence.
type style string

// Plain formats ordinary text.
func Plain(format string, arguments ...any) Span { return Span{fmt.Sprintf(format, arguments...), ""} }

// Good formats text that tells of success.
func Good(format string, arguments ...any) Span { return Plain(format, arguments...).in("1;32") }

// Bad formats text that tells of failure.
func Bad(format string, arguments ...any) Span { return Plain(format, arguments...).in("1;31") }

// Warning formats text that deserves a second look.
func Warning(format string, arguments ...any) Span { return Plain(format, arguments...).in("33") }

func (s Span) in(style style) Span { return Span{s.text, style} }

// Line writes one line.
func (p *Page) Line(spans ...Span) {
	for _, span := range spans {
		text := source.Printable(span.text)
		if p.colour && span.style != "" {
			text = "\x1b[" + string(span.style) + "m" + text + "\x1b[0m"
		}
		_, _ = p.out.WriteString(text) // Flush returns the first error.
	}
	_ = p.out.WriteByte('\n')
}

// Flush writes what is waiting, and returns the first error that any line met.
func (p *Page) Flush() error { return p.out.Flush() }

// TextOf is what something writes on a page without colour.
func TextOf(write func(*Page)) string {
	var text strings.Builder
	page := NewPage(&text, false)
	write(page)
	_ = page.Flush() // A Builder never fails.
	return text.String()
}

// Columns writes some rows, lined up.
func (p *Page) Columns(rows [][]string) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = fmt.Fprint(columns, source.Printable(cell), "\t") // A Builder never fails.
		}
		_, _ = fmt.Fprintln(columns)
	}
	_ = columns.Flush()
	for line := range strings.Lines(text.String()) {
		p.Line(Plain("%s", strings.TrimRight(line, " \n")))
	}
}
