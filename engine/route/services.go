package route

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/topic"
)

// Model returns the model queue with this name, or nil.
func (t *Table) Model(name defs.Name) *defs.Queue {
	for i := range t.Defs.Models {
		if t.Defs.Models[i].Name == name {
			return &t.Defs.Models[i]
		}
	}
	return nil
}

// implied is the definition of a local queue that is there without being defined: one that could
// have been made from a model, or one that the queue manager has once it needs it. Otherwise it is nil.
func (t *Table) implied(name defs.Name) *defs.Queue {
	if model := t.Model(defs.ModelName(name)); model != nil {
		made := *model
		made.Name = name
		return &made
	}
	if name == defs.StreamQ || name == defs.InitiationQ && t.Defs.IBM == nil {
		return t.undefined(QueueKey{Name: name})
	}
	return nil
}

// BackoutQueue is the local queue that a queue names for what is rolled back too often, or nil.
func (t *Table) BackoutQueue(from *defs.Queue) *defs.Queue { return t.local.holder(from.BackoutQueue) }

// SetsAside reports whether a local queue is where messages go that could not be dealt with.
func (t *Table) SetsAside(queue *defs.Queue) bool {
	letters := t.DeadLetterQueue()
	if letters != nil && queue.Name == letters.Name {
		return true
	}
	to := t.local.holder(queue.Name)
	namedByAnother := func(name defs.Name) bool {
		count := t.backoutNames.Get(name)
		if to.BackoutThreshold > 0 && to.BackoutQueue == name {
			count--
		}
		return count > 0 && t.local.holder(name) == to
	}
	return to != nil && (namedByAnother(to.Name) || slices.ContainsFunc(to.Aliases, namedByAnother))
}

func (t *Table) countBackout(from *defs.Queue, present bool) {
	if from.BackoutThreshold > 0 {
		t.backoutNames.count(from.BackoutQueue, present)
	}
}

// TopicSettings are what the nearest TOPIC objects above a topic say. MQe's publications are persistent.
func (t *Table) TopicSettings(name topic.Topic) (persistent, disabled bool) {
	if t.ibm == nil {
		return true, false
	}
	var persistence, publishing defs.Setting
	for ; len(t.ibm.topics) > 0; name = name[:max(0, strings.LastIndexByte(string(name), '/'))] {
		if object := t.ibm.topics[name]; object != nil {
			persistence, publishing = cmp.Or(persistence, object.Persistent), cmp.Or(publishing, object.Publishing)
		}
		if name == "" {
			break
		}
	}
	return persistence == defs.On, publishing == defs.Off
}

// furnishServices gives an IBM MQ queue manager what its objects have it do for applications.
func furnishServices(qmgr *defs.QMgr) {
	own := qmgr.IBM
	qmgr.Services = own.Services
	for i := range own.Queues {
		if object := &own.Queues[i]; object.Type == defs.QModel && !object.Transmission {
			model := localQueue(qmgr, object)
			if model.Lifetime = cmp.Or(object.Lifetime, defs.Temporary); model.Lifetime == defs.Temporary {
				model.Storage = defs.Memory
			}
			qmgr.Models = append(qmgr.Models, model)
		}
	}
}

func handlingOf(object *defs.IBMQueue) defs.Handling {
	h := defs.Handling{BackoutThreshold: object.BackoutThreshold, BackoutQueue: object.BackoutQueue, Trigger: object.Trigger, Events: object.Events}
	h.Trigger.On = h.Trigger.On && h.Trigger.Type != defs.TriggerNone && object.HasProcess && !object.GetDisabled
	h.Events.High, h.Events.Low = max(1, (object.MaxDepth*h.Events.High+99)/100), object.MaxDepth*h.Events.Low/100
	return h
}
