//go:build !linux

package host

import (
	"net"
	"time"
)

// lastHeard is not known here, so a very slow link needs a longer timeout.
func lastHeard(net.Conn) (ago time.Duration, moving bool) { return 0, false }
