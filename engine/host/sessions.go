package host

import (
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
)

// session is the high bits of a client's confirm ids. The low ones are its thread.
type session engine.ConfirmID

const threadBits = 1<<16 - 1

// sessionFor mixes in the proven name, so that no client can settle another's messages.
func sessionFor(name defs.Name, chosen uint64) session {
	hash := sha256.Sum256(codec.AppendFixed(codec.AppendText(nil, name), chosen))
	return sessionOf(engine.ConfirmID(binary.LittleEndian.Uint64(hash[:])))
}

func sessionOf(id engine.ConfirmID) session { return session(id &^ threadBits) }

func (s session) confirmID(thread calls.Thread) engine.ConfirmID {
	if thread == 0 {
		return 0
	}
	return engine.ConfirmID(s) | engine.ConfirmID(thread)
}

func (s session) owns(id engine.ConfirmID) bool { return sessionOf(id) == s }

// sessions lets go of what clients hold, once they have been away too long.
type sessions struct {
	*server
	attached map[session]*attendant
	// away says since when, at the latest, each session that holds something has been.
	away  map[session]time.Duration
	timer channel.Timer
}

func (s *sessions) begin() {
	s.attached, s.timer = map[session]*attendant{}, s.NewTimer(s.sweep)
	s.sweep()
}

func (s *sessions) sweep() {
	away := map[session]time.Duration{}
	s.letGo(func(id engine.ConfirmID) bool { return s.attached[sessionOf(id)] == nil }, func(h engine.Hold) bool {
		since, known := s.away[sessionOf(h.Confirm)]
		if !known {
			since = s.now
		}
		away[sessionOf(h.Confirm)] = since
		return s.now-since >= calls.ReceiptLife || h.Got && s.now-since >= s.Limits.LockLife
	})
	s.away = away
	s.timer.Set(s.now + s.Limits.LockLife/10)
}

func (s *sessions) letGo(whose func(engine.ConfirmID) bool, which func(engine.Hold) bool) {
	s.qm.Together(func() {
		for _, h := range s.qm.Holds(whose) {
			if which(h) {
				s.qm.LetGo(h)
			}
		}
	})
}

// attach ends the session's earlier connection, so that nothing which waits in it can come late.
func (s *sessions) attach(a *attendant, greeting *calls.Greeting) {
	a.session = sessionFor(a.name, greeting.Session)
	if earlier := s.attached[a.session]; earlier != nil {
		earlier.end()
	}
	s.attached[a.session] = a
	delete(s.away, a.session)
	kept := map[engine.Hold]bool{}
	for _, id := range greeting.Puts {
		kept[engine.Hold{Message: id}] = true
	}
	for _, id := range greeting.Gets {
		kept[engine.Hold{Message: id, Got: true}] = true
	}
	s.letGo(a.session.owns, func(h engine.Hold) bool {
		return !greeting.KeepAll && !kept[engine.Hold{Message: h.Message, Got: h.Got}]
	})
}
