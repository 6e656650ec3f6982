package datagram

import (
	"math"
	"time"
)

const (
	// ackDelay is how long an acknowledgement waits for a note or a piece to travel with.
	ackDelay = 5 * time.Millisecond
	// ackEvery is how many pieces are acknowledged without that wait.
	ackEvery = 8
)

// receiver puts pieces in order, and says which have come.
type receiver struct {
	// held is the pieces beyond a gap, or nil if there are none.
	held *table
	// missing is the first piece not yet come, and beyond is the one after the highest that has.
	missing, beyond pieceNumber
	// ackDue is when to acknowledge, if any arrival is unanswered.
	ackDue     time.Duration
	arrived    time.Duration // the latest arrival, whose stamp is echo
	echo       stamp
	unanswered uint8
	// urgent is how many more arrivals are answered at once, for the sender to see a new gap as a loss.
	urgent uint8
	// recent is the starts of the groups that pieces last came to, latest first. An acknowledgement
	// tells of them whole, and so makes up for earlier ones that were lost.
	recent [maxGroups]pieceNumber
}

// receive takes a packet's piece, and hands the owner all that is now in order.
func (r *receiver) receive(now time.Duration, section []byte, owner Owner, pool *Pool) {
	number, data := pieceNumber(byteOrder.Uint32(section)), section[pieceHeaderSize:]
	r.echo, r.arrived = stamp(byteOrder.Uint32(section[4:])), now
	r.planAck(now, number, len(data) == 0)
	switch {
	case len(data) == 0:
	case number != r.missing:
		r.hold(number, data, pool)
	case r.held == nil:
		r.missing++
		r.beyond = r.missing
		owner.StreamBytes(data)
	default:
		owner.StreamBytes(data)
		r.release(owner, pool)
	}
}

func (r *receiver) planAck(now time.Duration, number pieceNumber, question bool) {
	r.unanswered = min(r.unanswered+1, ackEvery)
	if int32(number-r.beyond) > 0 {
		r.urgent = overtakers
	}
	switch {
	case r.urgent > 0:
		r.urgent, r.ackDue = r.urgent-1, now
	case number != r.beyond || question || r.unanswered == ackEvery:
		r.ackDue = now
	case r.unanswered == 1:
		r.ackDue = now + ackDelay
	}
}

func (r *receiver) hold(number pieceNumber, data []byte, pool *Pool) {
	if number-r.missing >= maxSpanPieces {
		return // a repeat of an old piece, or more than a sound peer sends
	}
	if r.held == nil {
		r.held = pool.newTable()
		for i := range r.recent {
			r.recent[i] = r.missing.groupStart() - groupPieces
		}
	}
	r.held.cover(r.missing, number)
	if !r.held.has(number) {
		if r.held.bytes+int64(len(data)) > maxSpanBytes {
			return
		}
		p := pool.newPiece()
		p.number, p.data = number, append(p.data, data...)
		r.held.put(p)
	}
	if number-r.missing >= r.beyond-r.missing {
		r.beyond = number + 1
	}
	r.touch(number.groupStart())
}

// touch moves a group to the front of the recent ones.
func (r *receiver) touch(start pieceNumber) {
	carried := start
	for i := range r.recent {
		if r.recent[i], carried = carried, r.recent[i]; carried == start {
			return
		}
	}
}

// release hands over the pieces that waited for the missing one, which has come.
func (r *receiver) release(owner Owner, pool *Pool) {
	for r.missing++; r.held.has(r.missing); r.missing++ {
		p := r.held.take(r.missing)
		owner.StreamBytes(p.data)
		pool.freePiece(p)
	}
	if r.held.empty() {
		pool.freeTable(r.held)
		r.held = nil
	}
}

// appendAck adds an acknowledgement to a packet, if there is room for all of it.
func (r *receiver) appendAck(packet []byte, room int, now time.Duration) []byte {
	if room < ackSize || r.held != nil && room < ackSize+maxGroups*groupSize {
		return packet
	}
	r.unanswered = 0
	packet[0] |= byte(ackFlag)
	packet, ack := grow(packet, ackSize)
	byteOrder.PutUint16(ack[8:], uint16(min((now-r.arrived)>>tickBits, math.MaxUint16)))
	byteOrder.PutUint64(ack, uint64(r.missing)|uint64(r.echo)<<32)
	if r.held == nil {
		return packet
	}
	for _, start := range r.recent {
		if distance := start - r.missing.groupStart(); distance <= maxSpanPieces {
			packet[0] += 1 << groupsShift
			packet = byteOrder.AppendUint16(packet, uint16(distance/groupPieces))
			packet = byteOrder.AppendUint64(packet, r.held.group(start).present)
		}
	}
	return packet
}

func (r *receiver) close(pool *Pool) {
	if r.held == nil {
		return
	}
	for n := r.missing; !r.held.empty(); n++ {
		if p := r.held.take(n); p != nil {
			pool.freePiece(p)
		}
	}
	pool.freeTable(r.held)
}
