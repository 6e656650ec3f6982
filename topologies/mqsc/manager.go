package mqsc

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
)

// Manager is a queue manager on which scripts are run.
type Manager struct {
	Name defs.Name
	// At is its dump's header, its first file, or its table in a topology.
	At source.Position
	// Hosts are the addresses under which others call it, if they are known.
	Hosts []Address
	// External makes it take any channel that is meant for it.
	External bool
	// Defs are set by Network.Finish.
	Defs *defs.IBM

	network   *Network
	objects   store
	suspended map[defs.Name]bool
	// inCluster says that there may be channels that no script defines.
	inCluster bool
	dumpedAt  source.Position

	files             []string
	commands, skipped int64
	notes             []Note
	uses              []use
	transcript        []byte
}

// Transcript is one script that has the effect of all that were run, if Network.Transcribe is set.
func (m *Manager) Transcript() string { return string(m.transcript) }

func (m *Manager) note(n Note) { m.notes = append(m.notes, n) }

func (m *Manager) addFile(path string) {
	if len(m.files) == 0 || m.files[len(m.files)-1] != path {
		m.files = append(m.files, path)
	}
}

func (m *Manager) own() *object { return m.objects.get(qmgr, "") }

// clusters spells out a pair of attributes such as CLUSTER and CLUSNL.
func (m *Manager) clusters(cluster, list defs.Name) []defs.Name {
	switch {
	case cluster != "":
		return []defs.Name{cluster}
	case list == "":
		return nil
	}
	if o := m.objects.get(namelist, list); o != nil {
		return o.names
	}
	return nil
}

// build makes the definitions, but for each channel's Peer.
func (m *Manager) build() {
	own := m.own()
	m.noteGaps(own.manager)
	m.Defs = new(own.manager.IBM)
	m.Defs.At, m.Defs.MaxMessageSize = cmp.Or(own.at, m.At), own.queue.MaxMessageSize
	m.Defs.UseAnyQueue, m.Defs.Repositories = own.queue.UseQueue == defs.UseAny, m.clustersOf(own)
	m.Defs.Suspended = slices.DeleteFunc(slices.Sorted(maps.Keys(m.suspended)), func(cluster defs.Name) bool { return !m.suspended[cluster] })
	m.Defs.Queues = make([]defs.IBMQueue, 0, len(m.objects.list))
	for o := range m.objects.all(queues) {
		m.Defs.Queues = append(m.Defs.Queues, m.buildQueue(o))
	}
	for o := range m.objects.all(messageChannels) {
		if o.name != autoReceiver && !slices.Contains(defaultNames[:], o.name) {
			m.Defs.Channels = append(m.Defs.Channels, m.buildChannel(o))
		}
	}
	m.buildServices()
}

// clustersOf also notes a namelist that is missing.
func (m *Manager) clustersOf(o *object) []defs.Name {
	if o.clusterList != "" && m.objects.get(namelist, o.clusterList) == nil {
		m.note(Note{
			Code: UnknownNamelist, Object: string(cmp.Or(o.name, m.Name)), File: o.at.File, Line: o.at.Line,
			Detail: "It takes its clusters from the namelist " + string(o.clusterList) + ", which is not defined, so it is in none.",
			Fix:    "Define the NAMELIST, or correct the name.",
		})
	}
	return m.clusters(o.cluster, o.clusterList)
}

func (m *Manager) buildQueue(o *object) defs.IBMQueue {
	q := o.queue
	q.Name, q.Type, q.At, q.Clusters = o.name, defs.IBMQueueType(o.kind.after(qlocal)), cmp.Or(o.at, m.At), m.clustersOf(o)
	if p := m.objects.get(process, o.process); p != nil {
		q.HasProcess, q.Trigger.Channel = true, cmp.Or(q.Trigger.Channel, p.userData)
	}
	return q
}

func (m *Manager) buildChannel(o *object) defs.IBMChannel {
	c := o.channel
	c.Name, c.Type, c.At, c.Clusters = o.name, defs.ChannelType(o.kind.after(sender)), cmp.Or(o.at, m.At), m.clustersOf(o)
	c.XmitQ, c.MaxMessageSize = o.queue.XmitQ, o.queue.MaxMessageSize
	return c
}
