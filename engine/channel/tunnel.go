package channel

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/security"
)

// Keeper has a queue manager's credentials.
type Keeper interface {
	// Prove gives the proof of its name, for one conversation, and Meet reads the other end's.
	Prove(keys *security.Keys) []byte
	Meet(proof []byte, keys *security.Keys) (*security.Peer, error)
	// Accepts decides whether a channel that has been greeted is secure enough to be had at all.
	Accepts(c *Channel) bool
}

// tunnel stands between a secure channel and its socket, and seals all that passes after a Noise
// handshake. Each opening is one that no plain channel could begin with.
//
//	stream    dialler:  0 0  offer   records     record:  length 2  sealed bytes
//	          listener:      answer  records
//	datagram  offer:    3   offer                sealed:  11  id 4  nonce  sealed packet
//	          answer:   7   answer               reset:   15  id 4
//
// A datagram that does not open is as good as lost. A record that does not ends the channel.
type tunnel struct {
	Socket
	c         *Channel
	keys      *security.Keys
	peer      *security.Peer
	handshake security.Handshake
	// offer and answer are kept to be sent again, until something has been opened. id begins the offer.
	offer, answer []byte
	id            [idSize]byte
	unread        []byte
	retry         Timer
	retryIn       time.Duration
}

const (
	offerPacket, answerPacket, sealedPacket, resetPacket = 3, 7, 11, 15

	idSize = 4
	// packetOverhead allows for a nonce of five bytes, which lasts for 2^35 packets.
	packetOverhead = 1 + idSize + 5 + security.TagSize
	// maxRecord is about a segment, so that a slow link is heard from often.
	maxRecord  = 1400
	firstRetry = time.Second
)

var streamOpening, prologue = []byte{0, 0}, []byte("mqesim channel 1")

func (c *Channel) secure() {
	c.tunnel = &tunnel{Socket: c.socket, c: c}
	if c.socket = c.tunnel; c.packets != nil {
		c.packets.SetPacketSize(c.packetSize())
	}
}

// Secured reports whether all that the channel carries is sealed.
func (c *Channel) Secured() bool { return c.tunnel != nil }

func (c *Channel) packetSize() int {
	if c.tunnel != nil {
		return int(c.Hello.PacketSize) - packetOverhead
	}
	return int(c.Hello.PacketSize)
}

// opensTunnel reports whether the first bytes from a dialler are a tunnel's.
func (c *Channel) opensTunnel(data []byte) bool {
	if c.packets != nil {
		return len(data) > 0 && data[0]&offerPacket == offerPacket
	}
	return len(data) > 0 && data[0] == streamOpening[0] && (len(data) == 1 || data[1] == streamOpening[1])
}

func (t *tunnel) dial() {
	host := t.c.set.Host
	t.handshake, t.offer = security.Offer(prologue, host.Random)
	if t.id = [idSize]byte(t.offer); t.c.packets == nil {
		t.Socket.Send(t.showSealing(nil, slices.Concat(streamOpening, t.offer)))
		return
	}
	t.retry, t.retryIn = host.NewTimer(t.sendOffer), firstRetry
	t.sendOffer()
}

func (t *tunnel) sendOffer() {
	t.Socket.Send(append([]byte{offerPacket}, t.offer...))
	t.retry.Set(t.c.set.Host.Now() + t.retryIn)
	t.retryIn += t.retryIn / 2
}

func (t *tunnel) end() {
	if t.retry != nil {
		t.retry.Release()
		t.retry = nil
	}
}

// Send is for the channel.
func (t *tunnel) Send(data []byte) {
	if t.keys == nil {
		return
	}
	buffers := t.c.set.Buffers
	b := buffers.sealed[:0]
	if t.c.packets != nil {
		b = codec.AppendNumber(append(append(b, sealedPacket), t.id[:]...), t.keys.Next())
		b = t.showSealing(data, t.keys.Seal(b, nil, data))
	} else {
		for text := range slices.Chunk(data, maxRecord) {
			start := len(b)
			b = t.keys.Seal(binary.LittleEndian.AppendUint16(b, uint16(len(text))), nil, text)
			t.showSealing(text, b[start:])
		}
	}
	if t.Socket.Send(b); cap(b) < 1<<20 {
		buffers.sealed = b
	}
}

