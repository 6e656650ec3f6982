package admin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// Anyone who can put a message can send these, so nothing is taken on trust that a reader of files would refuse.

func demand(holds bool, problem string) error {
	if holds {
		return nil
	}
	return errors.New(problem)
}

func checkNames(names ...defs.Name) error {
	for _, name := range names {
		if !name.Valid() {
			return fmt.Errorf("%.60q is not a name", name)
		}
	}
	return nil
}

func among[T ~uint8](value T, words []string) bool { return int(value) < len(words) }

func timely(intervals ...time.Duration) bool {
	return slices.Min(intervals) >= units.MinInterval && slices.Max(intervals) <= units.MaxDuration
}

func (s *State) checkQueue(q *defs.Queue) error {
	names, stands := append([]defs.Name{q.Name}, q.Aliases...), q.Type == defs.Remote || q.Type == defs.HomeServer
	if stands {
		names = append(names, q.QMgr)
	}
	if q.ForwardTo != "" {
		names = append(names, q.ForwardTo)
	}
	pulls := q.Type == defs.HomeServer
	return cmp.Or(
		checkNames(names...),
		demand(q.Type < defs.Transmission && among(q.Storage, defs.StorageWords) && among(q.Mode, defs.ModeWords), "no queue is of that type, mode or storage"),
		demand(q.MaxDepth >= 0 && q.MaxMessageSize >= 0 && q.Expiry >= 0 && q.Expiry <= units.MaxDuration && q.Priority <= defs.Levels &&
			(q.Poll == 0 || timely(q.Poll)) && (q.Listener == nil || timely(q.Listener.Interval)) && q.Schedule.Valid(), "a figure is out of its range"),
		demand((stands || q.QMgr == "") && (pulls || q.Poll == 0 && !q.PollOnSend && q.Listener == nil) &&
			(q.Type == defs.StoreAndForward || q.ForwardTo == "" && len(q.Destinations) == 0) &&
			(q.Schedule == nil || q.Stores() && q.Type != defs.Local), "a key does not fit the queue's type"),
		demand(q.Lifetime == 0, "a model queue cannot be made while a queue manager runs"),
		demand(q.Type == defs.Local || q.Handling == defs.Handling{}, "a key does not fit the queue's type"),
		demand(s.serves(q, q.BackoutQueue), "its backout_queue is no other local queue of this queue manager"),
		demand(q.Trigger.InitQ == defs.InitiationQ || s.serves(q, q.Trigger.InitQ), "its initiation_queue is no other local queue of this queue manager"),
		demand(q.Events.High == 0 || s.table.Defs.QueueEvents != "", "the queue manager has no event queue"),
		demand(q.Valid() && (q.Allow == nil || q.Authenticator != 0) && (!q.OwnCertificate || q.Authenticator == defs.ByCertificate),
			"allow needs an authenticator, and own_certificate needs that to be certificate"),
		demand(q.Listener == nil || s.table.Defs.Role == defs.Gateway, "only a gateway has listener queues"),
		demand(!q.Stores() || q.Storage == defs.Memory || s.table.Defs.Storage != defs.Memory || s.file.Journals(),
			"the queue manager keeps nothing on a disk, so neither can the queue"),
	)
}

// serves reports whether a queue may name another as one that it puts to, or names none.
func (s *State) serves(q *defs.Queue, name defs.Name) bool {
	itself := q.Type == defs.Local && (q.Name == name || slices.Contains(q.Aliases, name))
	return name == "" || q.IBM != nil || !itself && s.table.Defined(name) != nil
}

func checkConnection(c *defs.Connection) error {
	names := slices.Concat([]defs.Name{c.Name}, c.Aliases, c.Vias())
	if c.Form != defs.Direct {
		return cmp.Or(checkNames(names...), demand(c.Form <= defs.AliasOnly && len(c.Fallbacks) < defs.MaxVias, "no connection is of that form"))
	}
	return cmp.Or(
		checkNames(append(names, c.Host)...),
		demand(among(c.Service, defs.ServiceWords), "there is no such service"),
		checkListener(defs.Listener{Adapter: c.Adapter, Channel: c.Channel}),
		demand(timely(c.IdleClose, c.Heartbeat, c.Timeout, c.Reconnect.Low, c.Reconnect.High) && c.Reconnect.Low <= c.Reconnect.High &&
			c.PacketSize >= defs.MinPacketSize && c.PacketSize <= defs.MaxPacketSize, "a figure is out of its range"),
	)
}

func checkListener(l defs.Listener) error {
	return demand(among(l.Adapter, defs.AdapterWords) && among(l.Channel, defs.ChannelWords) && l.MaxChannels >= 0, "there is no such adapter or channel")
}

func (s *State) checkOwn(own *Own) error {
	err := cmp.Or(
		checkNames(own.Aliases...),
		demand(among(own.Undeliverable, defs.PolicyWords), "there is no such policy"),
		demand(len(own.Listeners) == 0 || s.table.Defs.Role != defs.Client, "a client cannot be called, so it has no listener"),
	)
	for _, l := range own.Listeners {
		err = cmp.Or(err, checkListener(l))
	}
	return err
}
