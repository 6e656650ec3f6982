package defs

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/units"
)

// Guard is what a queue demands of the channels that bring it messages, and gives those that take them on.
type Guard struct {
	Cryptor       Cryptor
	Authenticator Authenticator
	Compressor    Compressor
}

// Secured reports whether it takes a secure channel.
func (g Guard) Secured() bool { return g.Cryptor != 0 || g.Authenticator != 0 }

// Meets reports whether a channel with this guard may serve a queue with the other. Compressors do not matter.
func (g Guard) Meets(demand Guard) bool {
	return g.Cryptor.Rank() >= demand.Cryptor.Rank() && (demand.Authenticator == 0 || g.Authenticator == demand.Authenticator)
}

// Raised is the least guard that has what this one has, and meets a demand.
func (g Guard) Raised(demand Guard) Guard {
	if demand.Cryptor.Rank() > g.Cryptor.Rank() {
		g.Cryptor = demand.Cryptor
	}
	if demand.Authenticator != 0 {
		g.Authenticator = demand.Authenticator
	}
	if demand.Compressor != 0 {
		g.Compressor = demand.Compressor
	}
	return g
}

// Valid reports whether each part is one that exists.
func (g Guard) Valid() bool {
	return int(g.Cryptor) < len(CryptorWords) && int(g.Authenticator) < len(AuthenticatorWords) && int(g.Compressor) < len(CompressorWords)
}

// Access is who may use a queue from another queue manager.
type Access struct {
	// Allow, if not nil, are the only ones that may, by their proven names.
	Allow []pattern.Pattern
	// OwnCertificate has the queue prove itself by a certificate of its own, and not by its queue manager's.
	OwnCertificate bool
}

// Allows reports whether a queue manager with a proven name may use the queue.
func (a *Access) Allows(name Name) bool {
	return a.Allow == nil || slices.ContainsFunc(a.Allow, func(p pattern.Pattern) bool { return p.Match(string(name)) })
}

// Cryptor is a rank of strength, by one of MQe's names. The bytes are protected alike under all. The zero Cryptor is none.
type Cryptor uint8

// CryptorWords are the cryptors as users write them, indexed by Cryptor.
var CryptorWords = []string{"none", "xor", "des", "3des", "rc4", "rc6", "mars", "aes"}

// The cryptor of the lowest rank, and one of those of the highest.
const (
	Weakest   Cryptor = 1
	Strongest Cryptor = 7
)

func (c Cryptor) String() string { return CryptorWords[c] }

// Rank is from 0, for none, to 3.
func (c Cryptor) Rank() int { return min(int(c), 3) }

// Authenticator is how a queue manager proves its name. The zero Authenticator is none.
type Authenticator uint8

// The authenticators.
const (
	ByCertificate Authenticator = iota + 1
	ByPassword
)

// AuthenticatorWords are the authenticators as users write them, indexed by Authenticator.
var AuthenticatorWords = []string{"none", "certificate", "password"}

func (a Authenticator) String() string { return AuthenticatorWords[a] }

// Compressor is how messages are packed on a channel. The zero Compressor is none.
type Compressor uint8

// The compressors.
const (
	RLE Compressor = iota + 1
	LZW
	Gzip
	// History draws on what the same session has carried.
	History
)

// CompressorWords are the compressors as users write them, indexed by Compressor.
var CompressorWords = []string{"none", "rle", "lzw", "gzip", "history"}

func (c Compressor) String() string { return CompressorWords[c] }

// Certification is a queue manager's part in the issuing of certificates.
type Certification struct {
	// Server is set on the certificate server.
	Server *CertificateServer
	// PIN is what it registers with, if not the one that the server has for it.
	PIN string
	// RenewBefore is how long before its certificate expires it asks for the next. 0 is a third of
	// the certificate's life, and below 0 is never.
	RenewBefore time.Duration
}

// CertificateServer issues certificates.
type CertificateServer struct {
	Validity time.Duration
	// Tries is how many wrong PINs it takes to use up a queue manager's.
	Tries int64
	// PINs, if not nil, say who may register. The first that matches counts.
	PINs []PIN
}

// PIN is what each of some queue managers may register with, once.
type PIN struct {
	QMgr pattern.Pattern
	Code string
}

// DefaultCertificateServer is how one works unless it says otherwise.
var DefaultCertificateServer = CertificateServer{Validity: units.Year, Tries: 3}
