package host

import (
	"context"
	"io"
	"net"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/outbox"
)

// A stream's buffer grows while reads fill it, so a quiet channel's is small.
const firstRead, largestRead = 2 << 10, 256 << 10

func (k *socket) dialStream(ctx context.Context, address string, out *outbox.Outbox) {
	system, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		k.server.call(func() { k.broken(err) })
		return
	}
	conn := system
	if k.adapter == defs.HTTP {
		conn = newExchange(system, address)
	}
	running := k.server.call(func() {
		k.system = system
		k.server.writers.Go(func() { out.Pump(conn) })
		k.connected()
	})
	if !running {
		discard(conn)
	}
	k.read(conn)
}

func (s *server) acceptStream(g *guest, adapter defs.Adapter, conn, system net.Conn) {
	var first [introductionSize]byte
	_, _ = io.ReadFull(conn, first[:]) // If it fails, there is no introduction.
	instance, _, introduced := cutIntroduction(first[:])
	var k *socket
	s.call(func() {
		if introduced && g.stranger != nil {
			out := outbox.New()
			k = s.newSocket(adapter)
			k.system, k.send, k.shut = system, out.Send, out.Close
			s.writers.Go(func() { out.Pump(conn) })
			k.accepted(g, instance)
		}
	})
	if k == nil {
		discard(conn)
		return
	}
	k.read(conn)
}

func (k *socket) read(from io.Reader) {
	for buffer := make([]byte, firstRead); ; {
		count, err := from.Read(buffer)
		if count > 0 {
			k.server.call(func() { k.received(buffer[:count]) })
		}
		if err != nil {
			k.server.call(func() { k.broken(err) })
			return
		}
		if count == len(buffer) && count < largestRead {
			buffer = make([]byte, 2*count)
		}
	}
}
