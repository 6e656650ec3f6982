package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/hunt"
)

// checkWithOut is check for a command that may also write a hunt's scenario.
func (o *output) checkWithOut(out string) error {
	if out == "" {
		return o.check()
	}
	if out == standardOutput || filepath.Clean(out) == filepath.Clean(o.jsonPath) {
		return errors.New("--out needs a file of its own")
	}
	if err := o.inputs.CheckOutput(out); err != nil {
		return fmt.Errorf("--out %s: %w", out, err)
	}
	return o.check()
}

func (o *output) showHunt(whole *hunt.Part, out string) error {
	if err := writeFinding(whole, out); err != nil {
		return err
	}
	if whole.Result.Found && out == "" {
		out = hunt.DefaultOut
		defer remark("To have the scenario written, add --out %s.", out)
	}
	text, err := reports.NewHunt(whole, out)
	if err != nil {
		return err
	}
	return o.show(text.Result, text.Write)
}

// writeFinding does nothing if there is no finding, or no file for it.
func writeFinding(part *hunt.Part, out string) error {
	if !part.Result.Found || out == "" {
		return nil
	}
	err := files.Replace(out, func(to io.Writer) error {
		_, err := io.WriteString(to, part.Scenario)
		return err
	})
	if err != nil {
		return fmt.Errorf("--out %s: %w", out, err)
	}
	return nil
}
