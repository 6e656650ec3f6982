package apps

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/units"
)

// These tell a program that never stops.
const (
	// maxCalls bounds the calls of one program in one run.
	maxCalls = 20_000_000
	// maxSpins bounds the requests of one process with neither a sleep nor progress among them.
	maxSpins = 250_000
)

// process is one life of a tenant. It has a goroutine, which runs only while the simulator's waits.
type process struct {
	*tenant
	// turn is passed to the goroutine and back. It is nil until that is started.
	turn chan struct{}
	// due says that it would go on, if its queue manager were up.
	due             bool
	running, killed bool
	reply           reply
	outputs         outputs
	remotes         collections.Table[defs.Address, *engine.RemoteQueue]
	listeners       collections.Table[*engine.Queue, *listener]
	// spins counts its requests since its last sleep, and since the progress at spunSince.
	spins     int
	spunSince time.Duration
}

func (t *tenant) wakeIn(d time.Duration) {
	t.setBusy(true)
	t.timer.Set(t.now() + d)
}

// resume returns when the program waits again, or has ended.
func (p *process) resume() {
	if p.running = true; p.turn == nil {
		p.turn = make(chan struct{})
		go p.live()
	} else {
		p.turn <- struct{}{}
	}
	<-p.turn
	p.running = false
}

func (p *process) live() {
	defer func() {
		if value := recover(); value != nil {
			p.blame("panicked: %v\n%s", value, debug.Stack())
		} else if !p.returned && !p.killed {
			p.blame("ended its goroutine without returning")
		}
		p.killed = true
		close(p.turn)
	}()
	p.err = p.def.Main(p)
	p.returned = true
	p.setBusy(false)
}

func (p *process) kill() {
	if p.turn != nil && !p.killed {
		p.killed = true
		p.resume()
	}
}

// wait gives the turn back until the timer fires. A process that is killed meanwhile never goes on.
func (p *process) wait() {
	p.turn <- struct{}{}
	if <-p.turn; p.killed {
		runtime.Goexit()
	}
}

// enter begins each call, and reports whether it may go on. Deferred calls of a killed process do nothing.
func (p *process) enter() bool {
	switch p.calls++; {
	case !p.running:
		p.blame("was used outside its function, or from another goroutine")
	case p.killed:
		runtime.Goexit()
	case p.calls > maxCalls:
		p.abort("made more calls than the limit of %s; it must return, or wait in Get", units.FormatCount(maxCalls))
	}
	return p.running
}

// blame ends the run with no result.
func (p *process) blame(format string, arguments ...any) {
	p.Err = cmp.Or(p.Err, fmt.Errorf("%s: application %q on %s %s", p.def.At, p.def.Name, p.node.Name, fmt.Sprintf(format, arguments...)))
}

// abort is blame for a mistake that the program must not be able to ignore.
func (p *process) abort(format string, arguments ...any) {
	p.blame(format, arguments...)
	runtime.Goexit()
}

func (p *process) QMgr() string { return string(p.node.Name) }

func (p *process) Now() time.Duration { return p.now() }

func (p *process) Sleep(d time.Duration) {
	if p.enter() {
		p.spins = 0
		p.wakeIn(min(max(d, callTime), units.MaxDuration))
		p.wait()
	}
}

func (p *process) Remember(name, value string) {
	if p.enter() {
		p.memory[name] = value
	}
}

func (p *process) Recall(name string) string {
	if !p.enter() {
		return ""
	}
	return p.memory[name]
}
