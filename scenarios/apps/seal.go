package apps

import (
	"bytes"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// A sealed body is the ledger's stamp and then an envelope, which holds the message's number and
// its text. A signed envelope has the recipient's name before it.

// sealer is what the applications of a sealed flow share.
type sealer struct {
	def     *spec.Flow
	key     security.Secret
	entropy security.Entropy
	scratch []byte
}

func (f *Flow) useSeal() {
	f.sealer = &sealer{def: f.def, key: f.World.Secret("flow", f.def.Name), entropy: new(random.New(f.World.Seed, "nonces", f.def.Name)).Uint64}
	if f.sealers == nil {
		f.sealers = map[*ledger.Flow]*sealer{}
	}
	f.sealers[&f.Book] = f.sealer
}

func (s *source) seal(serial ledger.Serial, text []byte, target int) []byte {
	f, k := s.flow, s.flow.sealer
	content := append(ledger.AppendID(nil, serial), text...)
	if k.def.Seal == spec.SharedKey {
		k.scratch = k.key.Seal(k.scratch[:0], content, k.entropy)
		return k.scratch
	}
	recipient, err := &f.World.Nodes[s.recipient(target)], error(nil)
	k.scratch, err = s.node.Registry().SealFor(codec.AppendText(k.scratch[:0], recipient.Name), content, recipient.Registry().AsMember(), k.entropy)
	if err != nil {
		f.Err = err
	}
	return k.scratch
}

// recipient owns the queue that a target leads to. With none, only the sender can read the message.
func (s *source) recipient(target int) topologies.ID {
	if queue, found := s.flow.Find(s.node.ID, s.flow.def.Targets[target]); found {
		return queue.Owner
	}
	return s.node.ID
}

// unseal gives the text of a body, and whether its envelope, if it has one, is as its flow made it.
func (r *Run) unseal(s ledger.Sighting, body []byte) (text []byte, sound bool) {
	k, text := r.sealers[r.Ledger.FlowOf(s)], body[ledger.MinBody:]
	if k == nil {
		return text, true
	}
	var err error
	if k.def.Seal == spec.SharedKey {
		text, err = k.key.Open(text)
	} else {
		reader := codec.NewReader(text)
		recipient, _ := r.World.Topology.Find(defs.Name(reader.Bytes()))
		text, _, err = r.World.Nodes[recipient].Registry().OpenEnvelope(reader.Rest())
	}
	text, bound := bytes.CutPrefix(text, ledger.AppendID(nil, s.Serial()))
	return text, err == nil && bound
}
