package main

import (
	"errors"
	"os"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/reports"
)

// complain leaves a problem's file and line first on its line, where editors look for them.
func complain(err error) {
	text := strings.TrimSpace(err.Error())
	if !errors.As(err, new(source.Problems)) {
		text = "mqesim: " + text
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\n\t", "\n  "), "\n") {
		remark("%s", line)
	}
}

// remark writes a line to standard error.
func remark(format string, arguments ...any) {
	page := reports.NewPage(os.Stderr, false)
	page.Line(reports.Plain(format, arguments...))
	_ = page.Flush() // There is nowhere left to say that it failed.
}
