package live

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/outbox"
	"github.com/mqesim/mqesim/sim/network"
)

// Each queue manager dials each other at a port of its own. What comes there crosses the
// simulator's model of their link, and leaves by a real socket again. A machine is the model's
// network.Process. To the proxy, http is a stream like any other.

func (m *machine) openProxies() error {
	topology := m.network.world.Topology
	for _, to := range m.network.machines {
		if to.node.Defs.Role == defs.Client || !topology.MayDial(m.node.ID, to.node.ID) {
			continue
		}
		streams, packets, err := host.ListenOnBoth("127.0.0.1:0")
		if err != nil {
			return err
		}
		m.proxies, m.flags = append(m.proxies, streams, packets), append(m.flags, "--peer="+string(to.node.Name)+"="+streams.Addr().String())
		go m.acceptStreams(streams, to)
		go m.receivePackets(packets, to)
	}
	return nil
}

// end joins a real socket to one of the model's.
type end struct {
	machine *machine
	model   *network.Socket
	send    func(data []byte)
	shut    func()
}

func (m *machine) newEnd(model *network.Socket, send func([]byte), shut func()) *end {
	e := &end{m, model, send, shut}
	model.Endpoint, m.ends[e] = e, true
	return e
}

func (e *end) Connected()           {}
func (e *end) Received(data []byte) { e.send(data) }

func (e *end) Closed() {
	if e.machine.ends[e] {
		delete(e.machine.ends, e)
		e.shut()
	}
}

// join carries between a connection and one of the model's sockets, until either ends.
func (m *machine) join(conn net.Conn, model *network.Socket) {
	var e *end
	if model.Adapter() == defs.UDP {
		e = m.newEnd(model, func(packet []byte) { _, _ = conn.Write(packet) }, func() { _ = conn.Close() }) // It is as if it were lost.
	} else {
		out := outbox.New()
		e = m.newEnd(model, out.Send, out.Close)
		go out.Pump(conn)
	}
	go func() {
		for buffer := make([]byte, readSize); ; {
			count, err := conn.Read(buffer)
			if data := slices.Clone(buffer[:count]); count > 0 {
				m.network.post(func() { model.Send(data) })
			}
			if err != nil {
				m.network.post(func() {
					model.Close()
					e.Closed()
				})
				return
			}
		}
	}()
}

const readSize = 1 << 16

func (m *machine) dial(to *machine, adapter defs.Adapter) *network.Socket {
	return m.network.world.Network.Dial(m.node.ID, to.node.ID, adapter)
}

func (m *machine) acceptStreams(listener net.Listener, to *machine) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		m.network.post(func() {
			if m.network.fail(err); m.network.err == nil {
				m.join(conn, m.dial(to, defs.TCP))
			} else if err == nil {
				_ = conn.Close() // The run is over.
			}
		})
	}
}

func (m *machine) receivePackets(conn *net.UDPConn, to *machine) {
	ends := map[netip.AddrPort]*end{}
	for buffer := make([]byte, readSize); ; {
		count, from, err := conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			continue
		}
		packet := slices.Clone(buffer[:count])
		m.network.post(func() {
			if ends[from] == nil {
				send := func(packet []byte) { _, _ = conn.WriteToUDPAddrPort(packet, from) } // It is as if it were lost.
				ends[from] = m.newEnd(m.dial(to, defs.UDP), send, func() { delete(ends, from) })
			}
			ends[from].model.Send(packet)
		})
	}
}

// Listens leaves it to the queue manager to refuse an adapter.
func (m *machine) Listens(defs.Adapter) bool { return m.process != nil && m.process.address != "" }

func (m *machine) Accept(model *network.Socket) bool {
	if !m.Listens(model.Adapter()) {
		return false
	}
	conn, err := net.DialTimeout(model.Adapter().String(), m.process.address, time.Second)
	if err == nil {
		m.join(conn, model)
	}
	return err == nil
}

func (*machine) Connected(*network.Socket)                   {}
func (*machine) Received(model *network.Socket, data []byte) { model.Endpoint.Received(data) }
func (*machine) Closed(model *network.Socket)                { model.Endpoint.Closed() }
