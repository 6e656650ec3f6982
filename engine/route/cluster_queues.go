package route

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
)

// addClusterQueues finds the transmission queue of each cluster channel, and makes those that IBM MQ would.
func (t *Table) addClusterQueues() {
	var claimants []*defs.Queue
	for i := range t.Defs.Queues {
		if queue := &t.Defs.Queues[i]; queue.Type == defs.Transmission && queue.IBM.ClusterChannel != "" {
			claimants = append(claimants, queue)
		}
	}
	// The most specific name wins.
	slices.SortStableFunc(claimants, func(a, b *defs.Queue) int { return specificity(b) - specificity(a) })
	t.ensureTransmission(defs.ClusterXmitQ)
	if claimants == nil && !t.Defs.IBM.QueuePerChannel {
		return
	}
	for c := range t.clusterChannels() {
		claims := func(queue *defs.Queue) bool {
			return pattern.Pattern(queue.IBM.ClusterChannel).Match(string(c.Def.Name))
		}
		if place := slices.IndexFunc(claimants, claims); place >= 0 {
			t.ibm.clusterQueues[c] = claimants[place]
		} else if t.Defs.IBM.QueuePerChannel {
			t.ibm.clusterQueues[c] = t.ensureTransmission("SYSTEM.CLUSTER.TRANSMIT." + c.Def.Name)
		}
	}
}

func specificity(queue *defs.Queue) int {
	name := pattern.Pattern(queue.IBM.ClusterChannel)
	if name.IsExact() {
		return 2*len(name) + 1
	}
	return 2 * len(name.Prefix())
}

func (t *Table) ensureTransmission(name defs.Name) *defs.Queue {
	if t.transmission(name) == nil {
		const roomy = 999_999_999
		object := defs.IBMQueue{Persistent: true, MaxDepth: roomy, MaxMessageSize: defs.MaxMessageSize, At: t.Defs.At}
		if model := t.Object(defs.ClusterXmitModel); model != nil && name != defs.ClusterXmitQ {
			object = *model
		}
		object.Name, object.Type, object.Transmission = name, defs.QLocal, true
		queue := new(localQueue(t.Defs, &object))
		t.enterQueue(queue, builtInRank, true)
		t.ibm.automatic = append(t.ibm.automatic, queue)
	}
	return t.transmission(name)
}

// AutomaticQueues are the transmission queues that IBM MQ makes by itself, for cluster channels.
func (t *Table) AutomaticQueues() []*defs.Queue { return t.ibm.automatic }

// ClusterQueue is the transmission queue of a cluster channel.
func (t *Table) ClusterQueue(c *Channel) *defs.Queue {
	if queue := t.ibm.clusterQueues[c]; queue != nil {
		return queue
	}
	return t.transmission(defs.ClusterXmitQ)
}
