package trace

import (
	"bytes"
	"hash/fnv"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/sim/network"
)

// fingerprint is a hash of some sealed or packed bytes.
type fingerprint uint64

func fingerprintOf(data []byte) fingerprint {
	hash := fnv.New64a()
	_, _ = hash.Write(data) // A hash never fails.
	return fingerprint(hash.Sum64())
}

// secrets are what a secure pipe has sealed: datagrams until they arrive, or records until they are sent.
type secrets struct {
	datagrams map[fingerprint][]byte
	records   collections.FIFO[record]
}

type record struct {
	plain []byte
	// left is how many of its sealed bytes are yet to be sent.
	left int
}

// Sealing is for the engine.
func (w *wiretap) Sealing(socket channel.Socket, plain, sealed []byte) {
	s := socket.(*network.Socket)
	p := w.pipeOf(s)
	if p.secrets == nil {
		p.secrets = &secrets{datagrams: map[fingerprint][]byte{}}
	}
	if s.Adapter() == defs.UDP {
		p.secrets.datagrams[fingerprintOf(sealed)] = bytes.Clone(plain)
	} else {
		p.secrets.records.Push(record{bytes.Clone(plain), len(sealed)})
	}
}

// unseal gives the plain bytes for so many more of a stream. A record's last is kept until it is all sent.
func (s *secrets) unseal(size int) (plain []byte) {
	for size > 0 && s.records.Len() > 0 {
		r := s.records.At(0)
		if size < r.left {
			part := min(size, max(len(r.plain)-1, 0))
			plain, r.plain, r.left = append(plain, r.plain[:part]...), r.plain[part:], r.left-size
			break
		}
		plain, size = append(plain, r.plain...), size-r.left
		s.records.Pop()
	}
	return plain
}

// Covering is for the engine. Relays pass a covered frame on as it is, so its fingerprint holds all the way.
func (w *wiretap) Covering(plain, covered wire.Raw) {
	if plain.Of != wire.DataKind || covered.Of == wire.DataKind {
		return
	}
	if part, known := w.partOf(plain.Bytes); known && (part.message != nil || part.offset > 0 || !part.last) {
		w.covered[fingerprintOf(covered.Bytes)] = part
	}
}
