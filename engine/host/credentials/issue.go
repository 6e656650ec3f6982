package credentials

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/units"
)

// Life is how long a certificate is valid. It begins a day early, for clocks that are behind.
const Life = 3650 * units.Day

// Order says whose credentials are wanted.
type Order struct {
	// Members are queue managers and, with a Queue, those of their queues that have certificates of their own.
	Members                         []defs.Address
	Clients, Administrators, Revoke []defs.Name
	// Renew have new certificates for their secrets. Reissue have new secrets too, and are no longer revoked.
	Renew, Reissue []defs.Name
}

// ordinary are the names of the queue managers and clients.
func (o Order) ordinary() (names []defs.Name) {
	for _, member := range o.Members {
		if member.Queue == "" {
			names = append(names, member.QMgr)
		}
	}
	return append(names, o.Clients...)
}

// Issue makes the authority if there is none, and the private registries and certificates that are
// missing. It replaces only the secrets that are to be reissued, and returns the names of those who got something.
func (f Folder) Issue(order Order) (made []defs.Name, err error) {
	authority, public, err := f.openAuthority()
	if err != nil {
		return nil, err
	}
	if len(public.Administrators)+len(order.Administrators) == 0 {
		order.Administrators = []defs.Name{Administrator}
	}
	if err = order.check(public); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(order.ordinary(), order.Administrators) {
		var changed bool
		if changed, err = f.issue(name, order.subjectsOf(name), authority, public); err != nil {
			break
		} else if changed {
			made = append(made, name)
		}
	}
	for _, name := range union(order.Renew, order.Reissue) {
		if err != nil {
			break
		} else if err = f.renew(name, slices.Contains(order.Reissue, name), order.subjectsOf(name), authority, public); err == nil && !slices.Contains(made, name) {
			made = append(made, name)
		}
	}
	public.Administrators, public.Revocations = union(public.Administrators, order.Administrators), union(public.Revocations, order.Revoke)
	text, _ := json.MarshalIndent(public, "", "  ") // It is plain data.
	return made, errors.Join(err, folder.Replace(filepath.Join(f.Path, publicName), append(text, '\n')))
}

