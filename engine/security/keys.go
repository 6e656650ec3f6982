// Package security is a queue manager's credentials, and all its cryptography. It only joins
// libraries together: Noise for channels, Ed25519 and X.509 for names, and AEADs for the rest.
//
// Nothing here draws a random number or reads a clock of its own, so a seed replays it.
package security

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"

	"github.com/flynn/noise"

	"github.com/mqesim/mqesim/engine/defs"
)

// Entropy is a host's random numbers, as a reader. On a real host they must be the system's.
type Entropy func() uint64

func (e Entropy) Read(b []byte) (int, error) {
	var word [8]byte
	for rest := b; len(rest) > 0; rest = rest[copy(rest, word[:]):] {
		binary.LittleEndian.PutUint64(word[:], e())
	}
	return len(b), nil
}

// Secret is a key, from which others are derived.
type Secret [32]byte

// NewSecret draws a secret.
func NewSecret(entropy Entropy) (s Secret) {
	_, _ = entropy.Read(s[:])
	return s
}

// Derive gives the secret for one purpose. It says nothing of any other.
func (s Secret) Derive(purpose string) Secret {
	key, _ := hkdf.Expand(sha256.New, s[:], purpose, len(s)) // it fails only for a length that is too great
	return Secret(key)
}

func (s Secret) signer() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(s[:]) }

// Subject is what a certificate names: a queue manager, or "Queue@QMgr".
type Subject string

// SubjectOf is that of a queue manager's queue, or with no queue its own.
func SubjectOf(qmgr, queue defs.Name) Subject {
	if queue == "" {
		return Subject(qmgr)
	}
	return Subject(defs.Address{Queue: queue, QMgr: qmgr}.String())
}

// Owner is the queue manager that the subject is, or belongs to.
func (s Subject) Owner() defs.Name {
	if address := defs.ParseAddress(string(s)); address.QMgr != "" {
		return address.QMgr
	}
	return defs.Name(s)
}

// Private is a private registry: what only one queue manager may know.
type Private struct {
	Name   defs.Name
	Secret Secret
	// Certificates are those that it starts with, in DER.
	Certificates [][]byte
	// Former are the secrets that Secret has replaced. They only open what was journalled under them.
	Former []Secret `json:",omitempty"`

	signers  map[string]ed25519.PrivateKey
	envelope noise.DHKey
}

func (p *Private) signer(purpose string) ed25519.PrivateKey {
	if p.signers[purpose] == nil {
		if p.signers == nil {
			p.signers = map[string]ed25519.PrivateKey{}
		}
		p.signers[purpose] = p.Secret.Derive(purpose).signer()
	}
	return p.signers[purpose]
}

// Key is the one that a certificate for the subject vouches for.
func (p *Private) Key(subject Subject) ed25519.PrivateKey {
	return p.signer("certificate " + string(subject))
}

func (p *Private) passwordKey() ed25519.PrivateKey { return p.signer("password") }

func (p *Private) envelopeKey() noise.DHKey {
	if p.envelope.Public == nil {
		secret := p.Secret.Derive("envelope")
		p.envelope, _ = suite.GenerateKeypair(bytes.NewReader(secret[:])) // any 32 bytes will do
	}
	return p.envelope
}

// Member is what a public registry holds of one queue manager.
type Member struct {
	// Key is that of its certificate, Password the one that its password stands for, and Envelope
	// the one that messages are sealed for it with.
	Key, Password ed25519.PublicKey
	Envelope      []byte
}

// AsMember is the public half of the registry.
func (p *Private) AsMember() Member {
	return Member{PublicOf(p.Key(Subject(p.Name))), PublicOf(p.passwordKey()), p.envelopeKey().Public}
}

// PublicOf is a key's public half.
func PublicOf(key ed25519.PrivateKey) ed25519.PublicKey { return key.Public().(ed25519.PublicKey) }
