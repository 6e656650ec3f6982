package security

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"math/big"
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/message"
)

// Term is when a certificate is valid. X.509 keeps whole seconds.
type Term struct{ From, To message.WallTime }

// Covers reports whether a time is within it.
func (t Term) Covers(now message.WallTime) bool { return t.From <= now && now < t.To }

// Certificate is one that an authority has been found to have signed.
type Certificate struct {
	Subject Subject
	Key     ed25519.PublicKey
	Term
	DER []byte
}

// Authority issues certificates.
type Authority struct {
	Root *x509.Certificate
	key  ed25519.PrivateKey
}

// NewAuthority makes the authority of a secret. The same secret and term give the same root.
func NewAuthority(secret Secret, term Term) *Authority {
	key := secret.Derive("authority").signer()
	root := template("mqesim certificate authority", PublicOf(key), term)
	root.IsCA, root.MaxPathLenZero, root.KeyUsage = true, true, x509.KeyUsageCertSign
	parsed, _ := x509.ParseCertificate(sign(root, root, PublicOf(key), key)) // it was made here
	return &Authority{parsed, key}
}

func template(subject Subject, key ed25519.PublicKey, term Term) *x509.Certificate {
	serial := sha256.Sum256(codec.AppendFixed(codec.AppendText(codec.AppendText(nil, subject), []byte(key)), term.To))
	return &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(serial[:16]), Subject: pkix.Name{CommonName: string(subject)},
		NotBefore: time.Unix(0, int64(term.From)), NotAfter: time.Unix(0, int64(term.To)),
		KeyUsage: x509.KeyUsageDigitalSignature, BasicConstraintsValid: true,
	}
}

// sign needs no random numbers, since an Ed25519 signature has none and the serial number is given.
func sign(certificate, issuer *x509.Certificate, key ed25519.PublicKey, signer ed25519.PrivateKey) []byte {
	der, _ := x509.CreateCertificate(nil, certificate, issuer, key, signer) // none of its fields can be refused
	return der
}

// Backdating is how long before its issue a certificate is valid, for the sake of clocks that are a little behind.
const Backdating = time.Hour

// Term is that of the root.
func (a *Authority) Term() Term { return termOf(a.Root) }

func termOf(c *x509.Certificate) Term {
	return Term{message.WallTime(c.NotBefore.UnixNano()), message.WallTime(c.NotAfter.UnixNano())}
}

// Issue gives a certificate, in DER.
func (a *Authority) Issue(subject Subject, key ed25519.PublicKey, term Term) []byte {
	return sign(template(subject, key, term), a.Root, key, a.key)
}

// ErrForged is the error for a certificate or a signature that does not hold.
var ErrForged = errors.New("the signature is not right")

// Verify reads a certificate that the root has signed. Its term is for the caller to judge.
func Verify(der []byte, root *x509.Certificate) (*Certificate, error) {
	parsed, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	key, isEd25519 := parsed.PublicKey.(ed25519.PublicKey)
	if !isEd25519 || parsed.IsCA || parsed.CheckSignatureFrom(root) != nil {
		return nil, ErrForged
	}
	return &Certificate{Subject(parsed.Subject.CommonName), key, termOf(parsed), der}, nil
}

// Request asks for a certificate, and shows that the registry has its key. It is PKCS #10.
func (p *Private) Request(subject Subject) []byte {
	der, _ := x509.CreateCertificateRequest(nil, &x509.CertificateRequest{Subject: pkix.Name{CommonName: string(subject)}}, p.Key(subject)) // as in sign
	return der
}

// ReadRequest reads what Request gave.
func ReadRequest(der []byte) (Subject, ed25519.PublicKey, error) {
	request, err := x509.ParseCertificateRequest(der)
	if err != nil {
		return "", nil, err
	}
	key, isEd25519 := request.PublicKey.(ed25519.PublicKey)
	if !isEd25519 || request.CheckSignature() != nil {
		return "", nil, ErrForged
	}
	return Subject(request.Subject.CommonName), key, nil
}
