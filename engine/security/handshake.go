package security

import (
	"errors"

	"github.com/flynn/noise"

	"github.com/mqesim/mqesim/engine/codec"
)

var suite = noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256)

// Handshake is Noise's NN pattern: one message each way, after which both ends have fresh keys, and
// neither knows who the other is. Each then proves its name by signing the handshake's hash.
type Handshake struct {
	state     *noise.HandshakeState
	initiator bool
}

// The sizes of the two messages, and what sealing adds to a plain text.
const (
	OfferSize  = 32
	AnswerSize = OfferSize + TagSize
	TagSize    = 16
)

func newHandshake(initiator bool, prologue []byte, entropy Entropy) Handshake {
	config := noise.Config{CipherSuite: suite, Random: entropy, Pattern: noise.HandshakeNN, Initiator: initiator, Prologue: prologue}
	state, _ := noise.NewHandshakeState(config) // it fails only for a pre-shared key
	return Handshake{state, initiator}
}

// Offer begins a handshake. Both ends must give the same prologue.
func Offer(prologue []byte, entropy Entropy) (h Handshake, offer []byte) {
	h = newHandshake(true, prologue, entropy)
	offer, _, _, _ = h.state.WriteMessage(nil, nil) // it only draws a key
	return h, offer
}

// Answer takes an offer.
func Answer(offer, prologue []byte, entropy Entropy) (keys *Keys, answer []byte, err error) {
	h := newHandshake(false, prologue, entropy)
	if _, _, _, err = h.state.ReadMessage(nil, offer); err != nil {
		return nil, nil, err
	}
	answer, in, out, err := h.state.WriteMessage(nil, nil)
	if err != nil {
		return nil, nil, err
	}
	return h.keys(out, in), answer, nil
}

// Finish takes the answer. After an error it may be given another.
func (h Handshake) Finish(answer []byte) (*Keys, error) {
	_, out, in, err := h.state.ReadMessage(nil, answer)
	if err != nil {
		return nil, err
	}
	return h.keys(out, in), nil
}

func (h Handshake) keys(out, in *noise.CipherState) *Keys {
	return &Keys{out: out.Cipher(), in: in.Cipher(), hash: h.state.ChannelBinding(), initiator: h.initiator}
}

// Nonce counts what has been sealed in one direction. Each is used once, as keys live only in memory.
type Nonce uint64

// Keys are those of one conversation.
type Keys struct {
	out, in   noise.Cipher
	sealed    Nonce
	hash      []byte
	initiator bool
	// newest is one more than the highest nonce opened, and seen has a bit for each of the last so many.
	newest Nonce
	seen   [window / 64]uint64
}

// window is how far a datagram may be overtaken before it is taken for lost.
const window = 512

// Next is the nonce that Seal will use.
func (k *Keys) Next() Nonce { return k.sealed }

// Seal appends a text, sealed together with a header that is not.
func (k *Keys) Seal(b, header, text []byte) []byte {
	k.sealed++
	return k.out.Encrypt(b, uint64(k.sealed-1), header, text)
}

// Awaited is the nonce that comes next, where none can be lost or reordered.
func (k *Keys) Awaited() Nonce { return k.newest }

// Open appends the text that was sealed with a nonce, unless that has been opened before.
func (k *Keys) Open(b []byte, nonce Nonce, header, sealed []byte) ([]byte, error) {
	word, bit := &k.seen[nonce%window/64], uint64(1)<<(nonce%64)
	if nonce < k.newest && (k.newest-nonce > window || *word&bit != 0) {
		return nil, ErrReplayed
	}
	b, err := k.in.Decrypt(b, uint64(nonce), header, sealed)
	if err != nil {
		return nil, err
	}
	if nonce >= k.newest+window {
		k.newest, k.seen = nonce, [len(k.seen)]uint64{}
	}
	for ; k.newest <= nonce; k.newest++ {
		k.seen[k.newest%window/64] &^= 1 << (k.newest % 64)
	}
	*word |= bit
	return b, nil
}

// ErrReplayed is the error for a text that has been opened before, or is too old to tell.
var ErrReplayed = errors.New("it is a repeat")

// challenge is what one end signs. It says which end, so that a proof cannot be reflected.
func (k *Keys) challenge(initiator bool) []byte {
	return append(codec.AppendFlag([]byte("mqesim proof 1"), initiator), k.hash...)
}
