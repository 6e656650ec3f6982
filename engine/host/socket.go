package host

import (
	"context"
	"net"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/host/outbox"
)

// socket is what a channel runs on, with any adapter. The server's lock guards it.
type socket struct {
	server   *server
	adapter  defs.Adapter
	endpoint channel.Endpoint
	send     func(data []byte)
	shut     func()
	closed   bool
	// system is a stream's own socket, once it is connected.
	system net.Conn
	// guest and instance are for one that the other end dialled. instance is zero until it has said.
	guest    *guest
	instance folder.Instance
	// traffic is nil until the other end's name is known.
	traffic *traffic
	running bool
}

func (s *server) newSocket(adapter defs.Adapter) *socket {
	k := &socket{server: s, adapter: adapter, send: func([]byte) {}}
	s.sockets[k] = true
	return k
}

func (s *server) Dial(host defs.Name, adapter defs.Adapter, endpoint channel.Endpoint) channel.Socket {
	peer, address := s.Find(host, adapter)
	if address == "" {
		return nil
	}
	k := s.newSocket(adapter)
	k.endpoint, k.traffic = endpoint, s.watch.trafficOf(neighbour{peer, adapter, calls.Outbound})
	k.traffic.starting++
	ctx, cancel := context.WithCancel(context.Background())
	if k.shut = cancel; adapter == defs.UDP {
		go k.dialPackets(ctx, address)
		return k
	}
	out := outbox.New()
	out.Send(appendIntroduction(nil, s.folder.Instance))
	k.send, k.shut = out.Send, func() {
		cancel()
		out.Close()
	}
	go k.dialStream(ctx, address, out)
	return k
}

func (k *socket) Send(data []byte) {
	if k.server.Events.Flush(); k.traffic != nil {
		k.traffic.sent += int64(len(data))
	}
	k.send(data)
}

func (k *socket) LastMoved() time.Duration {
	if ago, moving := lastHeard(k.system); moving {
		return max(1, k.server.now-ago)
	}
	return 0
}

func (k *socket) Close() { k.end(nil) }

// end reports whether the socket was open.
func (k *socket) end(why error) bool {
	if k.closed {
		return false
	}
	k.closed = true
	k.shut()
	delete(k.server.sockets, k)
	if k.guest != nil {
		k.guest.leave()
	}
	k.server.watch.ended(k, why)
	return true
}

// broken tells the engine that the socket is dead.
func (k *socket) broken(why error) {
	if k.end(why) && !k.server.over {
		k.endpoint.Closed()
	}
}

func (k *socket) connected() {
	if !k.closed {
		k.endpoint.Connected()
	}
}

func (k *socket) received(data []byte) {
	if k.closed {
		return
	}
	if k.traffic != nil {
		k.traffic.received += int64(len(data))
	}
	k.server.twins.speaking = k
	if k.endpoint.Received(data); k.running || k.closed || !k.channel().Proven {
		return
	}
	if k.guest != nil {
		k.guest.proved()
		k.traffic = k.server.watch.trafficOf(neighbour{k.channel().Hello.From, k.adapter, calls.Inbound})
		k.traffic.starting++
	}
	k.server.watch.established(k)
}

func (k *socket) channel() *channel.Channel { return k.endpoint.(*channel.Channel) }

// accepted hands the engine a socket that a guest dialled.
func (k *socket) accepted(g *guest, instance folder.Instance) {
	k.guest, k.instance, g.dismiss = g, instance, func() { k.broken(nil) }
	k.endpoint = k.server.qm.Accept(k.adapter, k)
}
