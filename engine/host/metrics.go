package host

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"golang.org/x/net/netutil"

	"github.com/mqesim/mqesim/engine/host/calls"
)

const maxScrapers = 64

func (s *server) serveMetrics(listener net.Listener) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if trouble := s.trouble(); trouble != "" {
			http.Error(w, trouble, http.StatusServiceUnavailable)
		} else {
			_, _ = io.WriteString(w, "ok\n") // The asker has gone.
		}
	})
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		var report calls.Report
		s.call(func() { report = s.watch.report() })
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, metricsOf(&report)) // The asker has gone.
	})
	web := http.Server{Handler: routes, ReadTimeout: s.Limits.Handshake, WriteTimeout: s.Limits.Handshake, MaxHeaderBytes: maxHeader}
	defer discard(&web)
	_ = web.Serve(netutil.LimitListener(listener, maxScrapers)) // It ends when the door closes.
}

// trouble says why the queue manager takes no messages, if it does not.
func (s *server) trouble() string {
	trouble := "stopping"
	s.call(func() {
		if s.folder.Full() {
			trouble = "the disk is full"
		} else if !s.stopping {
			trouble = ""
		}
	})
	return trouble
}

// exposition is Prometheus's text format.
type exposition struct {
	strings.Builder
	family string
}

// begin begins a family. As is the custom, the names of counters end in _total.
func (e *exposition) begin(name, help string) {
	kind := "gauge"
	if e.family = "mqesim_" + name; strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(&e.Builder, "# HELP %s %s\n# TYPE %s %s\n", e.family, help, e.family, kind)
}

func (e *exposition) sample(value int64, labels ...string) {
	fmt.Fprintf(&e.Builder, "%s{%s} %d\n", e.family, strings.Join(labels, ","), value)
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label[T ~string](name string, value T) string {
	return name + `="` + labelEscapes.Replace(strings.ToValidUTF8(string(value), "?")) + `"`
}

func metricsOf(r *calls.Report) string {
	var e exposition
	own := label("qmgr", r.QMgr)
	whole := func(name, help string, value int64) {
		e.begin(name, help)
		e.sample(value, own)
	}
	queues := func(name, help string, value func(calls.QueueReport) int64) {
		e.begin(name, help)
		for _, q := range r.Queues {
			e.sample(value(q), own, label("queue", q.Name.String()), label("type", q.Type))
		}
	}
	channels := func(value func(calls.ChannelReport) int64, more ...string) {
		for _, c := range r.Channels {
			e.sample(value(c), append([]string{own, label("peer", c.Peer), label("adapter", c.Adapter), label("direction", c.Direction)}, more...)...)
		}
	}
	queues("queue_depth", "Messages on the queue.", func(q calls.QueueReport) int64 { return q.Depth })
	queues("queue_stored_total", "Messages stored on the queue.", func(q calls.QueueReport) int64 { return q.Stored })
	queues("queue_removed_total", "Messages got, sent on, expired or purged.", func(q calls.QueueReport) int64 { return q.Removed })
	queues("queue_expired_total", "Messages that expired.", func(q calls.QueueReport) int64 { return q.Expired })
	e.begin("channel_state", "1 for the state that the channels with a neighbour are in.")
	for _, state := range calls.ChannelStates {
		channels(func(c calls.ChannelReport) int64 { return map[calls.ChannelState]int64{state: 1}[c.State] }, label("state", state))
	}
	e.begin("channel_sent_bytes_total", "Bytes sent to a neighbour.")
	channels(func(c calls.ChannelReport) int64 { return c.Sent })
	e.begin("channel_received_bytes_total", "Bytes received from a neighbour.")
	channels(func(c calls.ChannelReport) int64 { return c.Received })
	whole("clients", "Clients that are connected.", int64(r.Clients))
	whole("journal_syncs_total", "Syncs of the journal.", r.Syncs)
	whole("journal_damaged_bytes", "Bytes of the journal that could not be read at the start.", r.DamagedBytes)
	whole("twins_refused_total", "Channels refused because another queue manager had the same name.", r.Twins)
	return e.String()
}
