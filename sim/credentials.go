package sim

import (
	"crypto/x509"
	"encoding/hex"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// credentials are a world's registries. Their keys come from the seed, when they are first needed,
// and outlast every fault as a queue manager's configuration does. All share one public registry.
type credentials struct {
	world      *World
	authority  *security.Authority
	server     defs.Name // "" if each starts with its certificates
	registries map[topologies.ID]*security.Registry
	// revoked counts the faults that revoke each name.
	revoked map[defs.Name]int
	// protects says that some queue has a cryptor or an authenticator.
	protects bool
}

// Secure gives the MQe queue managers credentials. It must come before they start.
func (w *World) Secure() {
	if w.credentials != nil {
		return
	}
	c := &credentials{world: w, registries: map[topologies.ID]*security.Registry{}, revoked: map[defs.Name]int{}}
	// The root outlasts the longest run, under the furthest offset of a clock either way.
	c.authority = security.NewAuthority(w.Secret("authority"), security.Term{From: Epoch.Add(-2 * units.MaxDuration), To: Epoch.Add(4 * units.MaxDuration)})
	if id, serves := w.Topology.CertificateServer(); serves {
		c.server = w.Nodes[id].Name
	}
	w.credentials = c
}

// Secret is the one that the seed gives for a purpose.
func (w *World) Secret(purpose ...string) security.Secret {
	return security.NewSecret(new(random.New(w.Seed, append([]string{"secret"}, purpose...)...)).Uint64)
}

// Registry is the node's credentials, in a world that is secure.
func (n *Node) Registry() *security.Registry {
	c := n.world.credentials
	if c.registries[n.ID] == nil {
		r := &security.Registry{Private: &security.Private{Name: n.Name, Secret: n.world.Secret("qmgr", string(n.Name))}, Public: c, Server: c.server, PINOf: c.pinOf}
		if c.registries[n.ID] = r; c.server == "" || c.server == n.Name || n.Defs.External {
			r.Authority = c.authority
		}
	}
	return c.registries[n.ID]
}

func (n *Node) security() engine.Security {
	if n.world.credentials == nil || n.Defs.IBM != nil {
		return engine.Security{}
	}
	return engine.Security{Registry: n.Registry, Registers: n.world.credentials.server != "", Peers: n.world.credentials.protects}
}

// Protect has clients and peers dial secure channels, since they cannot know what those will carry. It comes after Secure.
func (w *World) Protect() { w.credentials.protects = true }

func (n *Node) clientKeeper(connection *defs.Connection) channel.Keeper {
	c := n.world.credentials
	if c == nil || !c.protects || n.qm == nil || c.Foreign(n.Answering(connection.Host)) {
		return nil
	}
	return n.qm.Keeper()
}

func (c *credentials) pinOf(name defs.Name) string {
	if _, known := c.Member(name); !known {
		return ""
	}
	pin := c.world.Secret("pin", string(name))
	return hex.EncodeToString(pin[:4])
}

func (c *credentials) Root() *x509.Certificate { return c.authority.Root }

func (c *credentials) Member(name defs.Name) (security.Member, bool) {
	id, found := c.world.Topology.Find(name)
	if !found {
		return security.Member{}, false
	}
	return c.world.Nodes[id].Registry().AsMember(), true
}

func (c *credentials) Revoked(name defs.Name) bool { return c.revoked[name] > 0 }

func (c *credentials) Foreign(name defs.Name) bool {
	id, found := c.world.Topology.Find(name)
	return found && c.world.Nodes[id].Defs.IBM != nil
}

// Revoke has every queue manager know at once that the node's certificates are revoked.
func (n *Node) Revoke(hits *int64) (end func()) {
	revoked := n.world.credentials.revoked
	revoked[n.Name]++
	*hits++
	return func() {
		if revoked[n.Name]--; revoked[n.Name] == 0 {
			delete(revoked, n.Name)
			n.credentialsChanged()
		}
	}
}

// Expire gives the node, in the place of its certificates, one that has just expired.
func (n *Node) Expire(hits *int64) (end func()) {
	r, authority, subject := n.Registry(), n.world.credentials.authority, security.Subject(n.Name)
	term := security.Term{From: authority.Term().From, To: Epoch.Add(n.clock.Now())}
	r.Certificates = append(r.Certificates, authority.Issue(subject, security.PublicOf(r.Key(subject)), term))
	*hits++
	n.credentialsChanged()
	return func() {
		if r.Certificates = r.Certificates[1:]; len(r.Certificates) == 0 {
			r.Certificates = nil
		}
		n.credentialsChanged()
	}
}

func (n *Node) credentialsChanged() {
	if n.pauses > 0 {
		n.postponed = append(n.postponed, n.credentialsChanged)
	} else if n.qm != nil {
		n.qm.CredentialsChanged()
	}
}
