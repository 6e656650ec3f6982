// Package credentials keeps a network's registries in a folder:
//
//	public.json    the public registry, which all need
//	NAME.private   a private registry, which only its owner needs
//	authority.key  the authority's, which is needed only to make more
package credentials

import (
	"crypto/ed25519"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/source"
)

const (
	publicName, authorityName, privateSuffix = "public.json", "authority.key", ".private"

	// PassphraseVariable is where the commands look for the passphrase.
	PassphraseVariable = "MQESIM_PASSPHRASE"
	// Administrator is the name of the one that a new folder has.
	Administrator defs.Name = "admin"
)

// Folder is where the registries are.
type Folder struct {
	Path string
	// Passphrase, if not empty, locks the private registries that are made, and unlocks those that are read.
	Passphrase string
}

// Public is the public registry.
type Public struct {
	security.Directory
	// Administrators may change any queue manager.
	Administrators []defs.Name
}

// Credentials prove one name, and judge others'.
type Credentials struct {
	Private *security.Private
	Public  *Public
	// key is derived once, since Private is for one goroutine and connections have their own.
	key ed25519.PrivateKey
}

func (f Folder) privatePath(name defs.Name) string {
	return filepath.Join(f.Path, url.PathEscape(string(name))+privateSuffix)
}

// Load reads the credentials of a queue manager, client or administrator.
func (f Folder) Load(name defs.Name) (*Credentials, error) {
	public, err := f.readPublic()
	if err != nil {
		return nil, hint(err)
	}
	path := f.privatePath(name)
	private, err := f.readPrivate(path)
	if err != nil {
		return nil, hint(err)
	}
	c := &Credentials{private, public, private.Key(security.SubjectOf(name, ""))}
	if proven, err := c.judge(private.Certificates); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if proven != name || private.Name != name {
		return nil, fmt.Errorf("%s: it is %s's", path, source.Printable(string(proven)))
	}
	return c, nil
}

func hint(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%w; "mqesim credentials" makes it, and --credentials says where it is`, err)
	}
	return err
}

func (f Folder) readPublic() (*Public, error) {
	path, public := filepath.Join(f.Path, publicName), &Public{}
	text, err := os.ReadFile(path)
	if err == nil && (json.Unmarshal(text, public) != nil || public.Root() == nil || public.Members == nil) {
		err = fmt.Errorf("%s: it is not a public registry", path)
	}
	return public, err
}

func (f Folder) readPrivate(path string) (private *security.Private, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	switch info, _ := os.Stat(path); {
	case info != nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows":
		err = errors.New("others can read or change it; run chmod 600 on it")
	case json.Unmarshal(text, &private) == nil && private != nil:
	case f.Passphrase == "":
		err = errors.New("it is locked, or damaged; give its passphrase in " + PassphraseVariable)
	default:
		private, err = security.Unlock(text, f.Passphrase)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return private, nil
}

// IsAdministrator reports whether a proven name is one's.
func (c *Credentials) IsAdministrator(name defs.Name) bool {
	return slices.Contains(c.Public.Administrators, name)
}

func now() message.WallTime { return message.WallTime(time.Now().UnixNano()) }

// judge gives the name that the first certificate vouches for, if it holds.
func (c *Credentials) judge(certificates [][]byte) (defs.Name, error) {
	if len(certificates) == 0 {
		return "", errors.New("there is no certificate")
	}
	certificate, err := security.Verify(certificates[0], c.Public.Root())
	if err != nil {
		return "", errors.New("the certificate is not from this network's authority")
	}
	name := defs.Name(certificate.Subject)
	switch member, listed := c.Public.Member(name); {
	case !name.Valid():
		err = errors.New("the certificate is a queue's")
	case !certificate.Covers(now()):
		err = fmt.Errorf("the certificate of %s has expired, or is not yet valid", name)
	case c.Public.Revoked(name):
		err = fmt.Errorf("the certificate of %s is revoked", name)
	case listed && !ed25519.PublicKey.Equal(member.Key, certificate.Key):
		err = fmt.Errorf("the certificate of %s has been replaced", name)
	}
	return name, err
}

// Peer is the proven name of the other end of a connection.
func (c *Credentials) Peer(state tls.ConnectionState) (defs.Name, error) {
	var certificates [][]byte
	for _, certificate := range state.PeerCertificates {
		certificates = append(certificates, certificate.Raw)
	}
	return c.judge(certificates)
}

// TLS is for either end of a client's connection. The other must prove this name or, if it is empty, any.
func (c *Credentials) TLS(other defs.Name) *tls.Config {
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: c.Private.Certificates[:1], PrivateKey: c.key}},
		// Certificates name queue managers, not hosts, so VerifyConnection takes the place of the usual check.
		InsecureSkipVerify: true, ClientAuth: tls.RequireAnyClientCert, SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			name, err := c.Peer(state)
			if err == nil && other != "" && name != other {
				err = fmt.Errorf("the queue manager there is %s", name)
			}
			return err
		},
	}
}
