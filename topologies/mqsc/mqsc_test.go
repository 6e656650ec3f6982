package mqsc_test

import (
	"slices"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

func TestMQSC(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "MQSC")
}

// outcome is what reading gave.
type outcome struct {
	*mqsc.Account
	managers []*mqsc.Manager
}

type folder map[string]string

func (f folder) network() *mqsc.Network {
	files := fstest.MapFS{}
	for name, text := range f {
		files["net/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return &mqsc.Network{Files: files, Transcribe: true}
}

// read lets prepare change the queue managers before their channels are matched.
func (f folder) read(values map[string]string, prepare ...func([]*mqsc.Manager)) outcome {
	GinkgoHelper()
	network := f.network()
	managers, err := network.ReadPath("net", func(name string) (string, bool) {
		value, found := values[name]
		return value, found
	})
	Expect(err).NotTo(HaveOccurred())
	for _, change := range prepare {
		change(managers)
	}
	return outcome{network.Finish(), managers}
}

func read(script string) outcome {
	GinkgoHelper()
	return folder{"QM.mqsc": script}.read(nil)
}

func sound(script string) outcome {
	GinkgoHelper()
	o := read(script)
	Expect(o.Notes()).To(BeEmpty())
	return o
}

func (o outcome) own() *defs.IBM { return o.managers[0].Defs }

func (o outcome) queue(name defs.Name) defs.IBMQueue {
	GinkgoHelper()
	place := slices.IndexFunc(o.own().Queues, func(q defs.IBMQueue) bool { return q.Name == name })
	Expect(place).NotTo(Equal(-1), "there is no queue %s", name)
	return o.own().Queues[place]
}

func (o outcome) queueNames() (names []string) {
	for _, q := range o.own().Queues {
		if !defs.IsSystem(q.Name) {
			names = append(names, string(q.Name))
		}
	}
	return names
}

func (o outcome) channel() defs.IBMChannel { return o.own().Channels[0] }

func (o outcome) names() (names []string) {
	for _, m := range o.managers {
		names = append(names, string(m.Name))
	}
	return names
}

// unplaced are definitions without their positions.
func unplaced(d *defs.IBM) defs.IBM {
	bare := *d
	bare.At, bare.Queues, bare.Channels = source.Position{}, slices.Clone(d.Queues), slices.Clone(d.Channels)
	for i := range bare.Queues {
		bare.Queues[i].At = source.Position{}
	}
	bare.Services.ParentAt, bare.Services.Subscriptions = source.Position{}, slices.Clone(bare.Services.Subscriptions)
	for i := range bare.Services.Subscriptions {
		bare.Services.Subscriptions[i].At = source.Position{}
	}
	for i := range bare.Channels {
		bare.Channels[i].At = source.Position{}
	}
	return bare
}

func note(code mqsc.Code, line int, detail string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Line", line), HaveField("Detail", ContainSubstring(detail)), HaveField("Fix", Not(BeEmpty())))
}
