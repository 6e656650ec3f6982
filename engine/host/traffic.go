package host

import (
	"cmp"
	"errors"
	"log/slog"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
)

type neighbour struct {
	name      defs.Name
	adapter   defs.Adapter
	direction calls.Direction
}

// traffic is the channels with one neighbour.
type traffic struct {
	neighbour
	starting, running int
	failed            bool
	sent, received    int64
}

func (w *watch) trafficOf(n neighbour) *traffic {
	t := w.neighbours.Get(n)
	if t == nil {
		t = &traffic{neighbour: n}
		w.neighbours.Add(n, t)
	}
	return t
}

func (w *watch) logOf(t *traffic) *slog.Logger {
	return w.Log.With("peer", t.name, "adapter", t.adapter, "direction", t.direction)
}

func (w *watch) established(k *socket) {
	t := k.traffic
	k.running, t.failed, t.starting, t.running = true, false, t.starting-1, t.running+1
	w.logOf(t).Info("a channel is running")
}

// ended logs only the first of a run of failures.
func (w *watch) ended(k *socket, why error) {
	switch t := k.traffic; {
	case t == nil:
	case k.running:
		t.running--
		w.logOf(t).Info("a channel has ended")
	default:
		if t.starting--; !t.failed && !w.over {
			w.logOf(t).Warn("a channel could not be started", "error", cmp.Or(why, errUnanswered))
		}
		t.failed = true
	}
}

func (t *traffic) state() calls.ChannelState {
	switch {
	case t.running > 0:
		return calls.Running
	case t.failed:
		return calls.Retrying
	case t.starting > 0:
		return calls.Starting
	}
	return calls.Inactive
}

func (w *watch) channelReports() []calls.ChannelReport {
	stopped := map[*traffic]bool{}
	for _, c := range w.qm.Table().Connections() {
		if c.Form == defs.Direct {
			stopped[w.trafficOf(neighbour{cmp.Or(w.Answering(c.Host), c.Host), c.Adapter, calls.Outbound})] = c.Stopped
		}
	}
	reports := []calls.ChannelReport{}
	for t := range w.neighbours.Values() {
		r := calls.ChannelReport{Peer: t.name, Adapter: t.adapter.String(), Direction: t.direction, State: t.state(), Sent: t.sent, Received: t.received}
		if stopped[t] && t.running == 0 {
			r.State = calls.Stopped
		}
		reports = append(reports, r)
	}
	return reports
}

var errUnanswered = errors.New("it was refused, or not answered in time")
