package wire

import (
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
)

// Protection is what an Open or a Pull says of its circuit's security. The zero Protection is none.
type Protection struct {
	defs.Guard
	// Discovering says that the sender would take another guard, if it were told what the queue demands.
	Discovering bool
	// Relayed says that the channel's other end is not the sender, so that a secure circuit needs a handshake of its own.
	Relayed bool
}

// Demand is what an Opened says of the queue's security.
type Demand struct {
	defs.Guard
	// Certified is the queue, if it has a certificate of its own.
	Certified defs.Name
}

// AppendGuard appends a guard.
func AppendGuard(b []byte, g defs.Guard) []byte {
	return append(b, byte(g.Cryptor), byte(g.Authenticator), byte(g.Compressor))
}

func readGuard(r *codec.Reader) defs.Guard {
	g := defs.Guard{Cryptor: defs.Cryptor(r.Byte()), Authenticator: defs.Authenticator(r.Byte()), Compressor: defs.Compressor(r.Byte())}
	if !g.Valid() {
		r.Fail()
		return defs.Guard{}
	}
	return g
}

func (p Protection) append(b []byte) []byte {
	return codec.AppendFlag(codec.AppendFlag(AppendGuard(b, p.Guard), p.Discovering), p.Relayed)
}

func readProtection(r *codec.Reader) Protection { return Protection{readGuard(r), r.Flag(), r.Flag()} }
