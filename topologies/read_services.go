package topologies

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// readHandling reads what a local or model queue does about its consumers.
func readHandling(t *tomlfile.Table, q *defs.Queue) {
	tomlfile.Read(t, "backout_threshold", &q.BackoutThreshold, tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), defs.MaxBackouts, "rollbacks"))
	t.When("backout_threshold", t.Has("backout_threshold") || q.BackoutThreshold > 0, "a queue with a backout_threshold", func() {
		tomlfile.Read(t, "backout_queue", &q.BackoutQueue, tomlfile.Name)
	})
	trigger := &q.Trigger
	t.When("type", q.Lifetime == 0, "a local queue, and not a model", func() {
		if tomlfile.Read(t, "trigger", &trigger.Type, tomlfile.Word[defs.TriggerType](defs.TriggerWords)) {
			trigger.On, trigger.InitQ = true, cmp.Or(trigger.InitQ, defs.InitiationQ)
		}
	})
	t.When("trigger", t.Has("trigger") || trigger.On, "a queue with a trigger", func() {
		var least defs.Priority
		if tomlfile.Read(t, "trigger_priority", &least, ParsePriority) {
			trigger.Priority = least.Level()
		}
		tomlfile.Read(t, "initiation_queue", &trigger.InitQ, tomlfile.Name)
	})
	t.When("trigger", trigger.Type == defs.TriggerDepth, `trigger = "depth"`, func() {
		if trigger.Depth == 0 {
			t.NeedOne("trigger_depth")
		}
		tomlfile.Read(t, "trigger_depth", &trigger.Depth, tomlfile.Positive(tomlfile.Count))
	})
	if tomlfile.Read(t, "depth_high", &q.Events.High, tomlfile.Positive(tomlfile.Count)) {
		q.Events.Enabled |= defs.DepthHigh.Set()
	}
	t.When("depth_high", t.Has("depth_high") || t.Has("max_depth") || q.Events.Enabled != 0, "a queue with a depth_high or a max_depth", func() {
		below := func(low int64) bool { return q.Events.High == 0 || low < q.Events.High }
		tomlfile.Read(t, "depth_low", &q.Events.Low, tomlfile.Demand(tomlfile.Count, below, "is not below depth_high"))
	})
}

// readServices reads the keys that go with a queue manager's queues, which have been read from their tables.
func readServices(t *tomlfile.Table, q *defs.QMgr, queues []*tomlfile.Table, sound bool) {
	isLocal := func(name defs.Name) bool {
		return !sound || isBuiltIn(name) || slices.ContainsFunc(q.Queues, func(queue defs.Queue) bool {
			return queue.Type == defs.Local && queue.Lifetime == 0 && (queue.Name == name || slices.Contains(queue.Aliases, name))
		})
	}
	const noLocal = "names no local queue of this queue manager"
	tomlfile.Read(t, "event_queue", &q.QueueEvents, tomlfile.Demand(tomlfile.Name[defs.Name], isLocal, noLocal))
	q.ChannelEvents = q.QueueEvents
	for i, table := range queues {
		queue := &q.Queues[i]
		for key, name := range []defs.Name{queue.BackoutQueue, queue.Trigger.InitQ} {
			if key := [...]string{"backout_queue", "initiation_queue"}[key]; name == queue.Name && name != "" {
				table.Reject(key, errors.New("names the queue itself"))
			} else if name != "" && name != defs.InitiationQ && !isLocal(name) {
				table.Reject(key, errors.New(noLocal))
			}
		}
		for _, key := range []string{"depth_high", "depth_low"} {
			if table.Has(key) && !t.Has("event_queue") && table.Sound(key) {
				table.Reject(key, errors.New("raises events, so the queue manager needs an event_queue"))
			}
		}
		if q.QueueEvents != "" && queue.Type == defs.Local && queue.MaxDepth > 0 && queue.Name != q.QueueEvents {
			queue.Events.Enabled |= defs.Full.Set()
		}
	}
	for _, queue := range q.Queues {
		if queue.Lifetime != 0 {
			q.Models = append(q.Models, queue)
		}
	}
	q.Queues = slices.DeleteFunc(q.Queues, func(queue defs.Queue) bool { return queue.Lifetime != 0 })
	if tomlfile.Read(t, "parent", &q.Parent, tomlfile.Name) {
		q.ParentAt = t.Where("parent")
	}
	readSubscriptions(t.Tables("subscriptions", "a subscription"), q)
}

func readSubscriptions(tables []*tomlfile.Table, q *defs.QMgr) {
	seen := tomlfile.Unique[defs.Name]{}
	for _, t := range tables {
		s := defs.Subscription{At: t.At, Filter: ReadFields(t, "filter")}
		if tomlfile.Need(t, "name", &s.Name, tomlfile.Name) {
			seen.Claim(t, s.Name)
		}
		tomlfile.Need(t, "topic", &s.Topic, ParseTopicPattern)
		tomlfile.Need(t, "to", &s.To, ParseAddress)
		t.Close()
		q.Subscriptions = append(q.Subscriptions, s)
	}
}
