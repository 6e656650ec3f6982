package host

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/security"
)

// Security has every channel encrypted, and both its ends prove their names. isIBM may be nil.
func Security(own *credentials.Credentials, isIBM func(defs.Name) bool) engine.Security {
	registry := &security.Registry{Private: own.Private, Public: public{own.Public, isIBM}}
	return engine.Security{Registry: func() *security.Registry { return registry }, Everywhere: true}
}

type public struct {
	*credentials.Public
	isIBM func(defs.Name) bool
}

func (p public) Foreign(name defs.Name) bool { return p.isIBM != nil && p.isIBM(name) }

// permit is what was last decided about a client's puts.
type permit struct {
	table  *route.Table
	to     defs.Address
	reason defs.Reason
}

// forbids says why the client may not put to an address, if it may not.
func (a *attendant) forbids(to defs.Address) defs.Reason {
	if table := a.qm.Table(); a.permit.table != table || a.permit.to != to {
		a.permit = permit{table, to, a.decide(table, to)}
	}
	return a.permit.reason
}

func (a *attendant) decide(table *route.Table, to defs.Address) defs.Reason {
	if !to.Queue.Valid() || to.QMgr != "" && !to.QMgr.Valid() {
		return defs.UnknownQueue
	}
	for _, c := range table.Resolve(nil, route.Request{Self: a.Name, Address: to}) {
		if c.Queue != nil && !a.isAllowed(c.Queue) {
			return defs.NotAuthorized
		}
	}
	return defs.OK
}

// isAllowed takes whoever has the queue manager's own credentials for an application on its machine.
func (a *attendant) isAllowed(def *defs.Queue) bool { return a.name == a.Name || def.Allows(a.name) }

// mayRead keeps commands, replies and dead letters, which may be anyone's, for administrators.
func (a *attendant) mayRead(def *defs.Queue) bool {
	table := a.qm.Table()
	requests, replies := admin.Queues(table.Defs)
	return a.isAllowed(def) && (a.administrator || def.Name != requests && def.Name != replies && def != table.DeadLetterQueue())
}

// AllowsChange takes a command that comes as a message only where an allow has judged its sender.
// Otherwise any device of a fleet could purge the hub's queues.
func (t *twins) AllowsChange(who defs.Name, command *admin.Command) bool {
	table := t.qm.Table()
	requests, _ := admin.Queues(table.Defs)
	if queue := table.Queue(route.QueueKey{Name: requests}); t.administering || t.OpenAdmin || queue != nil && queue.Allow != nil {
		return true
	}
	t.Log.Warn("refused an admin message: to take them, give the admin queue an allow", "queue", requests, "from", who, "command", command.String())
	return false
}
