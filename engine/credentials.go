package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/security"
)

// Security is a queue manager's credentials. The zero Security has none, and no queue may need any.
type Security struct {
	// Registry is called when they are first needed.
	Registry func() *security.Registry
	// Registers says that the registry may name a certificate server, which is then asked at the start.
	Registers bool
	// Peers has every peer channel secure, since the end that is dialled may need that, and be unable to dial.
	Peers bool
	// Everywhere has every channel secure, and refuses one whose other end has no valid certificate.
	Everywhere bool
}

// keeper holds a queue manager's credentials for one life.
type keeper struct {
	Security
	q        *QueueManager
	registry *security.Registry
	// certificates are nil until they are needed, and after they have changed.
	certificates []*security.Certificate
	vault        *security.Vault
	applicant    *applicant
}

func (k *keeper) open() *security.Registry {
	if k.registry == nil {
		k.registry = k.Registry()
	}
	return k.registry
}

func (k *keeper) journalVault() *security.Vault {
	if k.vault == nil {
		k.vault = k.open().Vault(k.q.host.Random)
	}
	return k.vault
}

// subjects are those for which it needs a certificate, itself first.
func (k *keeper) subjects(table *route.Table) []security.Subject {
	all := []security.Subject{security.Subject(k.q.name())}
	for _, queue := range table.Queues() {
		if queue.OwnCertificate && len(all) < security.MaxCertificates {
			all = append(all, security.SubjectOf(k.q.name(), queue.Name))
		}
	}
	return all
}

// held are the certificates that the registry came with; or else those that it issues itself, if it
// is an authority; or else those that the certificate server has issued.
func (k *keeper) held() []*security.Certificate {
	if k.certificates != nil {
		return k.certificates
	}
	r := k.open()
	encoded := r.Certificates
	for _, subject := range k.subjects(k.q.table) {
		switch n := k.q.notes[noteKey{certificateNote, string(subject)}]; {
		case r.Certificates != nil:
		case r.Authority != nil:
			encoded = append(encoded, r.Authority.Issue(subject, security.PublicOf(r.Key(subject)), r.Authority.Term()))
		case n != nil:
			encoded = append(encoded, n.value)
		}
	}
	k.certificates = []*security.Certificate{}
	for _, der := range encoded {
		if c, err := security.Verify(slices.Clone(der), r.Root()); err == nil {
			k.certificates = append(k.certificates, c)
		}
	}
	return k.certificates
}

// certified reports whether its own certificate is valid now.
func (k *keeper) certified() bool {
	held := k.held()
	return len(held) > 0 && held[0].Covers(k.q.host.Wall()) && !k.registry.Revoked(k.q.name())
}

// Prove is for the channels.
func (k *keeper) Prove(keys *security.Keys) []byte { return k.open().Prove(nil, keys, k.held()) }

// Meet is for the channels.
func (k *keeper) Meet(proof []byte, keys *security.Keys) (*security.Peer, error) {
	return security.Meet(proof, keys, k.open().Public)
}

// Accepts is for the channels.
func (k *keeper) Accepts(c *channel.Channel) bool {
	return !k.Everywhere || c.Peer().Proves(defs.ByCertificate, "", k.q.host.Wall()) && k.q.isExpected(c)
}

// isExpected reports whether a secure channel's other end claims the name that it should have.
func (q *QueueManager) isExpected(c *channel.Channel) bool {
	if c.Dialled() {
		return c.Peer().Name == q.host.Answering(c.Connection.Host)
	}
	return c.Peer().Name == c.Hello.From
}

// Keeper has the credentials with which an application on its machine attaches to another queue
// manager. It is nil if there are none.
func (q *QueueManager) Keeper() channel.Keeper { return q.channels.Keeper }

// CredentialsChanged says that the registry has other certificates.
func (q *QueueManager) CredentialsChanged() {
	if q.keeper != nil && q.phase < closing {
		q.keeper.changed()
		q.finish()
	}
}

// changed ends the channels on which the old certificates were shown, and retries what they held up.
func (k *keeper) changed() {
	k.certificates = nil
	for _, c := range k.q.channels.All() {
		if c.Secured() {
			c.End()
		}
	}
	for l := range k.q.lanes.Values() {
		if l.state == resting && l.reason == defs.NotAuthorized {
			l.timer.Set(k.q.host.Now())
		}
	}
}

// Certificate says how a queue manager's own certificate stands.
type Certificate struct {
	// Expires is 0 if it has none.
	Expires message.WallTime
	// Problem is why the certificate server last gave it none, if that is known.
	Problem string
}

// Certificate may be used without Start.
func (q *QueueManager) Certificate() (c Certificate) {
	if k := q.keeper; k != nil {
		if held := k.held(); len(held) > 0 {
			c.Expires = held[0].To
		}
		if k.applicant != nil {
			c.Problem = k.applicant.problem
		}
	}
	return c
}

// Replaces reports whether a channel on which an earlier certificate was shown should be dialled anew:
// there is another now, and one of the two is not valid.
func (q *QueueManager) Replaces(shown Certificate) bool {
	expires := q.Certificate().Expires
	return expires != shown.Expires && min(expires, shown.Expires) <= q.host.Wall()
}

// redefined sees to the certificates of new queues, and to a server that there may now be a way to. There need be no keeper.
func (k *keeper) redefined(r *route.Revision) {
	if k == nil {
		return
	}
	certified := func(def *defs.Queue) bool { return def != nil && def.OwnCertificate }
	differs := func(key route.QueueKey) bool { return certified(r.From.Queue(key)) != certified(r.To.Queue(key)) }
	if slices.ContainsFunc(r.Queues, differs) && !slices.Equal(k.subjects(r.From), k.subjects(r.To)) {
		k.changed()
	}
	if k.applicant != nil {
		k.applicant.look()
	}
}
