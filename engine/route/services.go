package route

import (
	"cmp"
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
func (t *Table) BackoutQueue(from *defs.Queue) *defs.Queue { return t.local[from.BackoutQueue] }

// SetsAside reports whether a local queue is where messages go that could not be dealt with.
func (t *Table) SetsAside(queue *defs.Queue) bool {
	letters := t.DeadLetterQueue()
	return letters != nil && queue.Name == letters.Name || t.backoutQueues[t.local[queue.Name]]
}

func (t *Table) addBackoutQueues() {
	for _, queues := range [][]defs.Queue{t.Defs.Queues, t.Defs.Models} {
		for i := range queues {
			if queues[i].BackoutThreshold <= 0 {
				continue
			}
			if to := t.BackoutQueue(&queues[i]); to != nil && to != &queues[i] {
				if t.backoutQueues == nil {
					t.backoutQueues = map[*defs.Queue]bool{}
				}
				t.backoutQueues[to] = true
			}
		}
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
