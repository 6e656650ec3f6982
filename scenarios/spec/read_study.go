package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// MaxStudyRuns bounds a study's seeds, and its cells times its seeds.
const MaxStudyRuns = 100_000_000

// Study is the [study] table. Only the study command acts on it.
type Study struct {
	Seeds int64 // 0 if it is not given
	// Vary is in file order.
	Vary []Factor
}

// Factor is a key, as --set names it, and the values that it is to take.
type Factor struct {
	Key    string
	Values []string
	At     source.Position
}

// Check says what is wrong with the factor by itself.
func (f Factor) Check() error {
	switch {
	case f.Key == "seed":
		return errors.New("cannot be varied, since every cell runs the same seeds")
	case strings.Contains(f.Key, "="):
		return errors.New("is not a key, such as link.radio.loss")
	case len(f.Values) == 0 || slices.Contains(f.Values, ""):
		return errors.New("lacks a value")
	}
	seen := map[string]bool{}
	for _, value := range f.Values {
		if seen[value] {
			return fmt.Errorf("has %s twice", source.Quote(value))
		}
		seen[value] = true
	}
	return nil
}

func readStudy(root *tomlfile.Table) (study Study) {
	table := root.Table("study", "[study]")
	if table == nil {
		return study
	}
	tomlfile.Read(table, "seeds", &study.Seeds, tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), MaxStudyRuns, "seeds"))
	if vary := table.Table("vary", "vary"); vary != nil {
		keys := map[string]bool{}
		for key, value := range vary.Leaves() {
			values, _ := tomlfile.List(tomlfile.Argument)(value) // any value is an argument
			factor := Factor{key, values, value.At}
			if err := factor.Check(); err != nil {
				value.Reject(err)
			} else if keys[key] {
				value.Reject(errors.New("is varied twice"))
			}
			study.Vary, keys[key] = append(study.Vary, factor), true
		}
	}
	table.Close()
	return study
}
