package host

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// lastHeard is how long ago the system heard from the other end of a stream that has bytes on their way.
func lastHeard(conn net.Conn) (ago time.Duration, moving bool) {
	stream, connected := conn.(*net.TCPConn)
	if !connected {
		return 0, false
	}
	if raw, err := stream.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) { // If it is closed, nothing is moving.
			if info, err := unix.GetsockoptTCPInfo(int(descriptor), unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
				ago, moving = time.Duration(info.Last_ack_recv)*time.Millisecond, info.Unacked > 0
			}
		})
	}
	return ago, moving
}
