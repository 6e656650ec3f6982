package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// Denial is a protected queue that turns a circuit away. It supposes that all certificates are valid.
type Denial struct {
	// Queue is nil if nothing is denied. Owner has it.
	Queue *defs.Queue
	Owner defs.Name
	// Guard is what the circuit has from Giver, which may be nil, and Name who would prove itself on it.
	Guard defs.Guard
	Giver *defs.Queue
	Name  defs.Name
	// Torn says that discovery finds no guard that satisfies all the queues on the way.
	Torn bool
}

// ShutOut reports whether no guard would help.
func (d *Denial) ShutOut() bool { return !d.Queue.Allows(d.Name) }

func (d *Denial) String() string {
	queue := fmt.Sprintf("the %s %s on %s", queueKind(d.Queue.Type), d.Queue.Name, d.Owner)
	switch {
	case d.Torn:
		return queue + " demands another authenticator than a queue on the way to it"
	case d.ShutOut():
		return fmt.Sprintf("%s does not allow %s", queue, d.Name)
	case d.Giver == nil:
		return fmt.Sprintf("%s demands %s, and %s gives none", queue, GuardWords(d.Queue.Guard), d.Name)
	}
	return fmt.Sprintf("%s demands %s, and the %s %s on %s gives %s", queue, GuardWords(d.Queue.Guard), queueKind(d.Giver.Type), d.Giver.Name, d.Name, GuardWords(d.Guard))
}

// GuardWords leaves out the compressor, which never decides a route.
func GuardWords(g defs.Guard) string {
	parts := phrases{}.and(g.Cryptor != 0, "cryptor "+g.Cryptor.String()).and(g.Authenticator != 0, "authenticator "+g.Authenticator.String())
	return cmp.Or(strings.Join(parts, " and "), "no protection")
}

// circuit is how a message comes, since it was last stored.
type circuit struct {
	guard defs.Guard
	giver *defs.Queue
	name  defs.Name
}

func (c circuit) deniedBy(owner defs.Name, queue *defs.Queue) Denial {
	if queue == nil || !queue.Secured() || route.Admits(queue, c.guard, c.name) {
		return Denial{}
	}
	return Denial{Queue: queue, Owner: owner, Guard: c.guard, Giver: c.giver, Name: c.name}
}

// denialOfPull is by the queue that a pull asks for.
func (w *Walker) denialOfPull(pull *Pull, queue *defs.Queue) Denial {
	return circuit{pull.Home.Guard, pull.Home, w.Name(pull.Puller())}.deniedBy(w.Name(pull.Server()), queue)
}

// claims reports whether a puller asks in vain under an alias, as one that has proved its name cannot use another's.
func (w *Walker) claims(pull *Pull, hop *Hop) bool {
	if hop.Queue.Authenticator == 0 {
		return false
	}
	owner, taken := w.find(hop.KeptFor)
	return taken && owner != pull.Puller()
}

// Guarded reports whether any queue is protected.
func (w *Walker) Guarded() bool { return w.guarded }

func (w *Walker) admit(hop *Hop) {
	if denial := w.authorize(); denial.Queue != nil {
		hop.Refusal, hop.Denial = defs.NotAuthorized, new(denial)
	}
}

// taken reports whether the message gets as far as the hop's policy for what it cannot deliver.
func (h *Hop) taken() bool { return h.Denial == nil || !h.Denial.Torn && h.Refusal != defs.OK }

