package host

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"syscall"

	"github.com/mqesim/mqesim/engine/defs"
)

const largestPacket = 1 << 16

// dialPackets puts the introduction in front of each packet until one has been answered.
func (k *socket) dialPackets(ctx context.Context, address string) {
	conn, err := new(net.Dialer).DialContext(ctx, "udp", address)
	if err != nil {
		k.server.call(func() { k.broken(err) })
		return
	}
	context.AfterFunc(ctx, func() { discard(conn) })
	_ = conn.(*net.UDPConn).SetReadBuffer(packetBuffer) // A smaller one only loses more.
	answered := false
	k.server.call(func() {
		k.send = func(packet []byte) {
			if !answered {
				packet = append(appendIntroduction(nil, k.server.folder.Instance), packet...)
			}
			if _, err := conn.Write(packet); isRefusal(err) {
				discard(conn) // The system tells of a closed port only once, and it was not to the reader.
			}
		}
		k.connected()
	})
	for buffer := make([]byte, largestPacket); err == nil; {
		var count int
		count, err = conn.Read(buffer)
		k.server.call(func() {
			if answered = true; err != nil {
				k.broken(err)
			} else {
				k.received(buffer[:count])
			}
		})
	}
}

func (d *door) receivePackets(conn *net.UDPConn) {
	callers := map[netip.AddrPort]*socket{}
	for buffer := make([]byte, largestPacket); ; {
		count, from, err := conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			continue
		}
		instance, packet, _ := cutIntroduction(buffer[:count])
		d.call(func() {
			// One with no introduction is taken too, so that the engine tells it that its channel is gone.
			if callers[from] == nil {
				g := d.enter(nil)
				if g == nil {
					return
				}
				k := d.newSocket(defs.UDP)
				k.send = func(packet []byte) { _, _ = conn.WriteToUDPAddrPort(packet, from) } // It is as if it were lost.
				k.shut, callers[from] = func() { delete(callers, from) }, k
				k.accepted(g, instance)
			}
			callers[from].received(packet)
		})
	}
}

func isRefusal(err error) bool { return errors.Is(err, syscall.ECONNREFUSED) }
