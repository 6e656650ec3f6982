package admin_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	some := func() []defs.Name { return rapid.SliceOfN(rapid.SampledFrom(fewNames), 0, 1).Draw(t, "names") }
	c := &admin.Command{Action: rapid.SampledFrom([]admin.Action{admin.Create, admin.Create, admin.Update, admin.Delete}).Draw(t, "action"), Kind: admin.Queue}
	switch rapid.IntRange(0, 10).Draw(t, "object") {
	case 0:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Aliases: some()})
	case 1:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Handling: defs.Handling{BackoutThreshold: 1, BackoutQueue: name()}})
	case 2:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Type: defs.Remote, QMgr: name(), Aliases: some(), Mode: defs.Mode(len(some()))})
	case 3:
		destination := pattern.Pattern(name()) + rapid.SampledFrom([]pattern.Pattern{"", "", "*"}).Draw(t, "wildcard")
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Type: defs.StoreAndForward, Destinations: []pattern.Pattern{destination}, ForwardTo: cmp.Or(some()...)})
	case 4:
		c.Keys = admin.KeysOf(defs.Queue{Name: name(), Type: defs.HomeServer, QMgr: name()})
	case 5, 6:
		c.Kind, c.Keys = admin.Connection, admin.KeysOf(defs.Connection{Name: name(), Host: name(), Aliases: some(), Tuning: defs.DefaultTuning})
	case 7:
		c.Kind, c.Keys = admin.Connection, admin.KeysOf(defs.Connection{Name: name(), Aliases: some(), Form: defs.Indirect, Via: name(), Fallbacks: some()})
	case 8:
		c.Kind, c.Keys = admin.Alias, admin.KeysOf(admin.AliasOf{Name: name(), Connection: cmp.Or(some()...), Queue: cmp.Or(some()...)})
	case 9:
		return &admin.Command{Action: admin.Stop, Kind: admin.Connection, Keys: admin.KeysOf(struct{ Name defs.Name }{name()})}
	default:
		return &admin.Command{Action: admin.Update, Kind: admin.Queue, Keys: admin.Keys{"Name": admin.Encode(name()), "MaxDepth": admin.Encode(5)}}
	}
	if c.Action == admin.Delete {
		c.Keys = admin.Keys{"Name": c.Keys["Name"]}
	}
	return c
}

// ruling is what a table does with a request or, if it has a queue's key, with a message on that queue.
type ruling struct {
	route.Candidate
	keptFor defs.Name
}

type question struct {
	route.Request
	on route.QueueKey
}

func rulings(table *route.Table) map[question]ruling {
	all := map[question]ruling{}
	for _, qmgr := range append([]defs.Name{""}, fewNames...) {
		for _, name := range fewNames {
			address := defs.Address{Queue: name, QMgr: qmgr}
			for _, request := range []route.Request{{Self: "Self", Address: address}, {Self: "Self", Toward: qmgr}} {
				all[question{Request: request}] = ruling{Candidate: table.Resolve(nil, request)[0]}
			}
			for _, key := range []route.QueueKey{{Type: defs.StoreAndForward, Name: name}, {Type: defs.Remote, Name: name, QMgr: qmgr}, {Type: defs.HomeServer, Name: name, QMgr: qmgr}} {
				r, asked := ruling{Candidate: route.Candidate{Queue: table.Queue(key)}}, question{route.Request{Address: address}, key}
				switch {
				case r.Queue == nil:
					continue
				case key.Type == defs.HomeServer:
					r.Exit, asked.Address = table.Toward(qmgr), defs.Address{}
				default:
					r.Exit, r.keptFor = table.Leaving(r.Queue, address)
				}
				all[asked] = r
			}
		}
	}
	return all
}

// leads is a ruling without its pointers, its limits and the state of its connections.
func (r ruling) leads() string {
	text := fmt.Append(nil, r.Rule, r.Action, r.Address, r.Reason, r.Exit.Reason, r.keptFor, route.KeyOf(cmp.Or(r.Queue, &defs.Queue{})))
	for _, exit := range r.Exit.Alternatives() {
		c := cmp.Or(exit.Connection, &defs.Connection{})
		text = fmt.Append(text, " ", c.Name, " ", c.Host, " ", exit.Toward)
	}
	return string(text)
}

