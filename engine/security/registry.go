package security

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"slices"

	"golang.org/x/crypto/argon2"

	"github.com/mqesim/mqesim/engine/defs"
)

// Registry is all that a queue manager knows of itself and of others.
type Registry struct {
	*Private
	Public
	// Authority is set on the certificate server.
	Authority *Authority
	// Server is the certificate server that it is to register with, if there is one.
	Server defs.Name
	// PINOf is the PIN that the server has for a queue manager, where its definition lists none.
	PINOf func(defs.Name) string
}

// Public is a public registry: what all may know.
type Public interface {
	// Root signs every certificate.
	Root() *x509.Certificate
	// Member finds a queue manager that has credentials.
	Member(name defs.Name) (Member, bool)
	// Revoked reports whether a queue manager's certificates, and those of its queues, are revoked.
	Revoked(name defs.Name) bool
	// Foreign reports whether a queue manager is IBM MQ, which has no part in any of this.
	Foreign(name defs.Name) bool
}

// Directory is a public registry that can be kept as JSON.
type Directory struct {
	Authority Root
	Members   map[defs.Name]Member
	// Revocations are the names whose certificates are revoked.
	Revocations []defs.Name
	// Replacements are the names that have had another secret than their member's.
	Replacements []defs.Name `json:",omitempty"`
}

// Replacing is a public registry in which a name's secret can be replaced. The certificates for the
// old one still bear the authority's signature, so they alone no longer prove that name.
type Replacing interface {
	Replaced(name defs.Name) bool
}

// Replaced is for Replacing.
func (d *Directory) Replaced(name defs.Name) bool { return slices.Contains(d.Replacements, name) }

// Root is for Public.
func (d *Directory) Root() *x509.Certificate { return d.Authority.Certificate }

// Member is for Public.
func (d *Directory) Member(name defs.Name) (Member, bool) {
	member, found := d.Members[name]
	return member, found
}

// Revoked is for Public.
func (d *Directory) Revoked(name defs.Name) bool { return slices.Contains(d.Revocations, name) }

// Foreign is for Public. All that a directory is for have credentials.
func (*Directory) Foreign(defs.Name) bool { return false }

// Root is an authority's certificate, which is PEM as text.
type Root struct{ *x509.Certificate }

// MarshalText gives the PEM.
func (r Root) MarshalText() ([]byte, error) {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Raw}), nil
}

// UnmarshalText reads it.
func (r *Root) UnmarshalText(text []byte) (err error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return errors.New("the authority's certificate is not PEM")
	}
	r.Certificate, err = x509.ParseCertificate(block.Bytes)
	return err
}

// A locked registry is PEM, of a salt and then the sealed JSON. Its key is stretched by Argon2id, with
// the second of the settings that RFC 9106 recommends.
const (
	lockedType                  = "MQESIM PRIVATE REGISTRY 1"
	saltSize                    = 16
	passes, memoryKiB, parallel = 3, 64 << 10, 4
)

func stretch(passphrase string, salt []byte) Secret {
	return Secret(argon2.IDKey([]byte(passphrase), salt, passes, memoryKiB, parallel, uint32(len(Secret{}))))
}

// Lock gives the registry as text that is of no use without the passphrase.
func (p *Private) Lock(passphrase string, entropy Entropy) []byte {
	salt := make([]byte, saltSize)
	_, _ = entropy.Read(salt)
	content, _ := json.Marshal(p) // it holds nothing that JSON lacks
	return pem.EncodeToMemory(&pem.Block{Type: lockedType, Bytes: stretch(passphrase, salt).Seal(salt, content, entropy)})
}

// ErrPassphrase is the error for a registry that does not open.
var ErrPassphrase = errors.New("the passphrase is wrong, or the registry is damaged")

// Unlock reads what Lock gave.
func Unlock(text []byte, passphrase string) (*Private, error) {
	block, _ := pem.Decode(text)
	if block == nil || block.Type != lockedType || len(block.Bytes) < saltSize {
		return nil, errors.New("it is not a private registry")
	}
	content, err := stretch(passphrase, block.Bytes[:saltSize]).Open(block.Bytes[saltSize:])
	if err != nil {
		return nil, ErrPassphrase
	}
	p := &Private{}
	return p, json.Unmarshal(content, p)
}
