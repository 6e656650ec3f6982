package engine

import (
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/engine/wire"
)

// place is where an entry lies, and how it is kept. Many entries share one.
type place struct {
	// queue is nil for a synchronous put, which lies on none.
	queue *queue
	// lane is nil on a local queue.
	lane    *lane
	encoded []byte
	// inMemory leaves messages out of the journal.
	inMemory bool
	// express does too, for a lane whose service is at most once.
	express bool
	// synced has all that is journalled for it synced before anything depends on it.
	synced bool
	// vault, if set, seals its messages in the journal.
	vault *security.Vault
	placeKey
}

// placeKey is what the journal says of a place.
type placeKey struct {
	// synchronous is set for a put that lies on no queue, and so has no queueKey.
	synchronous bool
	queueKey    route.QueueKey
	// address is the message's, on a lane or for a dead letter.
	address defs.Address
	// hops is how many channels a lane's messages have crossed.
	hops int64
	// reason is set for a dead letter, and so may code be.
	reason defs.Reason
	code   defs.Code
	// cluster is the key of the cluster channel that the messages wait for. pinned says that no other will do.
	pinned  bool
	cluster defs.Name
}

func (k *placeKey) append(b []byte) []byte {
	b = codec.AppendText(codec.AppendText(append(codec.AppendFlag(b, k.synchronous), byte(k.queueKey.Type)), k.queueKey.Name), k.queueKey.QMgr)
	b = append(codec.AppendNumber(wire.AppendAddress(b, k.address), k.hops), byte(k.reason))
	if k.code != 0 || k.cluster != "" {
		b = codec.AppendText(codec.AppendFlag(codec.AppendNumber(b, int64(k.code)), k.pinned), k.cluster)
	}
	return b
}

func readPlaceKey(r *codec.Reader) placeKey {
	synchronous := r.Flag()
	queue := route.QueueKey{Type: defs.QueueType(r.Choice(len(defs.QueueTypeWords))), Name: defs.Name(r.Bytes()), QMgr: defs.Name(r.Bytes())}
	key := placeKey{synchronous: synchronous, queueKey: queue, address: wire.ReadAddress(r), hops: r.Number(), reason: wire.ReadReason(r)}
	if r.More() {
		key.code, key.pinned, key.cluster = defs.Code(r.Number()), r.Flag(), defs.Name(r.Bytes())
	}
	return key
}

func (q *QueueManager) makePlace(queue *queue, key placeKey) place {
	p := place{queue: queue, placeKey: key, encoded: key.append(make([]byte, 0, 32))}
	p.setStorage(q)
	return p
}

func (p *place) setStorage(q *QueueManager) {
	storage := q.table.Defs.Storage
	if p.queue != nil {
		if p.inMemory = p.queue.def.Storage == defs.Memory; !p.inMemory {
			storage = p.queue.def.Storage
		}
	}
	// Marks and receipts outlive a memory queue's messages, wherever there is a journal at all.
	p.synced, p.vault = storage != defs.ReducedDisk, q.vaultFor(p)
}

// placeOf finds or makes the place with this key.
func (q *QueueManager) placeOf(key placeKey) *place {
	switch {
	case key.queueKey.Type == defs.Transmission && q.ibm != nil:
		return q.transmissionPlace(key)
	case key.synchronous || key.queueKey.Type != defs.Local:
		return &q.laneOf(laneKey{placeKey: key}).place
	case key.reason != defs.OK:
		p := q.makePlace(q.queueOf(key.queueKey), key)
		return &p
	}
	return q.queueOf(key.queueKey).place
}

// placeFor is where a candidate puts a message that has crossed so many channels.
func (q *QueueManager) placeFor(c *route.Candidate, hops int64) *place {
	switch c.Action {
	case route.Deliver:
		return q.placeOf(placeKey{queueKey: route.KeyOf(c.Queue)})
	case route.Store:
		return q.placeOf(placeKey{queueKey: route.KeyOf(c.Queue), address: c.Address, hops: hops})
	}
	return q.placeOf(placeKey{synchronous: true, address: c.Address})
}

// deadLetters is the place for messages to an address that cannot be taken for a reason.
func (q *QueueManager) deadLetters(address defs.Address, reason defs.Reason) *place {
	return q.placeOf(placeKey{queueKey: route.KeyOf(q.table.DeadLetterQueue()), address: address, reason: reason})
}

// resolve chooses among what the rules allow.
func (q *QueueManager) resolve(request route.Request) route.Candidate {
	request.Self = q.name()
	q.pool.candidates = q.table.Resolve(q.pool.candidates[:0], request)
	return q.pool.candidates[0]
}
