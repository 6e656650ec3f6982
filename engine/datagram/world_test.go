package datagram_test

import (
	"bytes"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/datagram"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/network"
	"github.com/mqesim/mqesim/topologies"
)

func TestDatagram(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "datagram")
}

const (
	ms           = time.Millisecond
	kbit         = units.Bandwidth(1000)
	mbit         = 1000 * kbit
	packetSize   = 532
	frameSize    = 310
	ipAndUDP     = 28
	pieceHeaders = 17
	tooLong      = 24 * time.Hour
)

func percent(n int) units.Chance { return units.Certain * units.Chance(n) / 100 }

type link = topologies.Quality

// crossing is how long a packet takes to get on to the link.
func crossing(l link, size int) time.Duration {
	return time.Duration(size+ipAndUDP) * 8 * time.Second / time.Duration(l.Bandwidth)
}

// world is a dialler and a listener on a simulated network.
type world struct {
	*clock.Clock
	wire              *network.Link
	link              link
	corrupts          bool // now or earlier
	pool              datagram.Pool
	packetSize        int
	dialler, listener *end
}

// end owns a Conn, and checks all that it is handed.
type end struct {
	datagram.Conn
	world             *world
	socket            *network.Socket
	peer              *end
	timer             *clock.Timer
	deadline          time.Duration
	written, read     int64
	packets, arrivals int
	notes             int
	onRead            func()
}

// streams is what both ends write, over and over. Its length is prime, so that a misplaced piece shows.
var streams = func() []byte {
	draws, data := random.New(1), make([]byte, 1_000_003)
	for i := range data {
		data[i] = byte(draws.Uint64())
	}
	return data
}()

// streamAt is the next size bytes from an offset, or fewer where the stream starts over.
func streamAt(offset, size int64) []byte {
	rest := streams[offset%int64(len(streams)):]
	return rest[:min(size, int64(len(rest)))]
}

// dial returns a world in which nothing has been sent.
func dial(l link, seed random.Seed, packetSize int) *world {
	w := &world{Clock: clock.New(), packetSize: packetSize}
	model := &topologies.Model{}
	net := network.New(w.Clock, seed, topologies.New([]topologies.QMgr{{Name: "A", Model: model}, {Name: "B", Model: model}}, nil))
	w.wire = net.Link(topologies.Pair{0, 1})
	w.change(l)
	ids := random.New(seed, "ids")
	w.dialler, w.listener = &end{}, &end{}
	w.dialler.peer, w.listener.peer = w.listener, w.dialler
	for host, e := range []*end{w.dialler, w.listener} {
		e.world, e.timer = w, w.NewTimer(clock.Func(e.flush))
		e.Init(e, &w.pool, uint32(ids.Uint64()), e == w.dialler, packetSize)
		net.Attach(topologies.ID(host), e)
	}
	net.Dial(0, 1, defs.UDP)
	w.settle()
	return w
}

// greet returns once both ends have sent a first frame, and all is quiet.
func (w *world) greet() *world {
	for _, e := range []*end{w.dialler, w.listener} {
		e.write(30)
		w.until(e.delivered)
	}
	w.settle()
	for _, e := range []*end{w.dialler, w.listener} {
		e.packets, e.arrivals = 0, 0
	}
	return w
}

func connect(l link) *world { return dial(l, 1, packetSize).greet() }

func (w *world) change(l link) {
	const allKeys = topologies.BufferKey<<1 - 1
	w.link, w.corrupts = l, w.corrupts || l.Corrupt != 0
	w.wire.Degrade(topologies.LinkChange{Keys: allKeys, Values: l}, new(int64))
}

// cut makes the dialler's packets vanish for a time.
func (w *world) cut(d time.Duration) { w.after(d, w.wire.Cut(0, new(int64))) }

func (w *world) after(wait time.Duration, do func()) {
	w.NewTimer(clock.Func(do)).Set(w.Now() + wait)
}

// until returns how long it took.
func (w *world) until(done func() bool) time.Duration {
	start := w.Now()
	for !done() {
		if !w.Step() || w.Now()-start > tooLong {
			Fail("the connection is stuck")
		}
	}
	return w.Now() - start
}

func (w *world) run(d time.Duration) {
	over := false
	w.after(d, func() { over = true })
	w.until(func() bool { return over })
}

// settle runs until nothing is left to happen.
func (w *world) settle() {
	for start := w.Now(); w.Step(); {
		if w.Now()-start > tooLong {
			Fail("the connection never falls quiet")
		}
	}
}

func (e *end) delivered() bool { return e.peer.read == e.written }

func (e *end) queue(size int64) {
	for goal := e.written + size; e.written < goal; {
		data := streamAt(e.written, goal-e.written)
		e.Write(data)
		e.written += int64(len(data))
	}
}

func (e *end) write(size int64) { e.queue(size); e.flush() }

func (e *end) flush() {
	w := e.world
	switch e.deadline = e.Flush(w.Now()); {
	case e.deadline == 0:
		e.timer.Cancel()
	case e.deadline <= w.Now():
		Fail("a deadline is not in the future")
	default:
		e.timer.Set(e.deadline)
	}
}

func (e *end) StreamBytes(data []byte) {
	for len(data) > 0 {
		want := streamAt(e.read, int64(len(data)))
		if !bytes.HasPrefix(data, want) {
			Fail("the stream is not what was written")
		}
		e.read, data = e.read+int64(len(want)), data[len(want):]
	}
	if e.onRead != nil {
		e.onRead()
	}
}

func (e *end) Note([]byte) { e.notes++ }

func (e *end) SendPacket(packet []byte) {
	if len(packet) > e.world.packetSize {
		Fail("a packet is too large")
	}
	e.packets++
	e.socket.Send(packet)
}

func (e *end) Listens(defs.Adapter) bool     { return true }
func (e *end) Accept(s *network.Socket) bool { e.socket = s; return true }
func (e *end) Connected(s *network.Socket)   { e.socket = s }
func (e *end) Closed(*network.Socket)        { Fail("a socket closed") }

func (e *end) Received(_ *network.Socket, packet []byte) {
	e.arrivals++
	verdict := e.Receive(e.world.Now(), packet)
	if verdict == datagram.Dead || verdict == datagram.Ignored && !e.world.corrupts {
		Fail("a packet got the wrong verdict")
	}
	e.flush()
}

// saturate keeps so many bytes written and not yet delivered.
func (e *end) saturate(backlog int64) {
	e.peer.onRead = func() {
		if e.written-e.peer.read < backlog {
			e.write(backlog / 16)
		}
	}
	e.write(backlog)
}

// share runs for a time, and gives what the dialler delivered, in percent of what full packets
// could on this link, with its loss.
func (w *world) share(d time.Duration) float64 {
	read := w.listener.read
	w.run(d)
	possible := float64(d) / float64(crossing(w.link, w.packetSize)) * float64(w.packetSize-pieceHeaders)
	return logged("share", 100*float64(w.listener.read-read)/(possible*w.survival()))
}

// dropped ends the dialler's writing, and gives the percentage of its packets that met a full buffer.
func (w *world) dropped() float64 {
	w.listener.onRead = nil
	w.settle()
	return logged("dropped", 100-100*float64(w.listener.arrivals)/(float64(w.dialler.packets)*w.survival()))
}

func (w *world) survival() float64 { return 1 - float64(w.link.Loss)/float64(units.Certain) }

// logged shows a figure under -ginkgo.v.
func logged(name string, percentage float64) float64 {
	GinkgoWriter.Printf("%s %.1f%%\n", name, percentage)
	return percentage
}
