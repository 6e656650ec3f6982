package hunt

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// TOML is the finding as a scenario that needs no other file. topology is its [[qmgr]] and [[link]] tables.
func (f *Finding) TOML(topology []byte) []byte {
	w := &writer{plan: f.plan}
	w.line("# Found by mqesim hunt. To see it fail, give this file to mqesim run.")
	w.line("#")
	w.line("# %s", f.Flaw)
	w.line("")
	w.line("seed = %d", w.seed)
	w.duration("settle", w.settle, w.scenario().DefaultSettle())
	if w.tuning.SegmentSize != 0 {
		w.line("journal_segment = %d # small, so that space is reclaimed often", w.tuning.SegmentSize)
	}
	if w.tuning.Window != 0 {
		w.line("lane_window = %d # small, so that few messages fill it", w.tuning.Window)
	}
	if w.patterns == nil {
		w.line("\n# The applications confirm and retry, so the failure is none of their doing.")
	} else {
		w.line("\n# The flows confirm and retry, and the consumers are as they were given.")
	}
	for i := range w.flows {
		w.writeFlow(&w.flows[i])
	}
	for i := range w.consumers {
		w.writeConsumer(&w.consumers[i])
	}
	for _, f := range w.outputs() {
		w.writeAllowed(&f)
	}
	w.writeIdleness()
	for i := range w.admins {
		w.writeAdmin(&w.admins[i])
	}
	if len(w.faults) > 0 {
		w.line("\n# The run passes without any one of these. Their times may matter to the nanosecond.")
	}
	for i := range w.faults {
		w.writeFault(&w.faults[i])
	}
	w.line("\n# The network, as it was given.")
	w.out.Write(topology)
	return w.out.Bytes()
}

type writer struct {
	*plan
	out bytes.Buffer
}

func (w *writer) line(format string, arguments ...any) {
	fmt.Fprintf(&w.out, format+"\n", arguments...)
}

func (w *writer) text(key string, value any) { w.line("%s = %q", key, fmt.Sprint(value)) }

func (w *writer) duration(key string, d, usual time.Duration) {
	if d != usual {
		w.text(key, d)
	}
}

func (w *writer) name(id topologies.ID) defs.Name { return w.base.Topology.QMgrs[id].Name }

func (w *writer) names(key string, ids []topologies.ID) {
	quoted := make([]string, len(ids))
	for i, id := range ids {
		quoted[i] = tomlfile.Quote(string(w.name(id)))
	}
	w.line("%s = [%s]", key, strings.Join(quoted, ", "))
}

func (w *writer) writeFlow(f *flow) {
	w.line("\n[[flow]]")
	w.text("name", f.Name)
	w.text("from", w.name(f.Sources[0]))
	if f.Targets[0].Queue != "" {
		w.text("to", f.Targets[0])
	}
	w.out.WriteString(f.Text)
	w.line("count = %d", f.Count)
	w.duration("start", f.Start.Low, 0)
	w.duration("every", f.Every, time.Second)
	if f.Poisson {
		w.text("arrivals", "poisson")
	}
	if f.Size.Low == f.Size.High {
		w.line("size = %d", f.Size.Low)
	} else {
		w.line(`size = "%dB..%dB"`, f.Size.Low, f.Size.High)
	}
	if f.Priority != 0 {
		w.line("priority = %d", f.Priority.Level())
	}
	w.duration("expiry", f.Expiry, 0)
	if f.NonPersistent || f.Persistent {
		w.line("persistent = %t", f.Persistent)
	}
	w.line("confirm = true")
	w.duration("retry", f.Retry, 0)
	w.writeAllowed(f)
}

func (w *writer) writeAllowed(f *flow) {
	if len(f.allowed) > 0 {
		w.line("\n[[expect]] # These are no findings.")
		w.text("flow", f.Name)
		for _, check := range f.allowed {
			w.text(string(check), "any")
		}
	}
}

func (w *writer) writeIdleness() {
	for _, expect := range w.scenario().Expects {
		for _, place := range expect.Consumers {
			w.line("\n[[expect]] # These flows do not match all its keys.")
			w.text("consumer", w.consumers[place].Title)
			for _, limit := range expect.Limits {
				w.text(string(limit.Check), "any")
			}
		}
	}
}

func (w *writer) writeConsumer(c *spec.Consumer) {
	if w.patterns != nil {
		w.out.WriteString(c.Text)
		return
	}
	w.line("\n[[consumer]]")
	w.text("queue", defs.Address{Queue: c.Queues[0].Name, QMgr: w.name(c.Queues[0].Owner)})
	if len(c.On) > 0 {
		w.names("on", c.On)
	}
	w.duration("start", c.Start.Low, 0)
	w.duration("service_time", c.ServiceTime.Low, 0)
	if c.Workers > 1 {
		w.line("workers = %d", c.Workers)
	}
}

func (w *writer) writeFault(f *faults.Fault) {
	w.line("\n[[fault]]")
	w.text("kind", f.Kind)
	if f.Kind.OnLinks() {
		w.line("between = [%q, %q]", w.name(f.Pairs[0][0]), w.name(f.Pairs[0][1]))
	} else {
		w.text("qmgr", w.name(f.QMgrs[0]))
	}
	for _, name := range f.Applications {
		w.text("application", name)
	}
	w.text("at", f.Start.Low)
	if f.For != nil {
		w.text("for", f.For.Low)
	}
	if f.OneWay {
		w.line("one_way = true")
	}
	if f.Kind == faults.Restore {
		w.text("backup_at", f.BackupAt)
	}
	if f.Kind == faults.Tamper {
		w.text("chance", inPercent(f.Chance))
	}
	w.duration("sync_time", f.SyncTime, 0)
	w.duration("offset", f.Offset, 0)
	w.writeChange(f.Change)
}

func inPercent(chance units.Chance) string {
	return strconv.FormatUint(uint64((chance*100+units.Certain/2)/units.Certain), 10) + "%"
}

func (w *writer) writeChange(c topologies.LinkChange) {
	for _, key := range []struct {
		bit         topologies.LinkKeys
		name, value string
	}{
		{topologies.LatencyKey, "latency", c.Values.Latency.String()},
		{topologies.JitterKey, "jitter", c.Values.Jitter.String()},
		{topologies.LossKey, "loss", inPercent(c.Values.Loss)},
		{topologies.DuplicateKey, "duplicate", inPercent(c.Values.Duplicate)},
		{topologies.ReorderKey, "reorder", inPercent(c.Values.Reorder)},
		{topologies.CorruptKey, "corrupt", inPercent(c.Values.Corrupt)},
		{topologies.BandwidthKey, "bandwidth", strconv.FormatInt(int64(c.Values.Bandwidth), 10) + "bit/s"},
	} {
		if c.Keys&key.bit != 0 {
			w.text(key.name, key.value)
		}
	}
}