// open is for text that the channel is about to read, and so takes the buffer that it is in.
func (t *tunnel) open(nonce security.Nonce, sealed []byte) (opened bool) {
	buffers := t.c.set.Buffers
	text, err := t.keys.Open(buffers.opened[:0], nonce, nil, sealed)
	if err != nil {
		return false
	}
	buffers.opened, t.offer, t.answer = nil, nil, nil
	t.c.receive(text)
	buffers.opened = text
	return true
}

// takeAnswer completes the dialler's handshake, and has the greeting begin.
func (t *tunnel) takeAnswer(answer []byte) (err error) {
	if t.keys, err = t.handshake.Finish(answer); err == nil {
		t.handshake = security.Handshake{}
		t.end()
		t.c.sayHello()
	}
	return err
}

func (t *tunnel) takeOffer(offer []byte) (err error) {
	t.offer, t.id = bytes.Clone(offer), [idSize]byte(offer)
	t.keys, t.answer, err = security.Answer(offer, prologue, t.c.set.Host.Random)
	return err
}

func (t *tunnel) receivePacket(packet []byte) {
	r := codec.NewReader(packet)
	switch kind, dialled := r.Byte(), t.c.Dialled(); {
	case kind == sealedPacket && t.keys != nil:
		if id, nonce := r.Take(idSize), r.Number(); bytes.Equal(id, t.id[:]) {
			t.open(security.Nonce(nonce), r.Rest())
		}
	case kind == sealedPacket && !dialled && r.Len() >= idSize: // it is for an earlier life of this queue manager
		t.Socket.Send(append([]byte{resetPacket}, r.Take(idSize)...))
		t.c.End()
	case kind == resetPacket && dialled && bytes.Equal(r.Rest(), t.id[:]):
		t.c.End()
	case kind == answerPacket && dialled && t.keys == nil && t.offer != nil:
		_ = t.takeAnswer(r.Rest()) // one that was altered is as good as lost
	case kind == offerPacket && !dialled && r.Len() == security.OfferSize && (t.keys == nil || t.offer != nil):
		if offer := r.Rest(); t.keys != nil && bytes.Equal(offer, t.offer) || t.takeOffer(offer) == nil {
			t.Socket.Send(append([]byte{answerPacket}, t.answer...))
		}
	}
}

func (t *tunnel) receiveStream(data []byte) {
	if len(t.unread) > 0 {
		t.unread = append(t.unread, data...)
		data = t.unread
	}
	for t.c.Live() {
		size, sound := t.takeFromStream(data)
		if !sound {
			t.c.End()
		} else if size == 0 {
			break
		}
		data = data[size:]
	}
	t.unread = append(t.unread[:0], data...)
}

// takeFromStream takes the handshake's message or one record, and gives its size: 0 if it is not yet whole.
func (t *tunnel) takeFromStream(data []byte) (size int, sound bool) {
	const lengthSize = 2
	switch {
	case t.keys != nil && len(data) >= lengthSize:
		length := int(binary.LittleEndian.Uint16(data))
		if size = lengthSize + length + security.TagSize; length > maxRecord || len(data) < size {
			return 0, length <= maxRecord
		}
		return size, t.open(t.keys.Awaited(), data[lengthSize:size])
	case t.keys != nil:
	case t.c.Dialled() && len(data) >= security.AnswerSize:
		return security.AnswerSize, t.offer != nil && t.takeAnswer(data[:security.AnswerSize]) == nil
	case !t.c.Dialled() && len(data) >= len(streamOpening)+security.OfferSize:
		size = len(streamOpening) + security.OfferSize
		if sound = t.takeOffer(data[len(streamOpening):size]) == nil; sound {
			t.Socket.Send(t.showSealing(nil, t.answer))
		}
		return size, sound
	}
	return 0, true
}
