package security

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"

	"github.com/mqesim/mqesim/engine/codec"
)

// Vault seals what one life of a queue manager journals, and opens what any life did.
//
//	salt  count   sealed bytes  tag
//	 16   number                16
//
// Each life draws a salt, and has a key of its own from that. So no nonce is used twice with a key,
// whatever a crash or a restore does to the disk.
type Vault struct {
	secret  Secret
	salt    salt
	count   uint64
	own     cipher.AEAD
	earlier map[salt]cipher.AEAD
	nonce   [12]byte
	// former open what was sealed before the registry's secret was replaced.
	former []*Vault
}

type salt [saltSize]byte

// VaultOverhead is the most that sealing adds.
const VaultOverhead = saltSize + binary.MaxVarintLen64 + TagSize

// Vault begins a life's vault.
func (p *Private) Vault(entropy Entropy) *Vault {
	v := vaultOf(p.Secret)
	for _, secret := range p.Former {
		v.former = append(v.former, vaultOf(secret))
	}
	_, _ = entropy.Read(v.salt[:])
	v.own = v.cipherOf(v.salt)
	return v
}

func vaultOf(secret Secret) *Vault {
	return &Vault{secret: secret.Derive("journal"), earlier: map[salt]cipher.AEAD{}}
}

func (v *Vault) cipherOf(s salt) cipher.AEAD {
	if v.earlier[s] == nil {
		key := v.secret.Derive(string(s[:]))
		block, _ := aes.NewCipher(key[:])      // its size is right
		v.earlier[s], _ = cipher.NewGCM(block) // and so is this one's
	}
	return v.earlier[s]
}

func (v *Vault) nonceOf(count uint64) []byte {
	binary.BigEndian.PutUint64(v.nonce[4:], count)
	return v.nonce[:]
}

// Seal appends a sealed text.
func (v *Vault) Seal(b, text []byte) []byte {
	v.count++
	return v.own.Seal(codec.AppendNumber(append(b, v.salt[:]...), v.count), v.nonceOf(v.count), text, nil)
}

// Open gives the text that was sealed.
func (v *Vault) Open(sealed []byte) ([]byte, error) {
	r := codec.NewReader(sealed)
	s, count, rest := r.Take(saltSize), r.Number(), r.Rest()
	if err := r.End(); err != nil {
		return nil, err
	}
	text, err := v.cipherOf(salt(s)).Open(nil, v.nonceOf(uint64(count)), rest, nil)
	for i := 0; err != nil && i < len(v.former); i++ {
		text, err = v.former[i].Open(sealed)
	}
	return text, err
}
