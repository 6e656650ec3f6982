package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/simtest"
	"github.com/mqesim/mqesim/topologies"
)

// crossroads has H do all that a queue manager can for a peer called P: store, relay, push and be pulled from.
func crossroads(keys string) *topologies.Topology {
	return simtest.Read(fmt.Sprintf(`qmgr = [
		{ name = "H", role = "peer", %s, connections = [{ name = "P" }, { name = "N", channel = "client-server" }], queues = [
			{ name = "Q", max_depth = 3, max_message_size = 50, expiry = "1m" },
			{ name = "Q", type = "remote", qmgr = "P", mode = "async" },
			{ name = "Kept", type = "store-and-forward", destinations = ["V*"] }] },
		{ name = "N", queues = [{ name = "Q" }] },
		{ name = "P", role = "client" }]`, keys))
}

var crossings = []*topologies.Topology{
	crossroads(`undeliverable = "hold"`), crossroads(`undeliverable = "dead-letter"`),
	crossroads(`undeliverable = "stop-channel"`), crossroads(`external = true`),
}

// busy gives H entries in every state.
func busy(g Gomega, kind uint8) (*simtest.Net, *simtest.Host) {
	net := simtest.StartWith(g, crossings[int(kind)%len(crossings)], 1, engine.Tuning{SegmentSize: units.MiB})
	h := net.Hosts[0]
	h.Put("Q", "taken")
	h.Get("Q", engine.Selection{Confirm: mine})
	h.Send("Q", text("unconfirmed"), mine)
	h.ConfirmPut(mine, h.Send("Q@N", text("has a receipt"), mine).Message.ID)
	h.Put("Q@P", "pushed", "pushed too")
	h.Put("Q@V", "pulled")
	return net, h
}

// exercise asks for all that H holds, before and after a restart, which must succeed.
func exercise(net *simtest.Net, h *simtest.Host) {
	net.Run(15 * time.Second)
	h.Undo(mine)
	h.Lock("Q", byCorrelation("x"), 0)
	h.Restart(simtest.Crash)
	h.Bodies("Q")
	h.Drain("Q")
	h.Drain(defs.DeadLetterQ)
}

// caller is P's end of a channel. It notes the tokens that it is given, which nobody could guess.
type caller struct {
	tokens map[wire.CircuitID]wire.Token
}

func (c *caller) Close() {}

func (*caller) LastMoved() time.Duration { return 0 }

func (c *caller) Send(data []byte) {
	for {
		frame, circuit, size, _ := wire.Next(data, true)
		if size == 0 {
			return
		}
		if opened, err := wire.DecodeOpened(frame.Body); err == nil && frame.Kind == wire.OpenedKind {
			c.tokens[circuit] = opened.Token
		}
		data = data[size:]
	}
}

// converse sends frames, each written as its circuit, kind, length and body. Kind 0 is a wait.
func converse(net *simtest.Net, h *simtest.Host, script []byte) {
	c := &caller{tokens: map[wire.CircuitID]wire.Token{}}
	endpoint := h.Engine().Accept(defs.TCP, c)
	hello := wire.Hello{From: "P", Channel: defs.PeerToPeer, Heartbeat: time.Hour, Timeout: time.Hour, PacketSize: 532}
	endpoint.Received(wire.Append(nil, 0, hello, true))
	for steps := 0; len(script) >= 3 && steps < 50; steps++ {
		circuit, kind, end := wire.CircuitID(script[0]%16), wire.Kind(script[1]%11), min(3+int(script[2]), len(script))
		body := slices.Clone(script[3:end])
		if kind == wire.DataKind {
			copy(body, codec.AppendFixed(nil, c.tokens[circuit]))
		}
		if script = script[end:]; kind == 0 {
			net.Run(10 * time.Millisecond << min(circuit, 11))
		} else {
			endpoint.Received(wire.Append(nil, circuit, wire.Raw{Of: kind, Bytes: body}, true))
		}
	}
}

func say(circuit byte, bodies ...wire.Body) (script []byte) {
	for _, body := range bodies {
		encoded := body.Append(nil)
		script = append(append(script, circuit, byte(body.Kind()), byte(len(encoded))), encoded...)
		script = append(script, 0, 0, 0)
	}
	return script
}

func scripts() (scripts [][]byte) {
	m := (&message.Message{Expires: sim.Epoch.Add(time.Hour), CorrelationID: []byte("x"), Body: []byte("body")}).Append(nil)
	part := func(number wire.Number, from, to int) wire.Data {
		return wire.Data{Mark: wire.Mark{Number: number}, Offset: int64(from), Left: int64(len(m) - to), Bytes: m[from:to]}
	}
	for _, address := range []string{"Q@H", "Nothing@H", "@H", "Q@N", "Q@P", "Q@V"} {
		open := wire.Open{Address: defs.ParseAddress(address), Relays: []wire.Relay{{Name: "R"}}}
		scripts = append(scripts, say(2, open, part(1, 0, 5), part(1, 5, len(m)), part(2, 0, len(m)), wire.Probe{Whole: 2}, wire.Close{}))
	}
	answers := []wire.Body{
		wire.Opened{Receiver: "P", Token: 1, MaxSize: 8, Stop: true}, wire.Ack{Mark: wire.Mark{Token: 1}, Partial: 3},
		wire.Ack{Mark: wire.Mark{Token: 1, Number: 1}}, wire.Opened{Receiver: "P", Reason: defs.QueueFull},
	}
	return append(scripts,
		say(3, answers...), say(3, answers[0]),
		append(say(2, wire.Pull{Queue: "Kept", Names: []defs.Name{"V", "V2"}}), say(5, answers...)...),
		slices.Concat(say(2, wire.Pull{Queue: "Kept", Toward: "P", Names: []defs.Name{"V"}}), say(4, wire.Open{Over: 5}), say(7, answers...)),
	)
}

// FuzzChannel has a peer send any frames with good checksums. The engine must not panic, or store
// what it cannot recover.
func FuzzChannel(f *testing.F) {
	for _, script := range scripts() {
		for kind := range crossings {
			f.Add(uint8(kind), script)
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, script []byte) {
		net, h := busy(NewWithT(t), kind)
		converse(net, h, script)
		exercise(net, h)
	})
}

// payloads crashes a queue manager, and returns all the operations in its journal.
func payloads(h *simtest.Host) (all []byte) {
	h.Down(simtest.Crash)
	_, _, _ = journal.Open(journal.Config{FS: h.Disk}, func(_ journal.Position, payload []byte) error {
		all = append(all, payload...)
		return nil
	})
	return all
}

// FuzzReplay has the engine recover from a sound record of any operations. It may refuse them, but
// what it accepts it must be able to work with, and to recover again.
func FuzzReplay(f *testing.F) {
	for _, script := range scripts() {
		net, h := busy(NewWithT(f), 1)
		converse(net, h, script)
		h.ConfirmPut(mine, h.Send("Q@N", text("in flight"), mine).Message.ID)
		net.Run(1500 * time.Microsecond)
		f.Add(payloads(h))
	}
	f.Fuzz(func(t *testing.T, operations []byte) {
		g := NewWithT(t)
		net := simtest.StartWith(g, crossings[1], 1, engine.Tuning{SegmentSize: 1})
		h := net.Hosts[0]
		end := h.Crash(&net.Hits)
		j, _, _ := journal.Open(journal.Config{FS: h.Disk}, nil)
		j.Filled(append(j.Room(len(operations)), operations...))
		g.Expect(j.Flush(0)).To(Succeed())
		if end(); h.Err == nil {
			net.Until(h.Up)
			exercise(net, h)
		}
	})
}
