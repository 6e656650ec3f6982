package route

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// The rules that end an IBM MQ resolution.
const (
	IBMLocal        Rule = 11 // a local queue
	IBMTransmission Rule = 12 // a transmission queue, named by XMITQ or like the queue manager
	IBMCluster      Rule = 13 // a cluster channel
	IBMDefault      Rule = 14 // DEFXMITQ
	IBMRefusal      Rule = 15
)

// Resolution is the part of a candidate that only IBM MQ has.
type Resolution struct {
	// Objects are the queue manager's own that the name led through, in order.
	Objects []*defs.IBMQueue
	// Channel takes the message from its transmission queue, unless it is nil.
	Channel *Channel
	// Instance is set if the workload algorithm had a say.
	Instance *Instance
	// Code and Why go with a refusal. What is not modelled has no code.
	Code defs.Code
	Why  string
}

// Opened is the object whose DEFPSIST and DEFPRTY apply to a candidate that is no refusal.
func (c *Candidate) Opened() *defs.IBMQueue {
	switch r := c.IBM; {
	case len(r.Objects) > 0:
		return r.Objects[0]
	case r.Instance != nil && r.Instance.Object != nil:
		return r.Instance.Object
	}
	return cmp.Or(c.Queue.IBM, &defs.IBMQueue{Name: c.Queue.Name}) // an external queue manager's has the defaults
}

// Bound reports whether all that is put under one open goes to the queue manager that the first did.
func (r *Resolution) Bound() bool { return r.Instance == nil || r.Instance.Bound }

// opening is a resolution under way. Each step gets a copy, so that it can branch.
type opening struct {
	*Table
	found    *[]Candidate
	arrival  Arrival
	objects  []*defs.IBMQueue
	instance *Instance
}

func (t *Table) resolveIBM(candidates []Candidate, request Request) []Candidate {
	first := len(candidates)
	o := opening{Table: t, found: &candidates, arrival: request.Arrival}
	switch address := request.Address; {
	case request.Arrival == Reassigned:
		o.reassign(address)
	case address.QMgr == "" || address.QMgr == t.ibm.Name:
		o.queue(address)
	default:
		o.toQMgr(address)
	}
	if c := &candidates[first]; c.Action == Refuse && t.Defs.External && request.Arrival != FromApplication {
		queue := t.Local(c.Address.Queue)
		*c = Candidate{Rule: IBMLocal, Action: Deliver, Address: c.Address, Queue: queue, IBM: &Resolution{}}
	}
	return candidates
}

func (o opening) add(c Candidate, r Resolution) {
	r.Objects, r.Instance, c.IBM = o.objects, o.instance, &r
	if c.Action != Refuse {
		if place := slices.IndexFunc(o.objects, func(q *defs.IBMQueue) bool { return q.PutDisabled }); place >= 0 {
			o.refuse(c.Address, defs.CodePutInhibited, "%v %s has PUT(DISABLED)", o.objects[place].Type, o.objects[place].Name)
			return
		}
	}
	*o.found = append(*o.found, c)
}

func (o opening) refuse(address defs.Address, code defs.Code, why string, arguments ...any) {
	c := Candidate{Rule: IBMRefusal, Address: address, Reason: code.Reason()}
	if code == 0 {
		c.Reason = defs.NotModelled
	}
	o.add(c, Resolution{Code: code, Why: fmt.Sprintf(why, arguments...)})
}

func (o opening) through(object *defs.IBMQueue) opening {
	o.objects = append(slices.Clip(o.objects), object)
	return o
}

// alias is the QALIAS whose target is being resolved, or nil.
func (o opening) alias() *defs.IBMQueue {
	if last := len(o.objects) - 1; last >= 0 && o.objects[last].Type == defs.QAlias {
		return o.objects[last]
	}
	return nil
}

// queue resolves a queue's name, when the queue manager's is blank or this one's.
func (o opening) queue(address defs.Address) {
	object, alias := o.Object(address.Queue), o.alias()
	unfit := alias != nil && object != nil && (object.Type == defs.QAlias || object.Type == defs.QModel)
	if unfit {
		object = nil
	}
	switch {
	case address.QMgr == "" && o.balanceQueue(address, object):
	case object != nil:
		o.open(address, object)
	case alias == nil && o.implied(address.Queue) != nil:
		o.add(Candidate{Rule: IBMLocal, Action: Deliver, Address: address, Queue: o.implied(address.Queue)}, Resolution{})
	case unfit:
		o.refuse(address, defs.CodeAliasBaseType, "the target of QALIAS %s is a %v", alias.Name, o.Object(address.Queue).Type)
	case alias != nil:
		o.refuse(address, defs.CodeUnknownAliasBase, "the target of QALIAS %s, %q, is not defined%s", alias.Name, address.Queue, o.ifBlank(address))
	case address.QMgr == "" && o.ibm.lost():
		o.refuse(address, defs.CodeClusterResolution, "queue %s is not defined, and there is no full repository to ask", address.Queue)
	default:
		o.refuse(address, defs.CodeUnknownObject, "queue %s is not defined%s", address.Queue, o.ifBlank(address))
	}
}

// ifBlank points out a cluster queue that is missed only because the address names this queue manager.
func (o opening) ifBlank(address defs.Address) string {
	if address.QMgr != "" && len(o.instances(address.Queue, false)) > 0 {
		return " there, and the cluster is searched only when the queue manager's name is blank"
	}
	return ""
}

