package security

import (
	"crypto/ed25519"
	"slices"

	"github.com/flynn/noise"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
)

// Seal appends a text that only those who share the secret can read or alter. Its nonce is long enough to be drawn at random.
func (s Secret) Seal(b, text []byte, entropy Entropy) []byte {
	aead, _ := chacha20poly1305.NewX(s[:]) // its size is right
	var nonce [chacha20poly1305.NonceSizeX]byte
	_, _ = entropy.Read(nonce[:])
	return aead.Seal(append(b, nonce[:]...), nonce[:], text, nil)
}

// Open gives the text that Seal sealed.
func (s Secret) Open(sealed []byte) ([]byte, error) {
	if len(sealed) < chacha20poly1305.NonceSizeX {
		return nil, codec.ErrMalformed
	}
	aead, _ := chacha20poly1305.NewX(s[:])
	return aead.Open(nil, sealed[:chacha20poly1305.NonceSizeX], sealed[chacha20poly1305.NonceSizeX:], nil)
}

// An envelope is the one message of Noise's N pattern, and then the sealed name of the sender, its
// signature and the text. The signature covers the handshake's hash, and so the recipient.

func envelopeState(config noise.Config) *noise.HandshakeState {
	config.CipherSuite, config.Pattern, config.Prologue = suite, noise.HandshakeN, []byte("mqesim envelope 1")
	state, _ := noise.NewHandshakeState(config) // it fails only for a pre-shared key
	return state
}

// SealFor appends a text that the registry's owner has signed, and only the recipient can read.
func (p *Private) SealFor(b, text []byte, recipient Member, entropy Entropy) ([]byte, error) {
	state := envelopeState(noise.Config{Initiator: true, Random: entropy, PeerStatic: recipient.Envelope})
	b, out, _, err := state.WriteMessage(b, nil)
	if err != nil {
		return nil, err
	}
	signature := ed25519.Sign(p.Key(Subject(p.Name)), signed(state, text))
	return out.Encrypt(b, nil, append(append(codec.AppendText(nil, p.Name), signature...), text...))
}

func signed(state *noise.HandshakeState, text []byte) []byte {
	return slices.Concat([]byte("mqesim envelope 1"), state.ChannelBinding(), text)
}

// OpenEnvelope gives the text that SealFor sealed for the registry's owner, and who signed it.
func (r *Registry) OpenEnvelope(envelope []byte) (text []byte, sender defs.Name, err error) {
	state := envelopeState(noise.Config{StaticKeypair: r.envelopeKey()})
	_, in, _, err := state.ReadMessage(nil, envelope[:min(len(envelope), AnswerSize)])
	if err != nil {
		return nil, "", err
	}
	content, err := in.Decrypt(nil, nil, envelope[AnswerSize:])
	if err != nil {
		return nil, "", err
	}
	reader := codec.NewReader(content)
	sender, signature, text := defs.Name(reader.Bytes()), reader.Take(ed25519.SignatureSize), reader.Rest()
	if member, found := r.Member(sender); !found || len(member.Key) != ed25519.PublicKeySize || !ed25519.Verify(member.Key, signed(state, text), signature) {
		return nil, "", ErrForged
	}
	return text, sender, nil
}
