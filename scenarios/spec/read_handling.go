package spec

import (
	"errors"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// The defaults of a consumer's times.
const (
	DefaultRetry     = time.Second
	DefaultStartTime = 100 * time.Millisecond
)

func (r *reader) readHandling(t *tomlfile.Table, c *Consumer) {
	h := &c.Handling
	h.Batch, h.Retry, h.StartTime, h.ReplySize, h.Durable = 1, DefaultRetry, DefaultStartTime, units.Exactly[units.Size](256), true
	owners := make([]topologies.ID, len(c.Queues))
	for i, queue := range c.Queues {
		owners[i] = queue.Owner
	}
	r.readClients(t, &h.Placement, owners)
	tomlfile.Read(t, "triggered", &h.Triggered, tomlfile.Bool)
	t.When("triggered", h.Triggered, "a triggered consumer", func() { tomlfile.Read(t, "start_time", &h.StartTime, tomlfile.Interval) })
	t.When("triggered", !h.Triggered, "a consumer that is not triggered; one that is takes all that is on its queue", func() {
		h.Filter = topologies.ReadFields(t, "filter")
		tomlfile.Read(t, "topic", &h.Topic, topologies.ParseTopicPattern)
	})
	t.When("topic", t.Has("topic"), "a consumer with a topic", func() { tomlfile.Read(t, "durable", &h.Durable, tomlfile.Bool) })
	r.readPuts(t, c)
	t.When("confirm", c.Confirm, "a consumer that confirms, since without that there is nothing to roll back", func() {
		tomlfile.Read(t, "batch", &h.Batch, parseBatch)
		tomlfile.Read(t, "fail", &h.Fail, tomlfile.Quantity(units.ParseChance))
		tomlfile.Read(t, "poison_rate", &h.PoisonRate, tomlfile.Quantity(units.ParseChance))
		h.Poison = topologies.ReadFields(t, "poison")
	})
	fails := slices.ContainsFunc([]string{"fail", "poison", "poison_rate", "reply", "forward", "routes"}, t.Has)
	t.When("fail", fails, "a consumer that puts or fails", func() { tomlfile.Read(t, "retry", &h.Retry, tomlfile.Interval) })
	h.Sessions = fails || h.Triggered || h.Batch > 1 || len(h.Clients)+len(h.Filter)+len(h.Topic) > 0
	h.Patterned, h.Text = h.Sessions, string(t.AppendTOML(nil, "consumer"))
}

func (r *reader) readPuts(t *tomlfile.Table, c *Consumer) {
	addresses := tomlfile.Then(tomlfile.Some(tomlfile.Then(topologies.ParseAddressPattern, func(to topologies.AddressPattern) ([]defs.Address, error) {
		if to.Owner == "" && !to.Queue.IsExact() {
			return nil, errors.New("has a pattern and no queue manager; write Queue@QueueManager")
		}
		return r.match.Targets(to, nil)
	})), func(lists [][]defs.Address) ([]defs.Address, error) {
		all, seen := slices.Concat(lists...), map[defs.Address]bool{}
		all = slices.DeleteFunc(all, func(a defs.Address) bool { defer func() { seen[a] = true }(); return seen[a] })
		if len(all) > MaxBatch {
			return nil, errors.New("makes more addresses than the limit of 10,000")
		}
		return all, nil
	})
	tomlfile.Read(t, "forward", &c.Forward, addresses)
	for _, table := range t.Tables("routes", "a route") {
		table.NeedOne("when")
		route := Route{When: topologies.ReadFields(table, "when")}
		tomlfile.Need(table, "to", &route.To, addresses)
		table.Close()
		c.Routes = append(c.Routes, route)
	}
	tomlfile.Read(t, "reply", &c.Reply, tomlfile.Bool)
	t.When("reply", c.Reply, "a consumer that replies", func() { tomlfile.Read(t, "reply_size", &c.ReplySize, tomlfile.Range(parseMessageSize)) })
	inUnit := c.Confirm
	t.When("confirm", c.Confirm && (t.Has("reply") || t.Has("forward") || t.Has("routes")), "a consumer that confirms, and replies or forwards", func() {
		tomlfile.Read(t, "unit_of_work", &inUnit, tomlfile.Bool)
	})
	if c.Outside = !inUnit; !c.Confirm && len(c.Routes) > 0 && !t.Has("forward") {
		t.Reject("confirm", errors.New("leaves no way to put back a message that fits no route; give forward too"))
	}
}

// checkHandling refuses the keys that do not go together.
func (r *reader) checkHandling(t *tomlfile.Table, c *Consumer, flows map[string]bool) {
	if c.Sessions && len(c.On) > 0 {
		t.Reject("on", errors.New("is for plain gets along a synchronous route; to do more from another machine, write client"))
	}
	if c.Puts() && flows[c.Title] {
		t.Reject("name", errors.New("is also that of a flow, and what this consumer puts is judged as a flow of its name"))
	}
	for _, queue := range c.Queues {
		switch model := r.Topology.QMgrs[queue.Owner].ModelQueue(queue.Name); {
		case model == nil:
			continue
		case c.Topic == "":
			t.Reject("queue", errors.New("is a model, and nothing but a subscription could fill a queue that the consumer made from it; give it a topic"))
		case c.Workers > 1:
			t.Reject("workers", errors.New("must be 1 for a model queue, since each worker would have a queue of its own"))
		case model.Lifetime == defs.Temporary && c.Durable:
			t.Reject("queue", errors.New("makes temporary queues, which a durable subscription would outlive; write durable = false"))
		default:
			continue
		}
		return // One complaint does for all its queues.
	}
}

// outputsOf is the flow as which a consumer's puts are judged.
func outputsOf(c *Consumer, place int) Flow {
	// Each is as persistent as the message that it was put for, so no queue has a say.
	f := Flow{Name: c.Title, Persistent: true, Retry: c.Retry, Consumer: place + 1, Targets: c.Addresses(), At: c.At}
	for _, queue := range c.Queues {
		f.Sources = append(f.Sources, queue.Owner)
	}
	f.Sources = slices.Compact(f.Sources)
	return f
}

// Outputs are the flows as which some consumers' puts are judged.
func Outputs(consumers []Consumer) (flows []Flow) {
	for i := range consumers {
		if consumers[i].Puts() {
			flows = append(flows, outputsOf(&consumers[i], i))
		}
	}
	return flows
}
