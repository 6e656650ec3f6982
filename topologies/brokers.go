package topologies

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/topic"
)

// MaxBrokerDepth is the most brokers from one up to the top of its hierarchy.
const MaxBrokerDepth = 64

// ancestry is a broker and those above it. It is cut short if they go round in a circle.
func (t *Topology) ancestry(id ID) (line []ID) {
	for found := true; found && len(line) <= MaxBrokerDepth; id, found = t.Find(t.QMgrs[id].Defs.Parent) {
		line = append(line, id)
	}
	return line
}

// RootBroker is the top of a broker's hierarchy.
func (t *Topology) RootBroker(id ID) ID {
	line := t.ancestry(id)
	return line[len(line)-1]
}

// BrokersBetween is the way from one broker to another of its hierarchy, with both.
func (t *Topology) BrokersBetween(from, to ID) []ID {
	up, down := t.ancestry(from), t.ancestry(to)
	for len(up) > 1 && len(down) > 1 && up[len(up)-2] == down[len(down)-2] {
		up, down = up[:len(up)-1], down[:len(down)-1]
	}
	slices.Reverse(down)
	return append(up, down[1:]...)
}

// checkParents reports a hierarchy that is no tree. A script may name a parent that is not among those read.
func (m *Matcher) checkParents() {
	for id, qmgr := range m.QMgrs {
		own := &qmgr.Defs
		if own.Parent == "" {
			continue
		}
		if _, found := m.Find(own.Parent); !found && own.IBM == nil && m.Sound() {
			m.report.Add(own.ParentAt, "parent: %q matches no queue manager%s", own.Parent, m.report.Hint(string(own.Parent), m.Names()))
		} else if len(m.ancestry(ID(id))) > MaxBrokerDepth && m.Sound() {
			m.report.Add(own.ParentAt, "the parents of %s go round in a circle, or are more than the limit of %d", qmgr.Name, MaxBrokerDepth)
		}
	}
}

// TopicOf is the topic that an address stands for, by one of the queue manager's IBM MQ aliases, or "".
func (q QMgr) TopicOf(address defs.Address) topic.Topic {
	if q.Defs.IBM == nil || address.QMgr != "" && address.QMgr != q.Name {
		return ""
	}
	if alias := q.Table().Object(address.Queue); alias != nil && alias.ToTopic && !alias.PutDisabled {
		for _, object := range q.Defs.IBM.Topics {
			if object.Name == alias.Target {
				return object.Topic
			}
		}
	}
	return ""
}
