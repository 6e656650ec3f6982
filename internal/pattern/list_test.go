package pattern_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/property"
)

var _ = It("A list finds the pattern that a search from the front does", func() {
	property.Check(300, func(t *rapid.T, g Gomega) {
		var list pattern.List[int]
		patterns, name := rapid.SliceOf(rapid.StringMatching(`[ab*]{0,4}`)).Draw(t, "patterns"), rapid.StringMatching(`[ab]{0,4}`).Draw(t, "name")
		for place, p := range patterns {
			list.Add(pattern.Pattern(p), place+1)
		}
		g.Expect(list.First(name)).To(Equal(1 + slices.IndexFunc(patterns, func(p string) bool { return pattern.Pattern(p).Match(name) })))
	})
})
