package spec

import (
	"errors"
	"fmt"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// briskGap is the time that a put is taken to need, at least, when a flow's length is estimated.
const briskGap = time.Millisecond

func (r *reader) readFlows() {
	seen := tomlfile.Unique[string]{}
	for i, t := range r.flows {
		f := r.readFlow(t, tomlfile.FlowName(i))
		r.puts = append(r.puts, 0)
		if t.Sound("name") {
			seen.Claim(t, f.Name)
		} else {
			r.flowsInDoubt = true
		}
		if t.Sound("count", "until", "start", "every") {
			r.measure(t, &f)
		}
		r.Flows = append(r.Flows, f)
	}
}

func (r *reader) readFlow(t *tomlfile.Table, name string) Flow {
	defer t.Close()
	f := Flow{Name: name, Every: time.Second, Size: units.Exactly[units.Size](256), At: t.At}
	tomlfile.Read(t, "name", &f.Name, tomlfile.Name)
	tomlfile.Need(t, "from", &f.Sources, r.match.IDs)
	t.NeedOne("to", "topic")
	tomlfile.Read(t, "to", &f.Targets, tomlfile.Then(topologies.ParseAddressPattern, func(to topologies.AddressPattern) ([]defs.Address, error) {
		if to.Owner == "" && f.Sources == nil {
			return nil, tomlfile.ErrReported
		}
		return r.match.Targets(to, f.Sources)
	}))
	readPace(t, &f)
	readMessage(t, &f)
	tomlfile.Read(t, "confirm", &f.Confirm, tomlfile.Bool)
	tomlfile.Read(t, "retry", &f.Retry, tomlfile.Interval)
	r.readSending(t, &f)
	r.readContent(t, &f)
	return f
}

func readPace(t *tomlfile.Table, f *Flow) {
	t.NeedOne("count", "until")
	tomlfile.Read(t, "count", &f.Count, tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), MaxMessages, "messages"))
	tomlfile.Read(t, "start", &f.Start, tomlfile.Range(units.ParseDuration))
	tomlfile.Read(t, "until", &f.Until, after(f.Start.High, "start"))
	tomlfile.Read(t, "every", &f.Every, tomlfile.Duration)
	tomlfile.Read(t, "arrivals", &f.Poisson, poisson)
}

// after reads a time that must be later than that of another key.
func after(earliest time.Duration, key string) tomlfile.Parser[time.Duration] {
	return tomlfile.Demand(tomlfile.Duration, func(d time.Duration) bool { return d > earliest },
		fmt.Sprintf("is not later than %s (%s); both count from the beginning of the run", key, units.FormatDuration(earliest)))
}

func readMessage(t *tomlfile.Table, f *Flow) {
	tomlfile.Read(t, "size", &f.Size, tomlfile.Range(parseMessageSize))
	tomlfile.Read(t, "priority", &f.Priority, topologies.ParsePriority)
	tomlfile.Read(t, "expiry", &f.Expiry, tomlfile.Duration)
	if tomlfile.Read(t, "persistent", &f.Persistent, tomlfile.Bool) {
		f.NonPersistent = !f.Persistent
	}
}

func parseMessageSize(text string) (units.Size, error) {
	size, err := units.ParseSize(text)
	if size > defs.MaxMessageSize {
		err = fmt.Errorf("is above the limit of %d MiB", defs.MaxMessageSize/units.MiB)
	}
	return size, err
}

// measure holds a flow to the limits.
func (r *reader) measure(t *tomlfile.Table, f *Flow) {
	gap := max(f.Every, briskGap)
	puts, key := f.Count, "count"
	// With a count, the estimate is trusted only where the flow's own pace makes it sure.
	if paced := int64((f.Until-f.Start.Low)/gap) + 1; f.Until > 0 && (puts == 0 || paced < puts && gap == f.Every) {
		puts, key = paced, "until"
	}
	if f.Until == 0 && puts > int64(units.MaxDuration/gap) {
		t.Reject(key, errors.New("makes the flow last longer than the limit of 10 years, at one put every "+units.FormatDuration(gap)))
		return
	}
	sources := int64(len(f.Sources)) * int64(max(1, len(f.Clients)))
	if r.sources.Charge(t, "from", sources, 1) && r.messages.Charge(t, key, sources, puts) {
		r.puts[len(r.puts)-1] = sources * puts
		r.lastPut = max(r.lastPut, f.Start.High+time.Duration(puts)*gap)
	}
}
