package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/reports/served"
)

// standardOutput is the file name that stands for it.
const standardOutput = "-"

// output is where a command's result goes: text to standard output, and each format where its flag says.
// A command calls addFlag, reads its files through inputs, calls check before its work, and then show or conclude.
type output struct {
	inputs   files.Inputs
	jsonPath string
	json     *format
	formats  []*format
}

// format is a form of the result that a flag can ask for. The command sets write once it has the result.
type format struct {
	flag  string
	path  *string
	write func(io.Writer) error
}

func (o *output) addFlag(command *cobra.Command) {
	o.json = o.addFormat(command, "json", "the result as JSON")
	o.json.path = &o.jsonPath
}

func (o *output) addFormat(command *cobra.Command, flag, what string) *format {
	f := &format{flag: flag, path: new(string)}
	o.formats = append(o.formats, f)
	command.Flags().Func(flag, "write "+what+" to `FILE`; - is standard output, in place of the text", func(path string) error {
		if *f.path = path; path == "" || strings.HasPrefix(path, "--") {
			return errors.New("it needs a file's name, or - for standard output")
		}
		if isStandardOutput(path) {
			*f.path = standardOutput
		}
		return nil
	})
	return f
}

// isStandardOutput knows it by any name, such as /dev/stdout, since a log must not be replaced.
func isStandardOutput(path string) bool {
	if path == standardOutput {
		return true
	}
	named, _ := os.Stat(path)
	out, _ := os.Stdout.Stat()
	return os.SameFile(named, out) // It is false if either is nil.
}

// check refuses a path that show could not write, or that would destroy an input or another output.
func (o *output) check() (err error) {
	taken := map[string]string{}
	for _, f := range o.formats {
		if !f.asked() || *f.path == os.DevNull {
			continue
		}
		place, _ := filepath.Abs(*f.path)
		switch {
		case taken[place] != "":
			err = errors.Join(err, f.blame(fmt.Errorf("--%s goes there too", taken[place])))
		case *f.path != standardOutput:
			err = errors.Join(err, f.blame(o.inputs.CheckOutput(*f.path)))
		}
		taken[place] = f.flag
	}
	return err
}

func (o *output) show(result any, text func(*reports.Page)) error {
	o.json.write = func(to io.Writer) error { return reports.JSON(to, result) }
	return o.conclude(text, false)
}

// answer shows what came of a command for real queue managers, and returns errFailed unless all was done.
func (o *output) answer(a served.Answer) error {
	if err := o.show(a, a.Write); err != nil || a.Complete() {
		return err
	}
	return errFailed
}

// conclude writes the formats that were asked for and the text, and then returns errFailed if the result is a failure.
func (o *output) conclude(text func(*reports.Page), failure bool) (err error) {
	// The files come first: a reader of the text, such as head, may end the process by leaving.
	last := func() error { return showText(text) }
	for _, f := range o.formats {
		if *f.path == standardOutput {
			last = func() error { return f.write(os.Stdout) }
		} else if f.asked() {
			err = errors.Join(err, f.blame(files.Replace(*f.path, f.write)))
		}
	}
	if err = errors.Join(last(), err); err == nil && failure {
		return errFailed
	}
	return err
}

func (f *format) asked() bool { return *f.path != "" }

func (f *format) blame(err error) error {
	if err != nil {
		return fmt.Errorf("--%s %s: %w", f.flag, *f.path, err)
	}
	return nil
}

func showText(text func(*reports.Page)) error {
	colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	page := reports.NewPage(os.Stdout, colour)
	text(page)
	return page.Flush()
}
