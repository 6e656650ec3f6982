package live

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/host/events"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// Whole runs with real processes are tested through the command, in cmd/mqesim.

func TestLive(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "live")
}

// expiries notes how long after the clock's time each message expired. Any other event panics.
type expiries struct {
	Observer
	engine.QueueObserver
	late  time.Duration
	after map[string]time.Duration
}

func (e *expiries) Watch(*defs.Queue) engine.QueueObserver        { return e }
func (e *expiries) Late(_ engine.QueueObserver, by time.Duration) { e.late = by }
func (e *expiries) Expired(m *message.Message)                    { e.after[string(m.Body)] = -e.late }

var _ = Describe("A real run's end", func() {
	It("tells of a message that expired after the last step, which is on no queue and would seem lost", func(ctx context.Context) {
		told := &expiries{after: map[string]time.Duration{}}
		topology := topologies.New([]topologies.QMgr{{Name: "A", Model: &topologies.Model{Defs: defs.QMgr{Queues: []defs.Queue{{Name: "Q"}}}}}}, nil)
		n := New(sim.New(topology, 1), nil, func(topologies.ID) Observer { return told })
		DeferCleanup(n.Close)
		m := n.machines[0]
		n.began, n.folder = time.Unix(1000, 0), GinkgoT().TempDir()
		n.credentials.Path = filepath.Join(n.folder, "credentials")
		Expect(n.credentials.Issue(credentials.Order{Members: topology.Members()})).Error().NotTo(HaveOccurred())
		Expect(m.prepare()).To(Succeed())
		Expect(os.Mkdir(m.data, 0o700)).To(Succeed())

		// The recorder stands in for a process, which is gone by the time that its queues are read.
		path, queue := filepath.Join(n.folder, "events"), route.QueueKey{Name: "Q"}
		Expect(n.witness.open(m, path)).Error().NotTo(HaveOccurred())
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(file.Close)
		process := events.Recorder{To: file}
		process.At(n.wallAt(0))
		process.Note(events.Event{Kind: events.Watch, Queue: queue})
		process.Flush()
		Expect(n.witness.read()).To(Succeed())
		n.witness.tell(n.wallAt(0))

		process.At(n.wallAt(3 * time.Millisecond))
		process.Note(events.Event{Kind: events.Expired, Queue: queue, Message: &message.Message{Body: []byte("stale")}})
		process.Note(events.Event{Kind: events.Depth, Queue: queue})
		process.Flush()
		Expect(n.Contents(ctx, 0)).To(BeEmpty())
		Expect(told.after).To(Equal(map[string]time.Duration{"stale": 3 * time.Millisecond}))
	})
})
