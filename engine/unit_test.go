package engine_test

import (
	"cmp"
	"sort"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/simtest"
)

// session is an application that has Q open.
type session struct {
	engine.Session
	net  *simtest.Net
	last *engine.Answer
	body string
}

func connect(net *simtest.Net, h *simtest.Host) (s *session, lastCommit int64) {
	s = &session{net: net}
	s.Session = h.Engine().NewSession(mine, s)
	lastCommit = s.do(engine.Call{Verb: engine.Connect}).Number
	s.do(engine.Call{Verb: engine.Open, Address: defs.Address{Queue: "Q"}})
	return s, lastCommit
}

func (s *session) Answer(answer *engine.Answer) {
	if s.last = new(*answer); answer.Message != nil {
		s.body = string(answer.Message.Body)
	}
}

func (s *session) do(c engine.Call) *engine.Answer {
	s.last = nil
	s.Call(&c)
	s.net.Until(func() bool { return s.last != nil })
	return s.last
}

func (s *session) put(body string) {
	s.do(engine.Call{Verb: engine.Put, Address: defs.ParseAddress("R"), Message: new(text(body))})
}

var _ = It("shows nobody else what a session was told", func() {
	net, a := alone("")
	s, _ := connect(net, a)
	Expect(s.last.Name).To(BeEquivalentTo("Q"))
	other := &session{net: net}
	a.Engine().WhenSafe(other)
	Expect(other.last.Name).To(BeEmpty())
})

var _ = Describe("A unit of work", func() {
	const queues = "backout_threshold = 3\n[[qmgr.queues]]\nname = 'R'\nmax_depth = 2"
	get, rollBack := engine.Call{Verb: engine.Get}, engine.Call{Verb: engine.Rollback}

	It("happens whole or not at all when the power fails during its commit, and the next session learns which", func() {
		outcomes := map[int64]int{}
		for seed := range 60 {
			net, a := alone(queues)
			a.Put("Q", simtest.Numbered("filler", seed)...) // so that the disk draws anew
			a.Drain("Q")
			a.Put("Q", "order")
			s, _ := connect(net, a)
			s.do(get)
			s.put(string(make([]byte, 3000)))
			s.put("credit")
			s.Call(&engine.Call{Verb: engine.Commit, Number: 7})
			net.Run(time.Duration(seed%2) * time.Millisecond)
			a.Restart(simtest.PowerLoss)
			_, last := connect(net, a)
			outcomes[last]++
			Expect([]int{len(a.Bodies("Q")), len(a.Bodies("R"))}).To(Equal(map[int64][]int{0: {1, 0}, 7: {0, 2}}[last]))
		}
		Expect(outcomes).To(HaveLen(2))
	})

	It("hides its puts, which take up room until it ends", func() {
		net, a := alone(queues)
		s, _ := connect(net, a)
		s.put("one")
		s.put("two")
		Expect(a.Drain("R")).To(BeEmpty())
		Expect(a.Send("R", text("three"), 0).Wait().Reason).To(Equal(defs.QueueFull))
		s.End()
		a.Put("R", "four", "five")
		Expect(a.Drain("R")).To(HaveExactElements("four", "five"))
	})

	It("puts a message back in its place, counts that across a restart, and at the threshold sets it aside with the reason", func() {
		net, a := alone(queues)
		a.Put("Q", "poison", "next")
		for backouts := range int64(3) {
			s, _ := connect(net, a)
			Expect(s.do(get).Backouts).To(Equal(backouts))
			Expect(s.body).To(Equal("poison"))
			rollBack.Reason = defs.NoRoute
			s.do(rollBack)
			a.Restart(simtest.PowerLoss)
		}
		Expect(a.Bodies("Q")).To(HaveExactElements("next"))
		Expect(a.Get(defs.DeadLetterQ, engine.Selection{}).Done()).To(And(HaveField("Reason", defs.NoRoute), HaveField("Intended.String()", "Q@A")))
	})

	It("puts what a filter chose back among the rest, in order", func() {
		net, a := alone(queues)
		for _, id := range []string{"a", "z", "b", "z", "z", "c"} {
			a.Send("Q", correlated(id, id), 0).Done()
		}
		s, _ := connect(net, a)
		for range 3 {
			s.do(engine.Call{Verb: engine.Get, Filter: byCorrelation("z")})
		}
		a.Get("Q", engine.Selection{}).Done()
		s.do(rollBack)
		Expect(a.Drain("Q")).To(HaveExactElements("z", "b", "z", "z", "c"))
	})

	It("is rolled back when its application connects again, and the old session can commit nothing", func() {
		net, a := alone(queues)
		a.Put("Q", "order")
		old, _ := connect(net, a)
		old.do(get)
		old.put("debit")
		s, _ := connect(net, a)
		old.Call(&engine.Call{Verb: engine.Commit, Number: 1})
		Expect(s.do(get).Backouts).To(BeEquivalentTo(1))
		Expect(a.Bodies("R")).To(BeEmpty())
	})

	It("is refused a call that is out of turn", func() {
		net, a := alone(queues)
		s := &session{net: net}
		s.Session = a.Engine().NewSession(mine, s)
		Expect(s.do(get).Status).To(Equal(engine.Refused))
	})
})

var _ = DescribeTable("A unit of work keeps room on the disk for the seal of", func(publication message.Message, copies int) {
	// largest is the largest body that can be committed, beside a queue R with some keys.
	largest := func(keys string) int {
		topology := simtest.Read("qmgr = [{ name = 'A', disk_size = '64KiB', queues = [{ name = 'Q' }, { name = 'R'" + keys + " }] }]")
		return sort.Search(64<<10, func(size int) bool {
			net := simtest.StartWith(Default, topology, 1, engine.Tuning{})
			s, _ := connect(net, net.Hosts[0])
			s.put("another, so that only the unit as a whole lacks room")
			m := publication
			m.Body = make([]byte, size)
			put := s.do(engine.Call{Verb: engine.Put, Address: defs.ParseAddress("R"), Message: &m}).Reason
			reason := cmp.Or(put, s.do(engine.Call{Verb: engine.Commit}).Reason)
			Expect(reason).To(BeElementOf(defs.OK, defs.DiskFull))
			return reason == defs.DiskFull
		}) - 1
	}
	plain, sealed := largest(""), largest(", cryptor = 'aes'")
	Expect(sealed).To(BeNumerically(">", 8*units.KiB))
	Expect(copies*(plain-sealed)-security.VaultOverhead).To(BeNumerically(">=", security.VaultOverhead), "for both messages")
},
	Entry("each message", message.Message{}, 1),
	Entry("a retained publication", message.Message{Topic: []byte("prices"), Kind: message.Retained}, 2),
)
