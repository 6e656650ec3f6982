package engine

import (
	"bytes"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/engine/wire"
)

// registrar answers one petition, at the certificate server.
type registrar struct {
	q       *QueueManager
	circuit channel.Circuit
	peer    *security.Peer
	answer  []byte
}

// registration is what the server journals of a queue manager.
type registration struct {
	WrongPINs int64
	// Key is the one that its PIN was spent on, and Term that of its last certificates.
	Key  []byte
	Term security.Term
}

func (q *QueueManager) serveEnrolment(circuit channel.Circuit, v visitor) {
	if v.peer == nil || q.table.Defs.Server == nil || q.keeper.open().Authority == nil {
		circuit.Close(wire.Close{Reason: defs.NotAuthorized})
		return
	}
	circuit.Attach(&registrar{q: q, circuit: circuit, peer: v.peer})
	channel.Send(circuit, wire.Opened{Receiver: q.name()})
}

// Receive is for the channel. The answer waits until a spent PIN, or a wrong try, is safe on the disk.
func (r *registrar) Receive(frame wire.Frame) error {
	var p petition
	if frame.Kind != wire.RequestKind || r.answer != nil || json.Unmarshal(frame.Body, &p) != nil || len(p.Requests) == 0 || len(p.Requests) > security.MaxCertificates {
		return codec.ErrMalformed
	}
	if r.q.phase < closing {
		var answer grant
		var err error
		if answer.Certificates, err = r.decide(&p); err != nil {
			answer.Problem = err.Error()
		}
		r.answer = admin.Encode(answer)
		r.q.answer(r, Done, defs.OK)
	}
	return nil
}

func (r *registrar) decide(p *petition) (certificates [][]byte, err error) {
	q, name := r.q, r.peer.Name
	pin, entitled := r.pinOf(name)
	if !entitled || q.keeper.registry.Revoked(name) {
		return nil, errors.New("the certificate server has no PIN for it, or has revoked it")
	}
	var subjects []security.Subject
	var keys [][]byte
	for _, request := range p.Requests {
		subject, key, err := security.ReadRequest(request)
		if err != nil || subject.Owner() != name || len(keys) == 0 && subject != security.Subject(name) {
			return nil, errors.New("its request is not its own")
		}
		subjects, keys = append(subjects, subject), append(keys, key)
	}
	var record registration
	n := q.noteOf(registrationNote, string(name))
	_ = json.Unmarshal(n.value, &record) // or there is none yet
	err = r.entitle(&record, keys[0], subtle.ConstantTimeCompare([]byte(pin), []byte(p.PIN)) == 1)
	q.setNote(n, admin.Encode(record))
	q.dependOnNotes()
	for i := 0; err == nil && i < len(keys); i++ {
		certificates = append(certificates, q.keeper.registry.Authority.Issue(subjects[i], keys[i], record.Term))
	}
	return certificates, err
}

func (r *registrar) pinOf(name defs.Name) (pin string, entitled bool) {
	pins := r.q.table.Defs.Server.PINs
	if pins == nil {
		pin = r.q.keeper.registry.PINOf(name)
		return pin, pin != ""
	}
	place := slices.IndexFunc(pins, func(p defs.PIN) bool { return p.QMgr.Match(string(name)) })
	if place < 0 || r.q.host.Answering(name) != name {
		return "", false
	}
	return pins[place].Code, true
}

// entitle gives a new term for a valid certificate, or for an unspent PIN. A spent one only fetches
// the last term again, for the same key, in case the answer was lost.
func (r *registrar) entitle(record *registration, key []byte, rightPIN bool) error {
	server, now := r.q.table.Defs.Server, r.q.host.Wall()
	switch renews := r.peer.Proves(defs.ByCertificate, "", now); {
	case renews:
	case record.WrongPINs >= server.Tries:
		return errors.New("its tries at the PIN are used up")
	case !rightPIN:
		record.WrongPINs++
		return errors.New("its PIN is wrong")
	case record.Key == nil:
	case bytes.Equal(record.Key, key) && now < record.Term.To:
		return nil
	default:
		return errors.New("its PIN is spent, and it has no valid certificate to renew with")
	}
	record.Key, record.Term = key, security.Term{From: now.Add(-security.Backdating), To: now.Add(max(server.Validity, time.Second))}
	return nil
}

// Answer says that the journal holds the registration.
func (r *registrar) Answer(*Answer) {
	if r.circuit.Channel != nil {
		channel.Send(r.circuit, wire.Raw{Of: wire.RequestKind, Bytes: r.answer})
	}
}

// Closed is for the channel.
func (r *registrar) Closed(wire.Close) { r.circuit = channel.Circuit{} }

// Busy is for the channel.
func (*registrar) Busy() bool { return true }
