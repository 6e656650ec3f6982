package route

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// Instance is one way to one cluster queue, queue manager alias or member.
type Instance struct {
	// Object is what is advertised, or nil for a member that is asked for by its own name.
	Object *defs.IBMQueue
	// Channel leads to its owner. For a Local one it is that by which the others come here.
	Channel          *Channel
	Local, Suspended bool
	// Rivals counts the others that could be chosen in its place.
	Rivals int
	// Bound says that an open sticks to the owner that it chose first.
	Bound bool
}

// instances are the ways to the advertised queues of a name, or else to the queue manager aliases.
// This is the first step of the workload algorithm. The queue manager's own are left out.
func (t *Table) instances(name defs.Name, aliases bool) (found []Instance) {
	for _, advert := range t.ibm.directory.adverts[name] {
		if owner := t.ibm.directory.sites[advert.Owner]; owner != t.ibm.site && advert.Object.IsQMgrAlias() == aliases {
			found = t.appendWays(found, owner, advert.Object)
		}
	}
	return found
}

func (t *Table) appendWays(found []Instance, owner *site, object *defs.IBMQueue) []Instance {
	var clusters []defs.Name
	if object != nil {
		clusters = object.Clusters
	}
	for c := range t.ibm.ways(owner, clusters) {
		active := func(cluster defs.Name) bool {
			return (clusters == nil || slices.Contains(clusters, cluster)) && !slices.Contains(owner.Defs.IBM.Suspended, cluster)
		}
		found = append(found, Instance{Object: object, Channel: c, Local: owner == t.ibm.site, Suspended: !slices.ContainsFunc(c.Def.Clusters, active)})
		if owner == t.ibm.site {
			break
		}
	}
	return found
}

// balanceQueue offers the instances of a cluster queue, and reports whether there are any. own is
// the queue manager's object of that name, if it has one. Unless that is advertised, it hides the others.
func (o opening) balanceQueue(address defs.Address, own *defs.IBMQueue) bool {
	var instances []Instance
	if own != nil {
		if len(own.Clusters) == 0 || own.Transmission || own.Type == defs.QModel || own.IsQMgrAlias() {
			return false
		}
		if instances = o.appendWays(nil, o.ibm.site, own); instances == nil {
			return false
		}
	}
	useAny := own != nil && own.Type == defs.QLocal && (own.UseQueue == defs.UseAny || own.UseQueue == defs.UseAsQMgr && o.Defs.IBM.UseAnyQueue)
	useLocal := !useAny || o.arrival == FromCluster
	// Where the shortlist would have only its own, each member is spared a look at all the others.
	if own == nil || !useLocal || own.PutDisabled || o.ibm.directory.highest[address.Queue] != (standing{instances[0].Channel.Def.Rank, own.Rank}) {
		instances = append(instances, o.instances(address.Queue, false)...)
	}
	return o.offer(address, instances, useLocal)
}

// balanceQMgr offers the ways to a member or an advertised alias, and reports whether there are any.
func (o opening) balanceQMgr(address defs.Address) bool {
	instances := o.instances(address.QMgr, true)
	if member := o.ibm.directory.sites[address.QMgr]; member != nil && member != o.ibm.site {
		instances = o.appendWays(instances, member, nil)
	}
	return o.offer(address, instances, false)
}

// reassign offers the ways for a message that waits for a cluster channel, by the address that it has there.
func (o opening) reassign(address defs.Address) {
	own := o.Object(address.Queue)
	if own != nil && own.Type != defs.QLocal {
		own = nil // it was passed over, or it is the alias that led to the others
	}
	if address.QMgr == "" && !o.balanceQueue(address, own) || address.QMgr != "" && !o.balanceQMgr(address) {
		o.refuse(address, defs.CodeClusterResolution, "no cluster leads to %v", address)
	}
}

func (o opening) offer(address defs.Address, instances []Instance, useLocal bool) bool {
	if len(instances) == 0 {
		return false
	}
	if instances = shortlist(instances, useLocal); len(instances) == 0 {
		o.refuse(address, defs.CodeClusterPutInhibited, "every instance of %v that has the highest rank has PUT(DISABLED)", address)
	}
	for i := range instances {
		o.instance = &instances[i]
		o.instance.Bound, o.instance.Rivals = o.binds(o.instance.Object), len(instances)-1
		o.take(address)
	}
	return true
}

// binds goes by the DEFBIND of the first queue that was opened. A message in no group is not bound by GROUP.
func (o opening) binds(advertised *defs.IBMQueue) bool {
	if advertised == nil || o.arrival == Reassigned {
		return advertised == nil
	}
	if place := slices.IndexFunc(o.objects, func(q *defs.IBMQueue) bool { return !q.IsQMgrAlias() }); place >= 0 {
		advertised = o.objects[place]
	}
	return advertised.Bind == defs.BindOnOpen
}

// take leads to the opening's instance. Only a bound message is addressed to the queue's owner, so
// only one that is not can be balanced again by an alias there.
func (o opening) take(address defs.Address) {
	in := o.instance
	if in.Local {
		o.open(address, in.Object)
		return
	}
	if in.Bound && address.QMgr == "" {
		address.QMgr = in.Channel.Peer
	}
	o.add(Candidate{Rule: IBMCluster, Action: Store, Address: address, Queue: o.ClusterQueue(in.Channel)}, Resolution{Channel: in.Channel})
}