func union(a, b []defs.Name) []defs.Name {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (o Order) check(public *Public) error {
	ordinary := o.ordinary()
	again := union(o.Renew, o.Reissue)
	for _, name := range slices.Concat(ordinary, o.Administrators, o.Revoke, again) {
		_, listed := public.Member(name)
		switch {
		case !name.Valid():
			return fmt.Errorf("%q is not a name", name)
		case !listed && slices.Contains(o.Revoke, name):
			return fmt.Errorf("%s has no credentials to revoke", name)
		case !listed && slices.Contains(again, name):
			return fmt.Errorf("%s has no credentials to renew or reissue", name)
		case slices.Contains(again, name) && slices.Contains(o.Revoke, name):
			return fmt.Errorf("%s cannot be revoked and also be renewed or reissued", name)
		case slices.Contains(o.Renew, name) && public.Revoked(name):
			return fmt.Errorf("%s is revoked, so it can only be reissued", name)
		case slices.Contains(union(o.Administrators, public.Administrators), name) && slices.Contains(ordinary, name):
			return fmt.Errorf("%s cannot also be the name of an administrator", name)
		}
	}
	return nil
}

func term() security.Term { return security.Term{From: now().Add(-units.Day), To: now().Add(Life)} }

// subjectsOf begins with the name itself.
func (o Order) subjectsOf(name defs.Name) []security.Subject {
	subjects := []security.Subject{security.SubjectOf(name, "")}
	for _, member := range o.Members {
		if member.QMgr == name && member.Queue != "" {
			subjects = append(subjects, security.SubjectOf(name, member.Queue))
		}
	}
	return subjects
}

// issue gives a private registry, which it makes if need be, the certificates that it lacks.
func (f Folder) issue(name defs.Name, subjects []security.Subject, authority *security.Authority, public *Public) (changed bool, err error) {
	path := f.privatePath(name)
	var private *security.Private
	switch _, listed := public.Member(name); {
	case !listed:
		private, err = newPrivate(name, path)
	case len(subjects) == 1:
		return false, nil
	default:
		private, err = f.readPrivate(path)
	}
	if err != nil {
		return false, err
	}
	for _, subject := range subjects {
		if !slices.ContainsFunc(private.Certificates, func(der []byte) bool {
			held, err := security.Verify(der, public.Root())
			return err == nil && held.Subject == subject
		}) {
			private.Certificates, changed = append(private.Certificates, certify(private, subject, authority)), true
		}
	}
	if changed {
		err = f.writePrivate(path, private)
	}
	if err == nil {
		public.Members[name] = private.AsMember()
	}
	return changed, err
}

// renew gives a private registry all its certificates again, and perhaps a new secret. For that, the old one may be lost.
func (f Folder) renew(name defs.Name, newSecret bool, subjects []security.Subject, authority *security.Authority, public *Public) error {
	path := f.privatePath(name)
	old, err := f.readPrivate(path)
	switch {
	case newSecret && errors.Is(err, fs.ErrNotExist):
		old = &security.Private{}
	case err != nil:
		return err
	case !newSecret && !old.AsMember().Key.Equal(public.Members[name].Key):
		return fmt.Errorf("%s is not the private registry that %s lists", path, publicName)
	}
	private := &security.Private{Name: name, Secret: old.Secret, Former: old.Former}
	if newSecret {
		if private.Secret = security.NewSecret(folder.Random); old.Name != "" {
			private.Former = append(private.Former, old.Secret)
		}
	}
	for _, der := range old.Certificates {
		if held, err := security.Verify(der, public.Root()); err == nil && held.Subject.Owner() == name && !slices.Contains(subjects, held.Subject) {
			subjects = append(subjects, held.Subject)
		}
	}
	for _, subject := range subjects {
		private.Certificates = append(private.Certificates, certify(private, subject, authority))
	}
	if err := f.writePrivate(path, private); err != nil || !newSecret {
		return err
	}
	public.Members[name], public.Replacements = private.AsMember(), union(public.Replacements, []defs.Name{name})
	public.Revocations = slices.DeleteFunc(public.Revocations, func(revoked defs.Name) bool { return revoked == name })
	return nil
}

func certify(private *security.Private, subject security.Subject, authority *security.Authority) []byte {
	return authority.Issue(subject, security.PublicOf(private.Key(subject)), term())
}

// newPrivate will not have a secret replaced.
func newPrivate(name defs.Name, path string) (*security.Private, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is there already, though no %s lists it", path, publicName)
	}
	return &security.Private{Name: name, Secret: security.NewSecret(folder.Random)}, nil
}

func (f Folder) writePrivate(path string, private *security.Private) error {
	if f.Passphrase != "" {
		return folder.Replace(path, private.Lock(f.Passphrase, folder.Random))
	}
	text, _ := json.Marshal(private) // It is plain data.
	return folder.Replace(path, append(text, '\n'))
}

func (f Folder) openAuthority() (*security.Authority, *Public, error) {
	path := filepath.Join(f.Path, authorityName)
	public, err := f.readPublic()
	if errors.Is(err, fs.ErrNotExist) {
		return f.makeAuthority(path)
	} else if err != nil {
		return nil, nil, err
	}
	private, err := f.readPrivate(path)
	if err != nil {
		return nil, nil, err
	}
	authority := security.NewAuthority(private.Secret, term())
	if string(authority.Root.RawSubjectPublicKeyInfo) != string(public.Root().RawSubjectPublicKeyInfo) {
		return nil, nil, fmt.Errorf("%s is not the authority of %s", path, publicName)
	}
	return authority, public, nil
}

func (f Folder) makeAuthority(path string) (*security.Authority, *Public, error) {
	private, err := newPrivate("", path)
	if err != nil {
		return nil, nil, err
	}
	authority := security.NewAuthority(private.Secret, term())
	public := &Public{Directory: security.Directory{Authority: security.Root{Certificate: authority.Root}, Members: map[defs.Name]security.Member{}}}
	if err = os.MkdirAll(f.Path, 0o700); err == nil {
		err = f.writePrivate(path, private)
	}
	return authority, public, err
}
