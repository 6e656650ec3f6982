package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/topic"
	"github.com/mqesim/mqesim/topologies"
)

// MaxBatch is the most messages in a unit of work, as by default in IBM MQ.
const MaxBatch = 10_000

// plainKeys are those of a flow that are no part of its Sending.
var plainKeys = []string{
	"name", "description", "from", "to", "count", "until", "start", "every", "arrivals", "size", "priority", "expiry", "persistent", "confirm", "retry",
	"body_file",
}

func parseBatch(v *tomlfile.Value) (int64, error) {
	return tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), MaxBatch, "messages")(v)
}

func (r *reader) readSending(t *tomlfile.Table, f *Flow) {
	r.readClients(t, &f.Placement, f.Sources)
	tomlfile.Read(t, "batch", &f.Batch, parseBatch)
	f.Fields = topologies.ReadFieldChoices(t, "fields")
	t.When("to", !t.Has("to"), "a flow with no to", func() {
		tomlfile.Read(t, "topic", &f.Topics, tomlfile.Some(topologies.ParseTopic))
	})
	r.followTopicAlias(f)
	var retain bool
	publishes := t.Has("topic") || len(f.Topics) > 0
	t.When("topic", publishes, "a flow with a topic", func() { tomlfile.Read(t, "retain", &retain, tomlfile.Bool) })
	t.When("topic", !publishes, "a flow to a queue", func() { r.readReturn(t, f) })
	if retain {
		f.Kind = message.Retained
	} else if publishes {
		f.Kind = message.Publication
	}
	f.Sessions = len(f.Clients) > 0 || f.Batch > 0 || f.Kind != message.Datagram || f.Reports != 0
	f.Patterned, f.Text = f.Sessions, string(tomlfile.AppendKeys(nil, []*tomlfile.Table{t}, plainKeys...))
}

// followTopicAlias makes a flow to one of IBM MQ's aliases of a topic a publisher on that topic.
func (r *reader) followTopicAlias(f *Flow) {
	if len(f.Targets) != 1 || len(f.Sources) == 0 || !r.match.Sound() {
		return
	}
	topicAt := func(id topologies.ID) topic.Topic { return r.Topology.QMgrs[id].TopicOf(f.Targets[0]) }
	name := topicAt(f.Sources[0])
	if name != "" && !slices.ContainsFunc(f.Sources, func(id topologies.ID) bool { return topicAt(id) != name }) {
		f.Topics = []topic.Topic{name}
		if !f.Persistent && !f.NonPersistent { // the alias is what is opened, so its DEFPSIST applies
			f.Persistent = r.Topology.QMgrs[f.Sources[0]].Table().Object(f.Targets[0].Queue).Persistent
			f.NonPersistent = !f.Persistent
		}
	}
}

// readReturn reads what is to come back to a flow.
func (r *reader) readReturn(t *tomlfile.Table, f *Flow) {
	home := tomlfile.Then(topologies.ParseAddress, func(a defs.Address) (defs.Address, error) { return a, r.checkHome(f, a) })
	if tomlfile.Read(t, "reply_to", &f.ReplyTo, home) {
		f.Kind = message.Request
	}
	var kinds []message.Kind
	tomlfile.Read(t, "reports", &kinds, tomlfile.Some(tomlfile.Word[message.Kind](message.ReportWords)))
	for _, kind := range kinds {
		f.Reports |= (message.ArrivalReport + kind).Reports()
	}
	t.When("reports", t.Has("reports") && !t.Has("reply_to"), "a flow with reports and no reply_to", func() {
		tomlfile.Need(t, "report_to", &f.ReplyTo, home)
	})
}

func (r *reader) checkHome(f *Flow, address defs.Address) error {
	sending := Sending{ReplyTo: address}
	for i, id := range f.Sources {
		source := r.Topology.QMgrs[id]
		if i > 0 && source.Model == r.Topology.QMgrs[f.Sources[i-1]].Model || !r.match.Sound() {
			continue
		}
		if name := sending.ReplyQueue(source); source.Table().Local(name) == nil && source.Table().Model(name) == nil {
			return fmt.Errorf("names no local or model queue of %s, where the flow could get what comes back", source.Name)
		}
	}
	return nil
}

func (r *reader) readClients(t *tomlfile.Table, p *Placement, qmgrs []topologies.ID) {
	tomlfile.Read(t, "client", &p.Clients, tomlfile.Then(r.match.IDs, func(ids []topologies.ID) ([]topologies.ID, error) {
		for _, id := range qmgrs {
			if _, found := slices.BinarySearch(ids, id); found {
				return nil, fmt.Errorf("matches %s, the application's own queue manager; a client runs on another machine", r.Topology.QMgrs[id].Name)
			}
		}
		return ids, nil
	}))
}

// measureTopics holds the copies of publications, and what brokers must know, to the limits.
func (r *reader) measureTopics() {
	var tree topic.Tree[map[string]int64] // subscriptions, by filter
	patterns := int64(0)
	add := func(pattern topic.Pattern, filter []byte, count int) {
		counts := tree.At(pattern)
		if *counts == nil {
			*counts, patterns = map[string]int64{}, patterns+1
		}
		(*counts)[string(filter)] += int64(count)
	}
	brokers := int64(0)
	for _, qmgr := range r.Topology.QMgrs {
		for _, s := range qmgr.Defs.Subscriptions {
			add(s.Topic, s.Filter, 1)
		}
		if qmgr.Defs.Parent != "" {
			brokers++
		}
	}
	for _, c := range r.Consumers {
		if c.Topic != "" {
			add(c.Topic, c.Filter, len(c.Queues)*max(1, len(c.Clients)))
		}
	}
	for i, f := range r.Flows {
		var copies int64
		for _, counts := range tree.Match(nil, cmp.Or(f.Topics...)) {
			for filter, count := range *counts {
				if len(f.Topics) > 0 && f.FieldsAt(0).Contains(message.Fields(filter)) {
					copies += count
				}
			}
		}
		if r.messages.Charge(r.flows[i], "topic", r.puts[i], copies); len(f.Topics) > 0 && patterns*brokers > MaxInterests {
			r.flows[i].Reject("topic", errors.New("is in a hierarchy whose brokers, times its different subscriptions' topics, pass the limit of 2,000,000"))
		}
	}
}

// MaxInterests bounds what brokers are told, since each learns of every pattern in its hierarchy.
const MaxInterests = 2_000_000