// authorize judges the way since the message was last stored, and notes each hop's Cover. The
// whole of it is judged again at each hop, since what discovery learns there counts from its start.
func (w *Walker) authorize() Denial {
	from := len(w.trail) - 2
	for from > 0 && !w.trail[from].Stores() {
		from--
	}
	if from < 0 {
		return Denial{}
	}
	first, discovering := &w.trail[from], false
	c := circuit{name: first.Request.Self}
	switch {
	case first.IBM != nil:
	case first.Pull != nil:
		c.guard, c.giver = first.Pull.Home.Guard, first.Pull.Home
	case first.Queue == nil || first.Queue.Name == defs.OutboundQ:
		discovering = true
	default:
		c.guard, c.giver = first.Queue.Guard, first.Queue
	}
	for lessons := 0; ; lessons++ {
		denial, teacher := w.follow(from, c, discovering)
		if teacher == nil {
			return denial
		}
		raised := c.guard.Raised(teacher.Guard)
		if lessons == route.MaxLessons || raised == c.guard {
			return Denial{Queue: teacher, Owner: denial.Owner, Guard: c.guard, Name: c.name, Torn: true}
		}
		c.guard = raised
	}
}

// follow stops at a queue that denies the circuit, or that would teach discovery a guard.
func (w *Walker) follow(from int, c circuit, discovering bool) (_ Denial, teacher *defs.Queue) {
	for i := from + 1; i < len(w.trail); i++ {
		hop, queue := &w.trail[i], w.trail[i].Queue
		if hop.IBM != nil || w.trail[i-1].IBM != nil {
			c.guard, c.giver = defs.Guard{}, nil // IBM MQ has none of this
		}
		refusesFirst := hop.Action == route.Refuse || hop.Refusal == defs.Loop || hop.Action == route.Pass && hop.Refusal != defs.OK
		if w.trail[i-1].Cover = c.guard; hop.IBM != nil || hop.RelaysPull || refusesFirst {
			continue
		}
		var home *defs.Queue
		if hop.Request.Arrival == route.FromPull {
			home = w.trail[from].Pull.Home
		}
		switch self := hop.Request.Self; {
		case home != nil: // what is pulled is put as by an application
			if denial := c.deniedBy(self, home); denial.Queue != nil && home.Listener == nil {
				return denial, nil
			}
			c.guard = home.Guard
		case discovering && queue != nil && c.guard.Raised(queue.Guard) != c.guard:
			return Denial{Owner: self}, queue
		default:
			if denial := c.deniedBy(self, queue); denial.Queue != nil {
				return denial, nil
			}
		}
		if queue != nil && (queue.Allow != nil || home != nil) {
			c = circuit{c.guard.Raised(queue.Guard), queue, hop.Request.Self}
		} else if home != nil {
			c.name = hop.Request.Self
		}
	}
	return Denial{}, nil
}

func allowWords(queue *defs.Queue) string {
	if queue.Allow == nil {
		return ""
	}
	return fmt.Sprint("allow ", slices.Sorted(slices.Values(queue.Allow)))
}

// Certified are the queue managers that must show a certificate on the way.
func (r *Route) Certified() (provers []topologies.ID) {
	for i := range r.Hops {
		hop := &r.Hops[i]
		shown := hop.Cover.Authenticator == defs.ByCertificate || i > 0 && r.Hops[i-1].Cover.Authenticator == defs.ByCertificate
		relays := hop.RelaysPull || hop.Action == route.Pass && hop.Request.Arrival == route.FromChannel && (hop.Queue == nil || hop.Queue.Allow == nil)
		if shown && !relays {
			provers = append(provers, hop.At)
		}
	}
	return provers
}

// Encrypted reports whether what leaves a route's hop is encrypted. Besides its Cover, that is so
// on every peer channel of a network that has a protected queue.
func (w *Walker) Encrypted(r *Route, place int) bool {
	hop := &r.Hops[place]
	if hop.Cover.Secured() {
		return true
	} else if !w.guarded || hop.IBM != nil || r.Hops[place+1].IBM != nil {
		return false
	}
	over, server := hop.Exit.Connection, place
	for r.Hops[server].RelaysPull {
		server--
	}
	if pull := r.Hops[server].Pull; pull != nil { // whose legs run the other way
		over = pull.Legs[len(pull.Legs)-1-(place-server)].Exit.Connection
	}
	return over != nil && over.Channel == defs.PeerToPeer
}
