package security

import (
	"crypto/ed25519"
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// MaxCertificates bounds those of one queue manager: its own, and its queues'.
const MaxCertificates = 32

// Prove appends the registry's name, and signs a conversation with its password and with the key of each certificate.
func (p *Private) Prove(b []byte, keys *Keys, certificates []*Certificate) []byte {
	challenge := keys.challenge(keys.initiator)
	b = append(codec.AppendText(b, p.Name), ed25519.Sign(p.passwordKey(), challenge)...)
	for _, c := range certificates[:min(len(certificates), MaxCertificates)] {
		b = append(codec.AppendText(b, c.DER), ed25519.Sign(p.Key(c.Subject), challenge)...)
	}
	return b
}

// Peer is the other end of a conversation. What it claims is verified when it first matters.
type Peer struct {
	// Name is only a claim, until Proves says so.
	Name defs.Name

	public    Public
	challenge []byte
	// These are nil once they have been looked at.
	password, certificates []byte
	hasPassword            bool
	proven                 []*Certificate
}

// Meet reads the other end's proof.
func Meet(proof []byte, keys *Keys, public Public) (*Peer, error) {
	r := codec.NewReader(slices.Clone(proof))
	p := &Peer{Name: defs.Name(r.Bytes()), password: r.Take(ed25519.SignatureSize), certificates: r.Rest()}
	p.public, p.challenge = public, keys.challenge(!keys.initiator)
	return p, r.End()
}

// Proves reports whether it has proved its name in one way, as of now. With a queue, a certificate
// must be that queue's. There need be no peer.
func (p *Peer) Proves(by defs.Authenticator, queue defs.Name, now message.WallTime) bool {
	switch {
	case by == 0:
		return true
	case p == nil:
		return false
	case by == defs.ByPassword:
		return p.provesPassword()
	}
	if p.certificates != nil {
		p.verifyCertificates()
	}
	subject := SubjectOf(p.Name, queue)
	for _, c := range p.proven {
		if c.Subject == subject && c.Covers(now) {
			return !p.public.Revoked(p.Name) && p.hasCurrentSecret()
		}
	}
	return false
}

// hasCurrentSecret goes by the password, whose key is drawn from the same secret as the certificates'.
func (p *Peer) hasCurrentSecret() bool {
	public, replaces := p.public.(Replacing)
	return !replaces || !public.Replaced(p.Name) || p.provesPassword()
}

func (p *Peer) provesPassword() bool {
	if p.password != nil {
		member, found := p.public.Member(p.Name)
		p.hasPassword = found && len(member.Password) == ed25519.PublicKeySize && ed25519.Verify(member.Password, p.challenge, p.password)
		p.password = nil
	}
	return p.hasPassword
}

func (p *Peer) verifyCertificates() {
	r := codec.NewReader(p.certificates)
	for range MaxCertificates {
		der, signature := r.Bytes(), r.Take(ed25519.SignatureSize)
		if signature == nil {
			break
		}
		if c, err := Verify(der, p.public.Root()); err == nil && ed25519.Verify(c.Key, p.challenge, signature) {
			p.proven = append(p.proven, c)
		}
	}
	p.certificates = nil
}
