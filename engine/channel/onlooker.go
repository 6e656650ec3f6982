package channel

import "github.com/mqesim/mqesim/engine/wire"

// Onlooker is shown what channels seal or pack, so that a simulator can tell what its packets carry.
// It must not call in, or keep the bytes.
type Onlooker interface {
	// Sealing comes before a secure channel sends a datagram, a record, or a handshake's bytes, which hide nothing.
	Sealing(socket Socket, plain, sealed []byte)
	// Covering comes before a covered circuit sends a frame in the place of another.
	Covering(plain, covered wire.Raw)
}

// showSealing returns what is sealed.
func (t *tunnel) showSealing(plain, sealed []byte) []byte {
	if onlooker := t.c.set.Buffers.Onlooker; onlooker != nil {
		onlooker.Sealing(t.Socket, plain, sealed)
	}
	return sealed
}
