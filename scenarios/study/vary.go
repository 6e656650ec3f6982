package study

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/scenarios/spec"
)

func combine(factors, more []spec.Factor) []spec.Factor {
	factors = slices.Clone(factors)
	for _, factor := range more {
		if place := slices.IndexFunc(factors, func(f spec.Factor) bool { return f.Key == factor.Key }); place >= 0 {
			factors[place] = factor
		} else {
			factors = append(factors, factor)
		}
	}
	return factors
}

// AddFactor adds to Vary the argument of a --vary flag: KEY=VALUE,VALUE.
func (o *Options) AddFactor(text string) error {
	factor, err := parseFactor(text)
	if err == nil && slices.ContainsFunc(o.Vary, func(f spec.Factor) bool { return f.Key == factor.Key }) {
		err = fmt.Errorf("%s is varied twice; give all its values at once, with commas", source.Quote(factor.Key))
	}
	o.Vary = append(o.Vary, factor)
	return err
}

func parseFactor(text string) (spec.Factor, error) {
	key, values, found := strings.Cut(text, "=")
	factor := spec.Factor{Key: strings.TrimSpace(key), At: source.Position{File: "--vary " + text}}
	if !found {
		return factor, errors.New("write TABLE.NAME.KEY=VALUE,VALUE, as in link.radio.loss=0%,2%,10%")
	}
	depth := 0 // A list or a table is one value.
	for part := range strings.SplitSeq(values, ",") {
		if depth > 0 {
			factor.Values[len(factor.Values)-1] += "," + part
		} else {
			factor.Values = append(factor.Values, strings.TrimSpace(part))
		}
		depth += strings.Count(part, "[") + strings.Count(part, "{") - strings.Count(part, "]") - strings.Count(part, "}")
	}
	if err := factor.Check(); err != nil {
		return factor, fmt.Errorf("%s %w", source.Quote(factor.Key), err)
	}
	return factor, nil
}
