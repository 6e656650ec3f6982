package topologies

import (
	"errors"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// queueIdentity is what two queues of one queue manager may not share.
type queueIdentity struct {
	name, qmgr defs.Name
	pulls      bool
}

// readQueues fills in the owner's queues, and reports whether their names and types are all known.
func readQueues(tables []*tomlfile.Table, owner *defs.QMgr) (sound bool) {
	sound = true
	seen := make(tomlfile.Unique[queueIdentity], len(tables))
	owner.Queues = slices.Grow(owner.Queues, len(tables))
	for _, t := range tables {
		q := readQueue(t, owner, defs.Queue{Storage: owner.Storage, StorageAt: owner.StorageAt})
		if t.Sound("name", "type", "qmgr") {
			seen.Claim(t, queueIdentity{q.Name, q.QMgr, q.Type == defs.HomeServer})
		}
		if q.Type == defs.StoreAndForward && isBuiltIn(q.Name) {
			t.Reject("name", errors.New("is defined twice: every queue manager has a local queue of that name"))
		}
		sound = sound && t.Sound("name", "type", "aliases")
		owner.Queues = append(owner.Queues, q)
	}
	return sound
}

func isBuiltIn(name defs.Name) bool { return slices.Contains(defs.BuiltInQueues, name) }

// readQueue reads a table's keys on top of a definition.
func readQueue(t *tomlfile.Table, owner *defs.QMgr, q defs.Queue) defs.Queue {
	defer t.Close()
	known := q.Name != ""
	q.At = t.At
	tomlfile.Need(t, "name", &q.Name, tomlfile.Name)
	bridge := readType(t, &q, owner.Role)
	if !known && q.Type == defs.HomeServer && q.Listener == nil {
		q.Poll = defs.DefaultPoll
	}
	readWay(t, &q, bridge)
	t.When("type", q.Type == defs.Local && q.Lifetime == 0 || q.Type == defs.Remote, "a local or remote queue", func() {
		tomlfile.Read(t, "aliases", &q.Aliases, names)
	})
	t.When("type", q.Type != defs.HomeServer, "a queue that takes messages, and a home-server queue only pulls", func() {
		tomlfile.Read(t, "priority", &q.Priority, ParsePriority)
		tomlfile.Read(t, "max_message_size", &q.MaxMessageSize, tomlfile.Positive(tomlfile.Size))
		tomlfile.Read(t, "put_disabled", &q.PutDisabled, tomlfile.Bool)
		t.When("mode", q.Stores(), "a queue that stores, and a sync remote queue does not", func() { readStore(t, &q) })
	})
	t.When("type", q.Type == defs.Local, "a local or model queue", func() { readHandling(t, &q) })
	readGuard(t, &q)
	return q
}

// readWay reads the keys that say where a queue's messages go or come from.
func readWay(t *tomlfile.Table, q *defs.Queue, bridge bool) {
	t.When("type", q.Type == defs.Remote || q.Type == defs.HomeServer, `type = "remote" or "home-server"`, func() {
		tomlfile.Need(t, "qmgr", &q.QMgr, tomlfile.Name)
	})
	t.When("type", q.Type == defs.Remote && !bridge, `type = "remote"`, func() {
		tomlfile.Need(t, "mode", &q.Mode, tomlfile.Word[defs.Mode](defs.ModeWords))
	})
	t.When("type", q.Type == defs.StoreAndForward, `type = "store-and-forward"`, func() {
		tomlfile.Need(t, "destinations", &q.Destinations, tomlfile.List(tomlfile.Pattern))
		tomlfile.Read(t, "forward_to", &q.ForwardTo, tomlfile.Name)
	})
	t.When("type", q.Type == defs.HomeServer && q.Listener == nil, `type = "home-server"`, func() {
		tomlfile.Read(t, "poll", &q.Poll, parsePoll)
		tomlfile.Read(t, "poll_on_send", &q.PollOnSend, tomlfile.Bool)
	})
}

func readStore(t *tomlfile.Table, q *defs.Queue) {
	tomlfile.Read(t, "max_depth", &q.MaxDepth, tomlfile.Positive(tomlfile.Count))
	tomlfile.Read(t, "expiry", &q.Expiry, tomlfile.Duration)
	t.When("type", q.Lifetime == 0, "a queue that is no model; a temporary one is in memory, and a permanent one as its queue manager", func() {
		if tomlfile.Read(t, "storage", &q.Storage, tomlfile.Word[defs.Storage](defs.StorageWords)) {
			q.StorageAt = t.Where("storage")
		}
	})
	if q.Lifetime == defs.Temporary {
		q.Storage, q.StorageAt = defs.Memory, t.At
	}
	t.When("type", q.Type != defs.Local, "a queue that sends its messages on", func() { readSchedule(t, q) })
}

func parsePoll(v *tomlfile.Value) (time.Duration, error) {
	if poll, err := tomlfile.Duration(v); poll == 0 {
		return 0, err
	}
	return tomlfile.Interval(v)
}

// ParsePriority reads a level of priority.
func ParsePriority(v *tomlfile.Value) (defs.Priority, error) {
	level, err := tomlfile.Count(v)
	if err != nil || level >= defs.Levels {
		return 0, errors.New("is not a whole number from 0 to 9")
	}
	return defs.PriorityOf(int(level)), nil
}
