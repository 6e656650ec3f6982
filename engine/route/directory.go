package route

import (
	"cmp"
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// Site is a queue manager, by name.
type Site struct {
	Name defs.Name
	Defs *defs.QMgr
}

// Directory is what IBM MQ queue managers learn of each other: the far ends of their channels, and
// all that the clusters' repositories hold once they have settled. It is never changed.
type Directory struct {
	sites map[defs.Name]*site
	// callers and listeners are who asks for messages, by the channel or the queue and its owner.
	callers   map[defs.Address]*site
	listeners map[defs.Address]defs.Name

	receivers []*Channel
	byKey     map[defs.Name]*Channel
	numbers   map[*defs.Connection]int
	adverts   map[defs.Name][]Advert
	// highest are the highest ranks among the instances of each advertised name.
	highest map[defs.Name]standing
	// advertised are the keys of adverts, in file order.
	advertised []defs.Name
}

// standing is the CLWLRANK of a channel, and of a queue.
type standing struct{ channel, queue int }

type site struct {
	Site
	objects map[defs.Name]*defs.IBMQueue
	ends    map[defs.Name]*defs.IBMChannel
	// receivers are the cluster channels that lead here.
	receivers []*Channel
	// circles has an entry for each cluster in which it has a cluster receiver.
	circles map[defs.Name]*circle
}

// circle is the members of one cluster who know of each other. A nil circle is a member that has not joined.
type circle struct{ merged *circle }

func (c *circle) root() *circle {
	for c != nil && c.merged != nil {
		c = c.merged
	}
	return c
}

// Advert is a queue that its owner makes known in some clusters.
type Advert struct {
	Owner  defs.Name
	Object *defs.IBMQueue
}

// NewDirectory lists the IBM MQ queue managers and the gateways among some sites.
func NewDirectory(all []Site) *Directory {
	d := &Directory{
		sites: map[defs.Name]*site{}, callers: map[defs.Address]*site{}, listeners: map[defs.Address]defs.Name{},
		byKey: map[defs.Name]*Channel{}, numbers: map[*defs.Connection]int{}, adverts: map[defs.Name][]Advert{}, highest: map[defs.Name]standing{},
	}
	var sites []*site
	for _, s := range all {
		if s.Defs.IBM == nil {
			d.addListeners(s)
		} else if d.sites[s.Name] == nil {
			sites = append(sites, d.addSite(s))
		}
	}
	for _, s := range sites {
		d.introduce(s)
	}
	return d
}

func (d *Directory) addListeners(gateway Site) {
	table := Compile(gateway.Defs)
	for _, queue := range table.HomeServers() {
		if over := table.Toward(queue.QMgr).Connection; queue.Listener != nil && over != nil {
			if key := (defs.Address{Queue: queue.Name, QMgr: over.Host}); d.listeners[key] == "" {
				d.listeners[key] = gateway.Name
			}
		}
	}
}

func (d *Directory) addSite(given Site) *site {
	ibm := given.Defs.IBM
	s := &site{
		Site: given, objects: make(map[defs.Name]*defs.IBMQueue, len(ibm.Queues)),
		ends: map[defs.Name]*defs.IBMChannel{}, circles: map[defs.Name]*circle{},
	}
	d.sites[s.Name] = s
	for i := range ibm.Channels {
		def := &ibm.Channels[i]
		if s.ends[def.Name] = def; def.Type == defs.ClusterReceiver {
			d.addReceiver(s, def)
		} else if def.Type == defs.Requester && !def.Stopped && !def.Inactive {
			key := defs.Address{Queue: def.Name, QMgr: def.Peer}
			d.callers[key] = cmp.Or(d.callers[key], s)
		}
	}
	for i := range ibm.Queues {
		object := &ibm.Queues[i]
		if s.objects[object.Name] = object; len(object.Clusters) > 0 && object.Type != defs.QModel && !object.Transmission {
			if d.adverts[object.Name] == nil {
				d.advertised = append(d.advertised, object.Name)
			}
			d.adverts[object.Name] = append(d.adverts[object.Name], Advert{s.Name, object})
			for _, c := range s.receivers {
				best := d.highest[object.Name]
				d.highest[object.Name] = standing{max(best.channel, c.Def.Rank), max(best.queue, object.Rank)}
			}
		}
	}
	return s
}

func (d *Directory) addReceiver(s *site, def *defs.IBMChannel) {
	c := &Channel{
		Def: def, Peer: s.Name, Far: def, Connection: connectionOf(def, s.Name, def), Triggered: true, Fast: def.Fast,
		MaxSize: s.carries(def), Key: def.Name + "@" + s.Name,
	}
	d.numbers[c.Connection] = len(d.receivers)
	d.receivers, s.receivers, d.byKey[c.Key] = append(d.receivers, c), append(s.receivers, c), c
	for _, cluster := range def.Clusters {
		if s.circles[cluster] = nil; s.holds(cluster) {
			s.circles[cluster] = &circle{}
		}
	}
}

func (s *site) holds(cluster defs.Name) bool {
	return slices.Contains(s.Defs.IBM.Repositories, cluster)
}

// introduce has a member join each cluster in which one of its cluster senders reaches a full repository.
func (d *Directory) introduce(s *site) {
	for i := range s.Defs.IBM.Channels {
		def := &s.Defs.IBM.Channels[i]
		far := d.sites[def.Peer]
		if def.Type != defs.ClusterSender || far == nil || far.ends[def.Name] == nil || !def.Type.Feeds(far.ends[def.Name].Type) {
			continue
		}
		for _, cluster := range def.Clusters {
			own, member := s.circles[cluster]
			switch theirs := far.circles[cluster].root(); {
			case !member || theirs == nil || !far.holds(cluster):
			case own == nil:
				s.circles[cluster] = theirs
			case own.root() != theirs:
				own.root().merged = theirs
			}
		}
	}
}

// shares reports whether two queue managers know of each other in a cluster.
func (s *site) shares(cluster defs.Name, other *site) bool {
	own := s.circles[cluster].root()
	return own != nil && own == other.circles[cluster].root()
}

// ways yields the channels to another member that are in one of some clusters, or in any if there are none.
func (s *site) ways(to *site, clusters []defs.Name) iter.Seq[*Channel] {
	return func(yield func(*Channel) bool) {
		fits := func(cluster defs.Name) bool {
			return (clusters == nil || slices.Contains(clusters, cluster)) && s.shares(cluster, to)
		}
		for _, c := range to.receivers {
			if slices.ContainsFunc(c.Def.Clusters, fits) && !yield(c) {
				return
			}
		}
	}
}

// lost reports whether it is in some cluster in which it has reached no full repository.
func (s *site) lost() bool {
	for _, c := range s.circles {
		if c == nil {
			return true
		}
	}
	return false
}

// Joined reports whether the queue manager is a full repository of a cluster, or has reached one.
func (t *Table) Joined(cluster defs.Name) bool { return t.ibm.circles[cluster] != nil }

// Sees reports whether an advertisement is known at this queue manager.
func (t *Table) Sees(advert Advert) bool {
	for range t.ibm.ways(t.ibm.directory.sites[advert.Owner], advert.Object.Clusters) {
		return true
	}
	return false
}

// Members yields, once for each of their channels, the other queue managers that this one knows from its clusters.
func (t *Table) Members() iter.Seq[defs.Name] {
	return func(yield func(defs.Name) bool) {
		for c := range t.clusterChannels() {
			if !yield(c.Peer) {
				return
			}
		}
	}
}

// clusterChannels yields the channels to those queue managers.
func (t *Table) clusterChannels() iter.Seq[*Channel] {
	return func(yield func(*Channel) bool) {
		for _, c := range t.ibm.directory.receivers {
			far := t.ibm.directory.sites[c.Peer]
			shared := func(cluster defs.Name) bool { return t.ibm.shares(cluster, far) }
			if far != t.ibm.site && slices.ContainsFunc(c.Def.Clusters, shared) && !yield(c) {
				return
			}
		}
	}
}

// Adverts yields each name that is advertised in any cluster, with its instances.
func (d *Directory) Adverts() iter.Seq2[defs.Name, []Advert] {
	return func(yield func(defs.Name, []Advert) bool) {
		for _, name := range d.advertised {
			if !yield(name, d.adverts[name]) {
				return
			}
		}
	}
}
