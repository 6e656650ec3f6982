package admin_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

func TestAdmin(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "admin")
}

func file() *defs.QMgr {
	return &defs.QMgr{
		Listeners:   defs.Server.DefaultListeners(),
		Queues:      []defs.Queue{{Name: "Q"}, {Name: "R", Type: defs.Remote, QMgr: "B"}, {Name: "R", Type: defs.Remote, QMgr: "C"}},
		Connections: []defs.Connection{{Name: "B", Host: "B", Tuning: defs.DefaultTuning}},
	}
}

func newState() *admin.State { return admin.NewState(route.Compile(file())) }

func apply(s *admin.State, body string) error {
	command, err := admin.Read[admin.Command]([]byte(`{"admin":` + body + `}`))
	if err != nil {
		return err
	}
	effect, err := s.Apply(command)
	if err != nil {
		return err
	}
	s.Commit(effect.Changes...)
	return nil
}

var bodies = []string{
	`{"Action":"create","Kind":"queue","Keys":{"Name":"Out","Type":2,"Destinations":["V*"],"Schedule":{"Depth":5}}}`,
	`{"Action":"update","Kind":"connection","Keys":{"Name":"B","Form":1,"Via":"N","Fallbacks":["S"]}}`,
	`{"Action":"delete","Kind":"listener","Keys":{"Adapter":1}}`,
	`{"Action":"create","Kind":"alias","Keys":{"Name":"Old","Queue":"R","QMgr":"C"}}`,
	`{"Action":"inquire","Kind":"properties"}`,
	`{"Action":"update","Kind":"queue","Keys":{"Name":"Q","BackoutThreshold":1,"BackoutQueue":"DeadLetterQ"}}`,
}

var _ = Describe("a command", func() {
	It("leaves the table that it is applied to as it was", func() {
		last := newState()
		first := last.Table()
		for _, body := range bodies {
			Expect(apply(last, body)).To(Succeed(), body)
		}
		Expect(first.Defs).To(Equal(file()))
		Expect(last.Table().Whole().Queues).To(HaveExactElements(HaveField("Name", defs.Name("Q")), HaveField("Aliases", BeEmpty()), HaveField("Aliases", HaveLen(1)), HaveField("Schedule.Depth", int64(5))))
		Expect(last.Table().Whole().Listeners).To(HaveLen(2))
		Expect(last.Former()).To(HaveExactElements(HaveField("Host", defs.Name("B"))))
	})

	DescribeTable("that no file could have given is refused",
		func(body, problem string) {
			Expect(apply(newState(), body)).To(MatchError(ContainSubstring(problem)))
		},
		Entry(nil, `[`, "cannot be read"),
		Entry(nil, `{"Action":"clear","Kind":"alias"}`, "no such command"),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"a b"}}`, "not a name"),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"S","Type":9}}`, "no queue is of that type"),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"S","Colour":1}}`, "cannot be read"),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"S","IBM":{}}}`, "cannot be read"),
		Entry(nil, `{"Action":"update","Kind":"queue","Keys":{"Name":"Q","Poll":5000000}}`, "does not fit"),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"S","BackoutThreshold":1,"BackoutQueue":"R"}}`, "backout_queue is no other local queue"),
		Entry(nil, `{"Action":"update","Kind":"queue","Keys":{"Name":"Q","BackoutThreshold":1,"BackoutQueue":"Q"}}`, "backout_queue is no other local queue"),
		Entry(nil, `{"Action":"create","Kind":"queue","Keys":{"Name":"S","Trigger":{"On":true,"InitQ":"None"}}}`, "initiation_queue is no other local queue"),
		Entry(nil, `{"Action":"update","Kind":"queue","Keys":{"Name":"R"}}`, "several queues"),
		Entry(nil, `{"Action":"update","Kind":"connection","Keys":{"Name":"B","Heartbeat":0}}`, "out of its range"),
	)
})

var _ = It("a change that a journal holds keeps its meaning", func() {
	stored := []string{
		`{"Object":{"Kind":"queue","Type":1,"Name":"R","QMgr":"B"},"Order":1,"Queue":{"Name":"R","Type":1,"Aliases":["X"],"MaxDepth":1,"MaxMessageSize":2,"Expiry":3,"Priority":4,
			"Storage":1,"PutDisabled":true,"QMgr":"B","Mode":1,"Destinations":["V*"],"ForwardTo":"C","Schedule":{"Hours":[{"From":5,"To":6}],"Priority":7,"Depth":8},"Poll":9,"PollOnSend":true,
			"Listener":{"Count":10,"Interval":11}}}`,
		`{"Object":{"Kind":"connection","Name":"B"},"Order":2,"Connection":{"Name":"B","Aliases":["Y"],"Form":1,"Via":"N","Fallbacks":["S"]},
			"Former":[{"Name":"B","Host":"H","Adapter":1,"Channel":1,"IdleClose":1,"Heartbeat":2,"Timeout":3,"Reconnect":{"Low":4,"High":5},"PacketSize":6,"Stopped":true}]}`,
		`{"Object":{"Kind":"properties"},"Order":3,"Properties":{"Aliases":["Z"],"Listeners":[{"Adapter":2,"Channel":1,"MaxChannels":3}],"Undeliverable":2}}`,
	}
	state := newState()
	for _, text := range stored {
		decoder, change := json.NewDecoder(strings.NewReader(text)), new(admin.Change)
		decoder.DisallowUnknownFields()
		Expect(decoder.Decode(change)).To(Succeed())
		state.Commit(change)
	}
	Expect(state.Table().Whole().Queues[1]).To(And(HaveField("Mode", defs.Async), HaveField("Storage", defs.ReducedDisk), HaveField("Expiry", time.Duration(3))))
	Expect(state.Table().Whole().Connections[0].Vias()).To(HaveExactElements(defs.Name("N"), defs.Name("S")))
	Expect(state.Table().Whole().Undeliverable).To(Equal(defs.StopChannel))
})

func FuzzCommand(f *testing.F) {
	for _, body := range bodies {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		state := newState()
		_ = apply(state, body)
		if err := apply(state, bodies[len(bodies)-1]); err != nil || state.Table().Local("AdminQ") == nil {
			t.Errorf("it can no longer be administered: %v", err)
		}
	})
}