func (o opening) open(address defs.Address, object *defs.IBMQueue) {
	if slices.Contains(o.objects, object) {
		o.refuse(address, defs.CodeUnknownQMgr, "%v %s leads back to itself", object.Type, object.Name)
		return
	}
	switch o = o.through(object); {
	case object.Type == defs.QModel:
		o.refuse(address, 0, "%s is a model queue, and a put that makes a queue which nobody reads is not modelled", object.Name)
	case object.Type == defs.QAlias && object.ToTopic:
		o.refuse(address, 0, "%s is an alias of a topic, so it leads to no one queue; only a flow at its own queue manager can publish through it", object.Name)
	case object.Type == defs.QAlias:
		o.queue(defs.Address{Queue: object.Target, QMgr: address.QMgr})
	case object.Type == defs.QRemote:
		o.remote(address, object)
	case object.Transmission:
		o.refuse(address, defs.CodeNoHeader, "%s is a transmission queue, which takes only messages for another queue manager", object.Name)
	default:
		o.add(Candidate{Rule: IBMLocal, Action: Deliver, Address: address, Queue: o.queues.holder(QueueKey{Name: object.Name})}, Resolution{})
	}
}

func (o opening) remote(address defs.Address, object *defs.IBMQueue) {
	switch far := (defs.Address{Queue: object.RemoteName, QMgr: object.RemoteQMgr}); {
	case far.QMgr == "" || far.QMgr == o.ibm.Name:
		o.refuse(address, defs.CodeUnknownQMgr, "the RQMNAME of QREMOTE %s is blank, or the queue manager's own name", object.Name)
	case far.Queue == "":
		o.refuse(address, defs.CodeRemoteName, "QREMOTE %s has no RNAME, so it is an alias of a queue manager and no queue", object.Name)
	case object.XmitQ != "":
		o.named(far, object)
	default:
		o.toQMgr(far)
	}
}

// toQMgr resolves the name of another queue manager.
func (o opening) toQMgr(address defs.Address) {
	alias := o.Object(address.QMgr)
	if !alias.IsQMgrAlias() {
		o.byName(address)
		return
	}
	switch o, address.QMgr = o.through(alias), alias.RemoteQMgr; {
	case address.QMgr == "" || address.QMgr == o.ibm.Name:
		o.queue(address)
	case alias.XmitQ != "":
		o.named(address, alias)
	default:
		o.byName(address)
	}
}

// named takes the transmission queue that a QREMOTE names.
func (o opening) named(address defs.Address, remote *defs.IBMQueue) {
	object := o.Object(remote.XmitQ)
	if remote.XmitQ != defs.ClusterXmitQ && (object == nil || object.ClusterChannel == "") {
		faults := xmitFaults{defs.CodeUnknownXmitQ, defs.CodeXmitQType, defs.CodeXmitQUsage}
		o.transmit(IBMTransmission, address, remote.XmitQ, faults, "the XMITQ of QREMOTE "+string(remote.Name))
	} else if !o.balanceQMgr(address) {
		o.refuse(address, defs.CodeUnknownQMgr, "QREMOTE %s names a cluster transmission queue, but no cluster has %s", remote.Name, address.QMgr)
	}
}

// byName finds a way toward a queue manager for which nothing names a transmission queue. One alias
// does not lead to another.
func (o opening) byName(address defs.Address) {
	switch object, fallback := o.Object(address.QMgr), o.Defs.IBM.DefaultXmitQ; {
	case object != nil && !object.IsQMgrAlias() && (object.Type == defs.QRemote || object.Type == defs.QModel):
		o.through(object).refuse(address, defs.CodeUnknownQMgr, "%s is a %v, and no way to a queue manager", object.Name, object.Type)
	case object != nil && !object.IsQMgrAlias():
		o.transmit(IBMTransmission, address, object.Name, xmitFaults{0, defs.CodeXmitQType, defs.CodeXmitQUsage}, "the queue named like the queue manager")
	case o.balanceQMgr(address):
	case fallback == defs.ClusterXmitQ:
		o.refuse(address, defs.CodeDefaultXmitQUsage, "DEFXMITQ may not be the cluster transmission queue")
	case fallback != "":
		faults := xmitFaults{defs.CodeUnknownDefaultXmitQ, defs.CodeDefaultXmitQType, defs.CodeDefaultXmitQUsage}
		o.transmit(IBMDefault, address, fallback, faults, "the DEFXMITQ")
	default:
		o.refuse(address, defs.CodeUnknownQMgr, "no transmission queue, alias, cluster or DEFXMITQ leads to %s", address.QMgr)
	}
}

// xmitFaults are the codes for what is wrong with a transmission queue.
type xmitFaults struct{ unknown, kind, usage defs.Code }

func (o opening) transmit(rule Rule, address defs.Address, name defs.Name, faults xmitFaults, what string) {
	switch object := o.Object(name); {
	case object == nil:
		o.refuse(address, faults.unknown, "%s, %s, is not defined", what, name)
	case object.Type != defs.QLocal:
		o.through(object).refuse(address, faults.kind, "%s, %s, is a %v", what, name, object.Type)
	case !object.Transmission:
		o.through(object).refuse(address, faults.usage, "%s, %s, lacks USAGE(XMITQ)", what, name)
	default:
		queue := o.transmission(name)
		o.through(object).add(Candidate{Rule: rule, Action: Store, Address: address, Queue: queue}, Resolution{Channel: o.Serving(queue)})
	}
}
