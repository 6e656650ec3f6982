package message_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/property"
)

func texts(namesAndValues ...string) (fields message.Fields) {
	for pair := range slices.Chunk(namesAndValues, 2) {
		fields = append(fields, message.NewFields(map[string]message.Value{pair[0]: message.Text(pair[1])})...)
	}
	return fields
}

var _ = It("Filters find once each that a plain search does, even with fields out of order or repeated", func() {
	someFields := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]message.Fields{texts("a", "1"), texts("a", "2"), texts("b", "1"), texts("c", "1")}), 0, 4),
		func(fields []message.Fields) message.Fields { return slices.Concat(fields...) })
	property.Check(300, func(t *rapid.T, g Gomega) {
		var filters message.Filters[string]
		var wanted, found []string
		fields := someFields.Draw(t, "fields")
		for _, filter := range rapid.SliceOf(someFields).Draw(t, "filters") {
			if *filters.At(filter) = string(filter); fields.Contains(filter) && !slices.Contains(wanted, string(filter)) {
				wanted = append(wanted, string(filter))
			}
		}
		for _, gone := range rapid.SliceOf(someFields).Draw(t, "forgotten") {
			filters.Forget(gone)
			wanted = slices.DeleteFunc(wanted, func(filter string) bool { return filter == string(gone) })
		}
		for _, filter := range filters.Match(nil, fields) {
			found = append(found, *filter)
		}
		g.Expect(found).To(ConsistOf(wanted))
	})
})

var _ = It("Filters keep nothing of those that they have forgotten", func() {
	var filters message.Filters[int]
	all := []message.Fields{nil, texts("a", "1"), texts("a", "1", "b", "2", "c", "3"), texts("b", "2")}
	for _, filter := range all {
		*filters.At(filter) = 1
	}
	for _, filter := range all {
		filters.Forget(filter)
	}
	Expect(filters).To(BeZero())
})

var _ = DescribeTable("Fields have the same names",
	func(other message.Fields, same bool) {
		Expect(texts("a", "1", "b", "2").SameNames(other)).To(Equal(same))
	},
	Entry("whatever their values", texts("a", "x", "b", "y"), true),
	Entry("not with one fewer", texts("a", "1"), false),
	Entry("not with another", texts("a", "1", "c", "2"), false),
	Entry("not with one that is cut short", texts("a", "1", "b", "2")[:7], false),
)
