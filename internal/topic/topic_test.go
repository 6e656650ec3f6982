package topic_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/topic"
)

func TestTopic(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "topic")
}

func fits(pattern, levels []string) bool {
	switch {
	case len(pattern) == 0:
		return len(levels) == 0
	case pattern[0] == "#":
		return fits(pattern[1:], levels) || len(levels) > 0 && fits(pattern, levels[1:])
	}
	return len(levels) > 0 && (pattern[0] == "+" || pattern[0] == levels[0]) && fits(pattern[1:], levels[1:])
}

var _ = DescribeTable("A pattern",
	func(pattern topic.Pattern, name topic.Topic, wanted bool) {
		var tree topic.Tree[int]
		var shelf topic.Shelf[int]
		tree.At(pattern)
		shelf.At(name)
		Expect([]bool{len(tree.Match(nil, name)) > 0, len(shelf.Match(pattern)) > 0}).To(HaveEach(wanted))
	},
	Entry("with # fits its own level", topic.Pattern("a/#"), topic.Topic("a"), true),
	Entry("with # in the middle fits many", topic.Pattern("a/#/d"), topic.Topic("a/b/c/d"), true),
	Entry("with + needs a level", topic.Pattern("a/+"), topic.Topic("a"), false),
	Entry("with + fits an empty level", topic.Pattern("+/a"), topic.Topic("/a"), true),
	Entry("takes a wildcard within a level as it is", topic.Pattern("a#"), topic.Topic("ab"), false),
)

var _ = It("A tree finds once each pattern that a plain search does", func() {
	property.Check(300, func(t *rapid.T, g Gomega) {
		var tree topic.Tree[string]
		var made, wanted, found []string
		levels := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", ""}), 1, 5).Draw(t, "topic")
		for _, pattern := range rapid.SliceOf(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "", "+", "#"}), 1, 5)).Draw(t, "patterns") {
			text := strings.Join(pattern, "/")
			if *tree.At(topic.Pattern(text)) = text; fits(pattern, levels) && !slices.Contains(wanted, text) {
				wanted = append(wanted, text)
			}
			if made = append(made, text); rapid.Bool().Draw(t, "forgets") {
				gone := rapid.SampledFrom(made).Draw(t, "forgotten")
				tree.Forget(topic.Pattern(gone))
				wanted = slices.DeleteFunc(wanted, func(text string) bool { return text == gone })
			}
		}
		for _, text := range tree.Match(nil, topic.Topic(strings.Join(levels, "/"))) {
			found = append(found, *text)
		}
		g.Expect(found).To(ConsistOf(wanted))
	})
})

var _ = It("A tree keeps nothing of the patterns that it has forgotten", func() {
	var tree topic.Tree[int]
	patterns := []topic.Pattern{"a", "a/b/c", "a/+/c", "#/b", ""}
	for _, pattern := range patterns {
		*tree.At(pattern) = 1
	}
	for _, pattern := range append(patterns, "never/there") {
		tree.Forget(pattern)
	}
	Expect(tree).To(BeZero())
})

var _ = It("A shelf finds once each topic that a plain search does", func() {
	property.Check(300, func(t *rapid.T, g Gomega) {
		var shelf topic.Shelf[string]
		var wanted, found []string
		levels := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "", "+", "#"}), 1, 5)
		pattern := levels.Draw(t, "pattern")
		for _, name := range rapid.SliceOf(levels).Draw(t, "topics") {
			text := strings.Join(name, "/")
			if *shelf.At(topic.Topic(text)) = text; fits(pattern, name) && !slices.Contains(wanted, text) {
				wanted = append(wanted, text)
			}
		}
		for _, text := range shelf.Match(topic.Pattern(strings.Join(pattern, "/"))) {
			found = append(found, *text)
		}
		g.Expect(found).To(ConsistOf(wanted))
	})
})
