package host

import (
	"bufio"
	"cmp"
	"container/list"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
)

// door is the sockets that others come to, and the count of those who have.
type door struct {
	*server
	// address is the first on which it listens.
	address string
	ports   []*port
	metrics net.Listener
	guests  map[*guest]bool
	// strangers are the guests who have yet to prove a name, oldest first.
	strangers list.List
}

// port is one address.
type port struct {
	adapters []defs.Adapter
	streams  net.Listener
	packets  *net.UDPConn
}

func (d *door) open() (err error) {
	d.guests = map[*guest]bool{}
	byAddress := map[string]*port{}
	var addresses []string
	for adapter := range defs.Adapter(len(defs.AdapterWords)) {
		address := d.Listen[adapter]
		if byAddress[address] == nil {
			byAddress[address], addresses = &port{}, append(addresses, address)
		}
		byAddress[address].adapters = append(byAddress[address].adapters, adapter)
	}
	for _, address := range addresses {
		if err = byAddress[address].listen(address); err != nil {
			return fmt.Errorf("%w; is %s running already? If not, give its listener another address", err, d.Name)
		}
		d.ports = append(d.ports, byAddress[address])
		d.address = cmp.Or(d.address, byAddress[address].streams.Addr().String())
	}
	if d.Metrics != "" {
		d.metrics, err = net.Listen("tcp", d.Metrics)
	}
	return err
}

// packetBuffer is room for a window's worth, as far as the system allows.
const packetBuffer = 4 << 20

func (p *port) listen(address string) (err error) {
	if slices.Contains(p.adapters, defs.UDP) {
		p.streams, p.packets, err = ListenOnBoth(address)
	} else {
		p.streams, err = net.Listen("tcp", address)
	}
	return err
}

// ListenOnBoth listens for tcp and udp at one port. If the system is to choose that, it may take several tries.
func ListenOnBoth(address string) (streams net.Listener, packets *net.UDPConn, err error) {
	for range 20 {
		if streams, err = net.Listen("tcp", address); err != nil {
			break
		}
		if packets, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(streams.Addr().(*net.TCPAddr).AddrPort())); err == nil {
			_ = packets.SetReadBuffer(packetBuffer) // A smaller one only loses more.
			return streams, packets, nil
		}
		if discard(streams); !strings.HasSuffix(address, ":0") {
			break
		}
	}
	return nil, nil, err
}

// discard closes something whose last words do not matter.
func discard(c io.Closer) { _ = c.Close() }

func (d *door) admit() {
	for _, p := range d.ports {
		go d.accept(p)
		if p.packets != nil {
			go d.receivePackets(p.packets)
		}
	}
	if d.metrics != nil {
		d.Log.Info("serving health and metrics", "address", d.metrics.Addr())
		go d.serveMetrics(d.metrics)
	}
}

func (d *door) close() {
	for _, p := range d.ports {
		if discard(p.streams); p.packets != nil {
			discard(p.packets)
		}
	}
	if d.metrics != nil {
		discard(d.metrics)
	}
	for g := range d.guests {
		g.dismiss()
	}
}

// acceptRest is the pause after a failure to accept, as when there is no file descriptor left.
const acceptRest = 100 * time.Millisecond

func (d *door) accept(p *port) {
	for {
		conn, err := p.streams.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(acceptRest)
			continue
		}
		var g *guest
		if d.call(func() { g = d.enter(func() { discard(conn) }) }); g == nil {
			discard(conn)
		} else {
			go d.sort(g, conn, p)
		}
	}
}

// What a connection begins with.
const tlsHandshake, httpPost = 0x16, 'P'

// sort tells a client from a channel, and serves either.
func (d *door) sort(g *guest, conn net.Conn, p *port) {
	peeked := peekedConn{conn, bufio.NewReaderSize(conn, 16)}
	switch first, err := peeked.reader.Peek(1); {
	case err != nil:
	case first[0] == tlsHandshake:
		d.attend(g, peeked)
	case first[0] == httpPost && slices.Contains(p.adapters, defs.HTTP):
		d.acceptStream(g, defs.HTTP, newExchange(peeked, ""), conn)
	case first[0] == introduction[0] && slices.Contains(p.adapters, defs.TCP):
		d.acceptStream(g, defs.TCP, peeked, conn)
	}
	d.call(func() {
		g.dismiss()
		g.leave()
	})
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(into []byte) (int, error) { return c.reader.Read(into) }
