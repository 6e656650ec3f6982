// Package host runs the engine on real sockets, files and clocks.
//
// One lock stands for the engine's "one call at a time". Each socket, timer and sync takes it to
// bring its news, and nothing waits for the network or for a sync while it holds it.
//
// A queue manager has one port. door.go tells apart what comes to it: channels over tcp (stream.go),
// http (http.go) and udp (udp.go), and clients (attend.go). Package client is their other end.
package host

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/host/events"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
)

// Config says which queue manager to run, and where.
type Config struct {
	Name        defs.Name
	Table       *route.Table
	Credentials *credentials.Credentials
	// Data, Archive and Adopt are as in a folder.Config.
	Data, Archive string
	Adopt         bool
	// Listen has an address for each adapter. Clients may come to any of them.
	Listen map[defs.Adapter]string
	// Find gives the queue manager that answers to a name or an alias, and its address if it may be dialled.
	Find func(host defs.Name, adapter defs.Adapter) (answering defs.Name, address string)
	// IsIBM, if set, knows the IBM MQ queue managers, to which a gateway gives no queue's guard.
	IsIBM func(defs.Name) bool
	// OpenAdmin takes admin messages from any queue manager, as a simulation does.
	OpenAdmin bool
	// Metrics, if not empty, is where health and metrics are served.
	Metrics string
	Log     *slog.Logger
	// Ready is told the address for clients, once they may come.
	Ready  func(address string)
	Tuning engine.Tuning
	Limits Limits
	// Events, if set, is told all that the engine's observer is, before the world can know it.
	Events *events.Recorder
}

// Limits bound what strangers can cost. A zero is the default.
type Limits struct {
	// Connections bounds all, and Strangers those that have yet to prove a name, of which the oldest gives way.
	Connections, Strangers int
	// Handshake is how long a stranger has for that.
	Handshake time.Duration
	// LockLife is as in package calls.
	LockLife time.Duration
}

func (l Limits) orDefaults() Limits {
	return Limits{cmp.Or(l.Connections, 10_000), cmp.Or(l.Strangers, 1024), cmp.Or(l.Handshake, calls.HandshakeTime), cmp.Or(l.LockLife, calls.LockLife)}
}

// server is the engine's host.
type server struct {
	Config
	began  time.Time
	folder *folder.Folder
	// ready and stopped are closed when the engine says so.
	ready, stopped chan struct{}
	// writers counts the connections that may have something left to send.
	writers sync.WaitGroup

	mutex sync.Mutex // guards the rest
	qm    *engine.QueueManager
	pool  engine.Pool
	// now and wall stand still during a call.
	now      time.Duration
	wall     message.WallTime
	over     bool
	stopping bool
	// administering says that the command at hand is an administrator's.
	administering bool
	failure       error
	door          door
	watch         watch
	twins         twins
	sessions      sessions
	sockets       map[*socket]bool
}

// Serve runs a queue manager until the context ends, and then stops it in good order.
func Serve(ctx context.Context, config Config) error {
	config.Limits = config.Limits.orDefaults()
	s := &server{Config: config, began: time.Now(), ready: make(chan struct{}), stopped: make(chan struct{}), sockets: map[*socket]bool{}}
	s.door.server, s.watch.server, s.twins.server, s.sessions.server = s, s, s, s
	defer s.close()
	if err := s.open(); err != nil {
		return err
	}
	select {
	case <-s.ready:
		s.call(s.begin)
		s.Config.Ready(s.door.address)
	case <-s.stopped:
	case <-ctx.Done():
	}
	select {
	case <-ctx.Done():
		s.stop()
	case <-s.stopped:
	}
	return s.failure
}

func (s *server) open() (err error) {
	s.folder, err = folder.Open(folder.Config{
		Path: s.Data, QMgr: s.Name, Archive: s.Archive, Adopt: s.Adopt, BeforeWrite: s.Events.Flush, Synced: s.synced,
	})
	if err != nil {
		return err
	}
	for _, mended := range s.folder.Mended {
		s.Log.Warn("rebuilt a segment from the archive", "file", mended.File, "records", mended.Records)
	}
	if err = s.door.open(); err == nil {
		s.call(func() { err = s.recover() })
	}
	return err
}

func (s *server) recover() (err error) {
	// Nearly all that recovery allocates stays, so to collect meanwhile would be in vain.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	s.Tuning.SegmentSize = cmp.Or(s.Tuning.SegmentSize, s.folder.SegmentSize())
	s.Events.Note(events.Event{Kind: events.Recovering})
	s.qm, err = engine.New(engine.Config{
		Name: s.Name, Table: s.Table, Host: s, Folder: s.folder, Observer: &s.watch, Pool: &s.pool, Tuning: s.Tuning,
		Rules: &engine.Rules{QMgr: &s.twins}, Security: Security(s.Credentials, s.IsIBM),
	})
	if s.Events.Note(events.Event{Kind: events.Recovered}); err == nil {
		s.qm.Start()
	}
	return err
}

func (s *server) begin() {
	s.watch.recovered()
	s.sessions.begin()
	s.door.admit()
	s.Log.Info("serving", "qmgr", s.Name, "address", s.door.address, "data", s.Data, "took", s.now.Round(time.Millisecond))
	s.giveBackMemory()
}

var errStuck = errors.New("the journal could not be written in time to stop in good order; nothing that was acknowledged is lost")

// stopTime bounds an orderly stop, which a full disk could hold up for ever.
const stopTime = 15 * time.Second

func (s *server) stop() {
	s.Log.Info("stopping")
	s.call(func() {
		s.stopping = true
		s.qm.Stop()
	})
	select {
	case <-s.stopped:
	case <-time.After(stopTime):
		s.call(func() { s.Stopped(errStuck) })
	}
}

func (s *server) close() {
	s.mutex.Lock()
	s.over = true
	s.door.close()
	for socket := range s.sockets {
		socket.Close()
	}
	s.mutex.Unlock()
	if s.writers.Wait(); s.folder != nil {
		s.folder.Close()
	}
}

// call makes one call into the engine, and reports whether there still was one.
func (s *server) call(news func()) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.over {
		return false
	}
	now := time.Now()
	s.now, s.wall = now.Sub(s.began), message.WallTime(now.UnixNano())
	s.Events.At(s.wall)
	news()
	s.Events.Flush()
	return true
}

func (s *server) synced(err error) {
	s.call(func() {
		s.watch.syncs++
		s.qm.Synced(err)
	})
}

func (s *server) Now() time.Duration     { return s.now }
func (s *server) Wall() message.WallTime { return s.wall }
func (s *server) Random() uint64         { return folder.Random() }
func (s *server) Ready()                 { close(s.ready) }

func (s *server) Stopped(err error) {
	if !s.over {
		s.over, s.failure = true, err
		close(s.stopped)
	}
}

func (s *server) Answering(host defs.Name) defs.Name {
	name, _ := s.Find(host, defs.TCP)
	return name
}
