package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/units"
)

// This file says which messages the journal holds sealed.

// sealedMark begins a message that the journal holds sealed. No priority is so high.
const sealedMark = 0xFF

// sealingOverhead is the most that the mark and the seal add.
const sealingOverhead = 1 + security.VaultOverhead

// vaultFor is nil for a place whose messages the journal may hold as they are. Where no queue
// says what they need, they are sealed if there are any credentials.
func (q *QueueManager) vaultFor(p *place) *security.Vault {
	unknown := p.queue == nil || p.reason != defs.OK || p.queueKey.Name == defs.OutboundQ || p.queueKey.Name == defs.StreamQ
	if q.keeper == nil || q.ibm != nil || !unknown && !p.queue.def.Secured() {
		return nil
	}
	return q.keeper.journalVault()
}

// appendRetained seals a retained publication as if it were for any queue, since it may yet be.
func (q *QueueManager) appendRetained(b, data []byte) []byte {
	if vault := q.vaultFor(&place{}); vault != nil {
		return vault.Seal(append(b, sealedMark), data)
	}
	return append(b, data...)
}

// readRetained gives a copy of what appendRetained was given, unless other credentials sealed it.
func (q *QueueManager) readRetained(kept []byte) (data []byte, opened bool) {
	if len(kept) == 0 || kept[0] != sealedMark {
		return slices.Clone(kept), true
	} else if q.keeper == nil {
		return nil, false
	}
	data, err := q.keeper.journalVault().Open(kept[1:])
	return data, err == nil
}

func (q *QueueManager) retainedOverhead() units.Size {
	if q.keeper == nil {
		return 0
	}
	return sealingOverhead
}

// unseal stops the recovery for a message that does not open. Its record is sound, so the credentials
// are not those that it was sealed with, and to go on would be to lose it.
func (r *recovery) unseal(sealed []byte) []byte {
	if r.keeper != nil {
		if data, err := r.keeper.journalVault().Open(sealed); err == nil {
			return data
		}
	}
	r.locked = true
	return (&message.Message{}).Append(nil)
}

// sealAnew is for a queue that has just gained its protection. Reclaiming copies the messages that it
// holds forward, now sealed, and removes the segments that had them, or earlier ones, in the clear.
func (q *QueueManager) sealAnew() {
	if q.journal != nil && q.phase != recovering {
		q.journal.Outdate(q.journal.End())
	}
}

// noteClear notes that a record has a message for a place that is not sealed.
func (r *recovery) noteClear(p *place, at journal.Position) {
	if r.keeper != nil {
		r.lastClear[p] = at
	}
}

// resumeSealing is sealAnew for what a restart cut short, and for definitions that were changed meanwhile.
func (r *recovery) resumeSealing() {
	for p, at := range r.lastClear { // in any order, since only the latest counts
		if p.vault != nil {
			r.journal.Outdate(at + 1)
		}
	}
}
