package engine

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/engine/wire"
)

// petition asks the certificate server for certificates, and grant answers it. Both are JSON.
type petition struct {
	PIN string
	// Requests are for the queue manager, and then for its queues.
	Requests [][]byte
}

type grant struct {
	Certificates [][]byte
	Problem      string
}

// applicant gets a queue manager its certificates, and renews them. It asks synchronously, toward
// the server, on a secure circuit, and gives its PIN only once the server has proved itself.
type applicant struct {
	*keeper
	attempt
	circuit channel.Circuit
	asked   bool
	timer   channel.Timer
	backoff backoff
	problem string
	// refused says that the server has said no, which asking again in this life would not change.
	refused bool
}

var enrolment = defs.Guard{Cryptor: defs.Strongest}

func (k *keeper) startApplicant() {
	if k != nil && k.Registers && k.open().Server != "" && k.registry.Authority == nil {
		k.applicant = &applicant{keeper: k}
		k.applicant.timer = k.q.newTimer(k.applicant.look)
		k.applicant.look()
	}
}

// dueIn is how long it is until it must ask, or 0 or less if it must now.
func (a *applicant) dueIn() time.Duration {
	held, before := a.held(), a.q.table.Defs.RenewBefore
	switch {
	case a.registry.Certificates != nil || len(held) == len(a.subjects(a.q.table)) && before < 0:
		return time.Hour
	case len(held) < len(a.subjects(a.q.table)):
		return 0
	}
	life := time.Duration(held[0].To-held[0].From) - security.Backdating
	if before == 0 || before > life/2 {
		before = min(max(before, life/3), life/2) // or it would renew without end
	}
	return time.Duration(held[0].To-a.q.host.Wall()) - before
}

// look reads the wall clock at least once an hour, in case that jumps.
func (a *applicant) look() {
	switch wait := a.dueIn(); {
	case a.refused || a.circuit.Channel != nil:
	case wait > 0:
		a.timer.Set(a.q.host.Now() + min(wait, time.Hour))
	default:
		exit := a.q.table.Toward(a.registry.Server)
		if exit.Connection == nil {
			a.problem = "it has no connection for " + string(a.registry.Server)
			return // until its definitions change
		}
		a.attempt = a.q.attemptAt(exit, defs.Address{QMgr: a.registry.Server})
		a.dial()
	}
}

func (a *applicant) dial() {
	c := a.q.outletFor(a.exit.Connection, enrolment).reach()
	if c == nil {
		a.Closed(wire.Close{Reason: defs.Unreachable})
		return
	}
	a.circuit, a.asked = beginCovered(c, a, enrolment, wire.LaneID{}), false
	channel.Send(a.circuit, wire.Open{
		Purpose: wire.ForEnrolment, Address: defs.Address{QMgr: a.registry.Server}, Toward: a.exit.Toward,
		Detours: a.detours(), Protection: wire.Protection{Guard: enrolment},
	})
}

// Receive is for the channel.
func (a *applicant) Receive(frame wire.Frame) error {
	var answer grant
	switch peer, _ := a.circuit.Peer(); {
	case a.q.phase >= closing:
	case !peer.Proves(defs.ByCertificate, "", a.q.host.Wall()) || peer.Name != a.registry.Server:
		a.fail("whoever answered could not prove that it is " + string(a.registry.Server))
	case frame.Kind == wire.OpenedKind && !a.asked:
		a.asked = true
		channel.Send(a.circuit, wire.Raw{Of: wire.RequestKind, Bytes: admin.Encode(a.petition())})
	case frame.Kind != wire.RequestKind || json.Unmarshal(frame.Body, &answer) != nil:
		return codec.ErrMalformed
	case answer.Problem != "":
		a.refused = true
		a.fail(answer.Problem)
	default:
		a.install(answer.Certificates)
	}
	return nil
}

func (a *applicant) petition() petition {
	p := petition{PIN: cmp.Or(a.q.table.Defs.PIN, a.registry.PINOf(a.q.name()))}
	for _, subject := range a.subjects(a.q.table) {
		p.Requests = append(p.Requests, a.registry.Request(subject))
	}
	return p
}

// install is safe to lose, as the server gives the same again to the same key.
func (a *applicant) install(certificates [][]byte) {
	for _, der := range certificates {
		if c, err := security.Verify(der, a.registry.Root()); err == nil && slices.Contains(a.subjects(a.q.table), c.Subject) {
			a.q.setNote(a.q.noteOf(certificateNote, string(c.Subject)), der)
		}
	}
	a.q.dependOnNotes()
	a.changed()
	if a.fail(""); a.dueIn() > 0 {
		a.backoff = 0
	}
}

func (a *applicant) fail(problem string) {
	a.circuit.Close(wire.Close{})
	a.problem = problem
	a.timer.Set(a.q.host.Now() + a.backoff.next(a.q, a.exit.Connection.Reconnect))
}

// Closed is for the channel.
func (a *applicant) Closed(how wire.Close) {
	if a.circuit = (channel.Circuit{}); how.Reason == defs.Unreachable && a.tryAnother() {
		a.dial()
	} else {
		a.fail("it cannot reach " + string(a.registry.Server))
	}
}

// Busy is for the channel.
func (*applicant) Busy() bool { return true }
