package host

import (
	"time"

	"github.com/mqesim/mqesim/engine/channel"
)

// timer is one of the engine's. Most settings put it off, which the system's timer learns only when it rings.
type timer struct {
	server      *server
	fire        func()
	system      *time.Timer
	at, ringsAt time.Duration
	set, armed  bool
}

func (s *server) NewTimer(fire func()) channel.Timer { return &timer{server: s, fire: fire} }

func (t *timer) Set(at time.Duration) {
	if t.at, t.set = at, true; t.armed && t.ringsAt <= at {
		return
	}
	t.armed, t.ringsAt = true, at
	if wait := at - time.Since(t.server.began); t.system == nil {
		t.system = time.AfterFunc(wait, func() { t.server.call(t.ring) })
	} else {
		t.system.Reset(wait)
	}
}

func (t *timer) ring() {
	switch t.armed = false; {
	case !t.set:
	case t.at > t.server.now:
		t.Set(t.at)
	default:
		t.set = false
		t.fire()
	}
}

func (t *timer) Cancel() { t.set = false }

func (t *timer) Release() {
	if t.set, t.armed = false, false; t.system != nil {
		t.system.Stop()
	}
}