func inWords(table *route.Table) string {
	lines := []string{string(admin.Encode(append([]*defs.Queue{}, table.HomeServers()...)))}
	for asked, r := range rulings(table) {
		lines = append(lines, fmt.Sprintln(asked, r.leads(), r.Queue != nil && table.SetsAside(r.Queue), table.ReadsQueueName(asked.Request, &r.Candidate)))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// revisions draws a row of them, and gives the changes that a journal would then hold.
func revisions(t *rapid.T, file *route.Table, each func(*route.Revision)) []*admin.Change {
	state, held := admin.NewState(file), map[admin.Object]*admin.Change{}
	for range 40 {
		if effect, err := state.Apply(someCommand(t)); err == nil {
			for _, c := range effect.Changes {
				held[c.Object] = c
			}
			each(state.Commit(effect.Changes...))
		}
	}
	return slices.SortedFunc(maps.Values(held), func(a, b *admin.Change) int { return cmp.Compare(fmt.Sprint(a.Object), fmt.Sprint(b.Object)) })
}

func smallFile() *route.Table {
	return route.Compile(&defs.QMgr{Queues: []defs.Queue{{Name: "A"}}, Connections: []defs.Connection{{Name: "B", Form: defs.Indirect, Via: "C"}}})
}

var _ = Describe("A revised table", func() {
	It("is as if compiled afresh or recovered, and leaves the earlier ones alone", func() {
		property.Check(40, func(t *rapid.T, g Gomega) {
			file := smallFile()
			last, fresh := file, map[*route.Table]string{file: inWords(file)}
			changes := revisions(t, file, func(r *route.Revision) { last, fresh[r.To] = r.To, inWords(route.Compile(r.To.Whole())) })
			for table, words := range fresh {
				g.Expect(inWords(table)).To(Equal(words))
			}
			recovered := admin.NewState(file)
			recovered.Commit(changes...)
			g.Expect(recovered.Table().Whole()).To(Equal(last.Whole()))
			g.Expect(inWords(recovered.Table())).To(Equal(fresh[last]))
		})
	})

	It("differs only on the subjects of its revision, and leads elsewhere only if that says so", func() {
		property.Check(40, func(t *rapid.T, g Gomega) {
			revisions(t, smallFile(), func(r *route.Revision) {
				after := rulings(r.To)
				for asked, before := range rulings(r.From) {
					marked := func(s route.Subject) bool { return slices.Contains(r.Subjects, s) }
					if before != after[asked] {
						g.Expect(route.SubjectsOf(asked.Request, before.Queue)).To(ContainElement(Satisfy(marked)), "%v", asked)
					}
					if before.leads() != after[asked].leads() {
						g.Expect(r.Reroutes).To(BeTrue(), "%v", asked)
						g.Expect(route.SubjectsOf(asked.Request, r.From.Queue(asked.on))).To(ContainElement(Satisfy(marked)), "%v", asked)
					}
				}
			})
		})
	})

	DescribeTable("affects only what a command names, however much else is defined",
		func(command string, affected ...int) {
			file, dependents := &defs.QMgr{}, route.Dependents[int]{}
			for i := range 300 {
				queue, qmgr := defs.Name(fmt.Sprint("Q", i)), defs.Name(fmt.Sprint("M", i))
				file.Queues = append(file.Queues, defs.Queue{Name: queue, Type: defs.Remote, QMgr: qmgr})
				file.Connections = append(file.Connections, defs.Connection{Name: qmgr, Host: qmgr, Tuning: defs.DefaultTuning})
				dependents.Add(i, route.SubjectsOf(route.Request{Address: defs.Address{Queue: queue, QMgr: qmgr}}, &file.Queues[i]))
			}
			file.Connections[9] = defs.Connection{Name: "M9", Form: defs.Indirect, Via: "M8"}
			state := admin.NewState(route.Compile(file))
			var c admin.Command
			Expect(json.Unmarshal([]byte(command), &c)).To(Succeed())
			effect, err := state.Apply(&c)
			Expect(err).NotTo(HaveOccurred())
			Expect(dependents.On(state.Commit(effect.Changes...).Subjects)).To(HaveExactElements(affected))
		},
		Entry(nil, `{"Action":"update","Kind":"queue","Keys":{"Name":"Q7","MaxDepth":5}}`, 7),
		Entry(nil, `{"Action":"delete","Kind":"queue","Keys":{"Name":"Q7"}}`, 7),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"New"}}`),
		Entry(nil, `{"Action":"stop","Kind":"connection","Keys":{"Name":"M8"}}`, 8, 9),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"On","Type":2,"Destinations":["M8"]}}`, 8, 9),
	)
})
