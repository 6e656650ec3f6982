// Package topologies holds a network of queue managers and links as plain data, and reads it from TOML.
//
// A Draft gathers the tables of some files, and the files named read_*.go read them. That gives a
// Matcher (match*.go), with which a scenario's names and patterns are then read, and the Topology,
// whose index says who is linked to whom without listing the pairs (index.go, between.go).
package topologies

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// Topology is a network. It is never changed once it is built, so runs can share it.
type Topology struct {
	// QMgrs are in file order, with each fleet's members spelt out.
	QMgrs []QMgr
	Links []LinkTable
	// Accepts are the findings that its authors know of, and do not want reported.
	Accepts []Accept
	// MQSC says how faithfully IBM MQ's scripts were read. It is nil if there were none.
	MQSC *mqsc.Account

	index     index
	directory func() *route.Directory // nil without IBM MQ
}

// ID is a queue manager's place in Topology.QMgrs.
type ID int32

// QMgr is one queue manager.
type QMgr struct {
	Name defs.Name
	*Model
}

// TableName is the name in the queue manager's [[qmgr]] table: its fleet's, or else its own.
func (q QMgr) TableName() defs.Name { return cmp.Or(q.Fleet, q.Name) }

// Model is what one [[qmgr]] table defines. A fleet's members share it.
type Model struct {
	// Fleet is the name in the table, if that has a count.
	Fleet defs.Name
	Defs  defs.QMgr
	Disk  Disk
	Site  Site

	compile sync.Once
	table   *route.Table
	// compileIBM is set for IBM MQ, whose table depends on the other queue managers.
	compileIBM func() *route.Table
}

// Table is the definitions, compiled when they are first needed.
func (m *Model) Table() *route.Table {
	m.compile.Do(func() {
		if m.compileIBM != nil {
			m.table = m.compileIBM()
		} else {
			m.table = route.Compile(&m.Defs)
		}
	})
	return m.table
}

// Disk describes a queue manager's simulated disk.
type Disk struct {
	SyncTime  time.Duration
	WriteBack time.Duration // how long an unsynced write stays at risk
	Size      units.Size    // 0 is no limit
}

// DefaultDisk is what a queue manager has unless it says otherwise.
var DefaultDisk = Disk{SyncTime: time.Millisecond, WriteBack: 5 * time.Second}

// Tables yields the first queue manager of each [[qmgr]] table.
func (t *Topology) Tables() iter.Seq2[ID, QMgr] {
	return func(yield func(ID, QMgr) bool) {
		for id, qmgr := range t.QMgrs {
			if (id == 0 || t.QMgrs[id-1].Model != qmgr.Model) && !yield(ID(id), qmgr) {
				return
			}
		}
	}
}

// Redefined is the topology with other definitions for some of its MQe queue managers.
func (t *Topology) Redefined(changed map[ID]*defs.QMgr) *Topology {
	next := *t
	next.QMgrs = slices.Clone(t.QMgrs)
	for id, definitions := range changed {
		next.QMgrs[id].Model = &Model{Fleet: t.QMgrs[id].Fleet, Defs: *definitions, Disk: t.QMgrs[id].Disk}
	}
	return &next
}

// Folded is one name for all the members of a fleet, such as Van*, or else the queue manager's own.
func (q QMgr) Folded() string {
	if q.Fleet != "" {
		return string(q.Fleet) + "*"
	}
	return string(q.Name)
}

// ModelQueue returns the model queue with this name, or nil.
func (m *Model) ModelQueue(name defs.Name) *defs.Queue {
	if place := slices.IndexFunc(m.Defs.Models, func(q defs.Queue) bool { return q.Name == name }); place >= 0 {
		return &m.Defs.Models[place]
	}
	return nil
}
