package admin_test

import (
	"cmp"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/property"
)

var fewNames = []defs.Name{"A", "B", "C", "D", "E", "F", defs.DeadLetterQ}

func someCommand(t *rapid.T) *admin.Command {
	name := func() defs.Name { return rapid.SampledFrom(fewNames).Draw(t, "name") }
	aliases := rapid.SliceOfN(rapid.SampledFrom(fewNames), 0, 1).Draw(t, "aliases")
	c := &admin.Command{Action: rapid.SampledFrom([]admin.Action{admin.Create, admin.Create, admin.Create, admin.Update, admin.Delete}).Draw(t, "action"), Kind: admin.Queue}
	switch rapid.IntRange(0, 6).Draw(t, "object") {
	case 0, 1:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Aliases: aliases})
	case 2:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Handling: defs.Handling{BackoutThreshold: 1, BackoutQueue: name()}})
	case 3:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Type: defs.Remote, QMgr: name(), Aliases: aliases})
	case 4:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Type: defs.StoreAndForward, Destinations: []pattern.Pattern{pattern.Pattern(name()) + "*"}})
	case 5:
		c.Kind, c.Keys = admin.Connection, admin.KeysOf(defs.Connection{Name: name(), Host: name(), Aliases: aliases, Tuning: defs.DefaultTuning})
	default:
		c.Kind, c.Keys = admin.Connection, admin.KeysOf(defs.Connection{Name: name(), Form: defs.Indirect, Via: name(), Fallbacks: aliases})
	}
	if c.Action == admin.Delete {
		c.Keys = admin.Keys{"Name": c.Keys["Name"]}
	}
	return c
}

// rulings are all that a table says of the few names.
func rulings(table *route.Table) (all []string) {
	for _, qmgr := range append([]defs.Name{""}, fewNames...) {
		for _, queue := range fewNames {
			c := table.Resolve(nil, route.Request{Self: "Self", Address: defs.Address{Queue: queue, QMgr: qmgr}})[0]
			all = append(all, fmt.Sprint(c.Rule, c.Action, c.Address, c.Reason, c.Queue != nil && table.SetsAside(c.Queue), route.KeyOf(cmp.Or(c.Queue, &defs.Queue{}))))
			for _, exit := range c.Exit.Alternatives() {
				all = append(all, fmt.Sprint(table.Number(exit.Connection), exit.Reason))
			}
		}
	}
	return all
}

var _ = It("A version that is made from any earlier one is as if made afresh, and leaves the others alone", func() {
	type version struct {
		state   *admin.State
		table   *route.Table
		changes []*admin.Change
		rulings []string
	}
	property.Check(40, func(t *rapid.T, g Gomega) {
		own := &defs.QMgr{Queues: []defs.Queue{{Name: "A"}}, Connections: []defs.Connection{{Name: "B", Form: defs.Indirect, Via: "C"}}}
		versions := []version{{state: admin.NewState(own), table: route.Compile(own), rulings: rulings(route.Compile(own))}}
		for range 25 {
			from := versions[max(0, len(versions)-rapid.SampledFrom([]int{1, 1, 1, 2}).Draw(t, "back"))]
			if effect, err := from.state.Apply(someCommand(t)); err == nil {
				next := version{state: from.state.With(effect.Changes...), changes: slices.Concat(from.changes, effect.Changes)}
				next.table, next.rulings = from.table.Next(next.state.Defs), rulings(route.Compile(admin.NewState(own).With(next.changes...).Defs))
				versions = append(versions, next)
			}
		}
		for _, v := range versions {
			g.Expect(rulings(v.table)).To(Equal(v.rulings))
		}
	})
})

var _ = It("A queue that is created moves none of the others, but now and then", func() {
	state, moves := admin.NewState(&defs.QMgr{Queues: []defs.Queue{{Name: "Q"}}}), 0
	for i := range 500 {
		effect, err := state.Apply(&admin.Command{Action: admin.Create, Kind: admin.Queue, Keys: admin.KeysOf(struct{ Name string }{fmt.Sprint("Q", i)})})
		Expect(err).NotTo(HaveOccurred())
		first := &state.Defs.Queues[0]
		if state = state.With(effect.Changes...); first != &state.Defs.Queues[0] {
			moves++
		}
	}
	Expect(moves).To(BeNumerically("<=", 12))
})
