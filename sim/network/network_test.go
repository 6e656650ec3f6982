package network_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/network"
	"github.com/mqesim/mqesim/topologies"
)

func TestNetwork(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "network")
}

type quality = topologies.Quality

const (
	kilobit units.Bandwidth = 1000
	megabit                 = 1000 * kilobit
	gigabit                 = 1000 * megabit

	ms      = time.Millisecond
	allKeys = ^topologies.LinkKeys(0)
)

const (
	client topologies.ID = iota
	server
)

// plain is a link that does no harm, and on which small packets take next to no time to send.
var plain = quality{Latency: 10 * ms, Bandwidth: gigabit}

func percent(p float64) units.Chance { return units.Chance(p / 100 * float64(units.Certain)) }

// process records what it is told.
type process struct {
	clock         *clock.Clock
	deaf, refuses bool
	onOpen        func(s *network.Socket)
	onData        func(s *network.Socket, data []byte) // in place of keeping the bytes

	opened, closed   []*network.Socket
	bytes            []byte
	count            int64
	openedAt         time.Duration
	dataAt, closedAt time.Duration
}

func (p *process) Listens(defs.Adapter) bool { return !p.deaf }

func (p *process) Accept(s *network.Socket) bool {
	if !p.refuses {
		p.Connected(s)
	}
	return !p.refuses
}

func (p *process) Connected(s *network.Socket) {
	p.opened, p.openedAt = append(p.opened, s), p.clock.Now()
	if p.onOpen != nil {
		p.onOpen(s)
	}
}

func (p *process) Received(s *network.Socket, data []byte) {
	p.count, p.dataAt = p.count+int64(len(data)), p.clock.Now()
	if p.onData != nil {
		p.onData(s, data)
	} else {
		p.bytes = append(p.bytes, data...)
	}
}

func (p *process) Closed(s *network.Socket) {
	p.closed, p.closedAt = append(p.closed, s), p.clock.Now()
}

func echo(s *network.Socket, data []byte) { s.Send(data) }

func ignore(*network.Socket, []byte) {}

// world is a client and a server with one link between them.
type world struct {
	*network.Network
	clock          *clock.Clock
	link           *network.Link
	client, server *process
}

func linkTable(from, to topologies.Side, q quality) []topologies.LinkTable {
	return []topologies.LinkTable{{Between: [2]topologies.Side{from, to}, Change: topologies.LinkChange{Keys: allKeys, Values: q}}}
}

func newWorld(q quality) *world { return seededWorld(1, q) }

func seededWorld(seed random.Seed, q quality) *world {
	qmgrs := []topologies.QMgr{{Name: "Client"}, {Name: "Server"}}
	w := &world{clock: clock.New()}
	w.Network = network.New(w.clock, seed, topologies.New(qmgrs, linkTable(topologies.Side{"Client"}, topologies.Side{"Server"}, q)))
	w.link = w.Link(topologies.Pair{client, server})
	w.client, w.server = w.start(client), w.start(server)
	return w
}

func (w *world) start(host topologies.ID) *process {
	p := &process{clock: w.clock}
	w.Attach(host, p)
	return p
}

func (w *world) dial(a defs.Adapter) *network.Socket { return w.Dial(client, server, a) }

// connect returns the two ends of a connection that has carried a greeting and is now quiet.
func (w *world) connect(a defs.Adapter) (near, far *network.Socket) {
	near = w.dial(a)
	near.Send([]byte("hello"))
	w.run()
	w.server.bytes, w.server.count = nil, 0
	return near, w.server.opened[len(w.server.opened)-1]
}

func (w *world) run() {
	for w.clock.Step() {
		continue
	}
}

func (w *world) runFor(d time.Duration) {
	done := false
	w.after(d, func() { done = true })
	for !done {
		w.clock.Step()
	}
}

func (w *world) after(d time.Duration, do func()) {
	w.clock.NewTimer(clock.Func(do)).Set(w.clock.Now() + d)
}

func (w *world) degrade(keys topologies.LinkKeys, q quality) (heal func()) {
	return w.link.Degrade(topologies.LinkChange{Keys: keys, Values: q}, new(int64))
}

// beAbout matches a figure within a share of the expected one. Run with -ginkgo.v to see both.
func beAbout[T ~int | ~int64 | ~float64](expected T, share float64) OmegaMatcher {
	return WithTransform(func(actual T) float64 {
		GinkgoWriter.Println("measured", actual, "expected", expected)
		return float64(actual)
	}, BeNumerically("~", float64(expected), float64(expected)*share))
}
