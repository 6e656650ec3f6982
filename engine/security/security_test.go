package security_test

import (
	"bytes"
	"encoding/json"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
)

func TestSecurity(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "security")
}

func entropy(name string) security.Entropy { return new(random.New(1, name)).Uint64 }

var (
	always    = security.Term{From: 0, To: 1000e9}
	authority = security.NewAuthority(security.Secret{1}, always)
	text      = []byte("a text that must stay secret")
)

func registries(names ...defs.Name) (all []*security.Registry, public *security.Directory) {
	public = &security.Directory{Authority: security.Root{Certificate: authority.Root}, Members: map[defs.Name]security.Member{}}
	for _, name := range names {
		private := &security.Private{Name: name, Secret: security.NewSecret(entropy(string(name)))}
		public.Members[name], all = private.AsMember(), append(all, &security.Registry{Private: private, Public: public})
	}
	return all, public
}

func certified(by *security.Authority, p *security.Private, subject security.Subject, term security.Term) []*security.Certificate {
	c, err := security.Verify(by.Issue(subject, security.PublicOf(p.Key(subject)), term), by.Root)
	Expect(err).NotTo(HaveOccurred())
	return []*security.Certificate{c}
}

func shake(seed string) (dialler, listener *security.Keys) {
	h, offer := security.Offer(nil, entropy(seed+" dials"))
	listener, answer, err := security.Answer(offer, nil, entropy(seed+" answers"))
	Expect(err).NotTo(HaveOccurred())
	answer[40] ^= 1
	Expect(h.Finish(answer)).Error().To(HaveOccurred())
	answer[40] ^= 1
	dialler, err = h.Finish(answer)
	Expect(err).NotTo(HaveOccurred())
	return dialler, listener
}

var _ = Describe("a conversation", func() {
	It("is the same bytes from the same seed", func() {
		a, _ := shake("x")
		b, _ := shake("x")
		c, _ := shake("y")
		Expect(a.Seal(nil, nil, text)).To(And(Equal(b.Seal(nil, nil, text)), Not(Equal(c.Seal(nil, nil, text))), Not(ContainSubstring("secret"))))
	})

	It("opens each datagram once, in any order, and none that was altered", func() {
		property.Check(20, func(t *rapid.T, g Gomega) {
			from, to := shake("x")
			var sealed [][]byte
			for range 1500 {
				sealed = append(sealed, from.Seal(nil, nil, text))
			}
			opened, newest := map[int]bool{}, 0
			for _, n := range rapid.SliceOfN(rapid.IntRange(0, len(sealed)-1), 200, 200).Draw(t, "arrivals") {
				_, err := to.Open(nil, security.Nonce(n), []byte{1}, sealed[n])
				g.Expect(err).To(HaveOccurred())
				_, err = to.Open(nil, security.Nonce(n), nil, sealed[n])
				g.Expect(err == nil).To(Equal(!opened[n] && n > newest-512))
				opened[n], newest = opened[n] || err == nil, max(newest, n)
			}
		})
	})
})

var _ = Describe("a proof", func() {
	var a, b *security.Registry
	var public *security.Directory
	var from, to *security.Keys
	BeforeEach(func() {
		var all []*security.Registry
		all, public = registries("A", "B")
		a, b = all[0], all[1]
		from, to = shake("x")
	})
	meet := func(proof []byte) *security.Peer {
		peer, err := security.Meet(proof, to, public)
		Expect(err).NotTo(HaveOccurred())
		return peer
	}

	It("holds within its certificate's term, until that is revoked", func() {
		peer := meet(a.Prove(nil, from, certified(authority, a.Private, "A", security.Term{From: 5e9, To: 9e9})))
		Expect([]bool{peer.Proves(defs.ByCertificate, "", 4e9), peer.Proves(defs.ByCertificate, "", 5e9), peer.Proves(defs.ByCertificate, "", 9e9)}).To(Equal([]bool{false, true, false}))
		Expect(peer.Proves(defs.ByCertificate, "Q", 5e9)).To(BeFalse())
		public.Revocations = []defs.Name{"A"}
		Expect(peer.Proves(defs.ByCertificate, "", 5e9)).To(BeFalse())
		Expect(peer.Proves(defs.ByPassword, "", 5e9)).To(BeTrue())
	})

	DescribeTable("proves nothing",
		func(proof func() []byte) {
			peer := meet(proof())
			Expect(peer.Proves(defs.ByCertificate, "", 1) || peer.Proves(defs.ByPassword, "", 1)).To(BeFalse())
		},
		Entry("from another conversation", func() []byte {
			other, _ := shake("y")
			return a.Prove(nil, other, certified(authority, a.Private, "A", always))
		}),
		Entry("if it is reflected", func() []byte { return a.Prove(nil, to, certified(authority, a.Private, "A", always)) }),
		Entry("with another's certificate", func() []byte {
			return (&security.Private{Name: "A", Secret: b.Secret}).Prove(nil, from, certified(authority, a.Private, "A", always))
		}),
		Entry("with its own certificate under another's name", func() []byte {
			return (&security.Private{Name: "A", Secret: b.Secret}).Prove(nil, from, certified(authority, b.Private, "B", always))
		}),
		Entry("with another authority's", func() []byte {
			impostor := &security.Private{Name: "A", Secret: b.Secret}
			return impostor.Prove(nil, from, certified(security.NewAuthority(security.Secret{2}, always), impostor, "A", always))
		}),
	)
})

var _ = It("an envelope opens only for its recipient, unaltered, from a sender that is known", func() {
	all, public := registries("A", "B", "C")
	envelope, err := all[0].SealFor(nil, text, public.Members["B"], entropy("x"))
	Expect(err).NotTo(HaveOccurred())
	opened, sender, err := all[1].OpenEnvelope(envelope)
	Expect([]any{opened, sender, err}).To(HaveExactElements(text, defs.Name("A"), BeNil()))
	_, _, err = all[2].OpenEnvelope(envelope)
	Expect(err).To(HaveOccurred())
	for i := range envelope {
		altered := bytes.Clone(envelope)
		altered[i] ^= 1
		_, _, err = all[1].OpenEnvelope(altered)
		_, _, short := all[1].OpenEnvelope(envelope[:i])
		Expect([]error{err, short}).To(HaveEach(HaveOccurred()))
	}
	forged, _ := (&security.Private{Name: "A", Secret: all[2].Secret}).SealFor(nil, text, public.Members["B"], entropy("x"))
	_, _, err = all[1].OpenEnvelope(forged)
	Expect(err).To(MatchError(security.ErrForged))
})

var _ = It("a vault opens what an earlier life sealed, under a key of its own", func() {
	all, _ := registries("A", "B")
	draws := entropy("x")
	first, second := all[0].Vault(draws), all[0].Vault(draws)
	sealed := first.Seal(nil, text)
	Expect(second.Open(sealed)).To(Equal(text))
	Expect(second.Seal(nil, text)[17:]).NotTo(Equal(sealed[17:]))
	Expect(first.Seal(nil, text)[17:]).NotTo(Equal(sealed[17:]))
	Expect(all[1].Vault(draws).Open(sealed)).Error().To(HaveOccurred())
})

var _ = It("the registries can be stored, the private one under a passphrase", func() {
	all, public := registries("A")
	locked := all[0].Lock("open sesame", entropy("x"))
	Expect(security.Unlock(locked, "open sesame")).To(HaveField("Secret", all[0].Secret))
	Expect(security.Unlock(locked, "open barley")).Error().To(MatchError(security.ErrPassphrase))
	stored, err := json.Marshal(public)
	Expect(err).NotTo(HaveOccurred())
	var read security.Directory
	Expect(json.Unmarshal(stored, &read)).To(Succeed())
	Expect(read.Root().Equal(authority.Root)).To(BeTrue())
	Expect(read.Members).To(Equal(public.Members))
})

func BenchmarkHandshake(b *testing.B) {
	RegisterTestingT(b)
	all, public := registries("A")
	certificates, draws := certified(authority, all[0].Private, "A", always), entropy("x")
	for b.Loop() {
		h, offer := security.Offer(nil, draws)
		listener, answer, _ := security.Answer(offer, nil, draws)
		dialler, _ := h.Finish(answer)
		for _, ends := range [][2]*security.Keys{{dialler, listener}, {listener, dialler}} {
			peer, _ := security.Meet(all[0].Prove(nil, ends[0], certificates), ends[1], public)
			Expect(peer.Proves(defs.ByCertificate, "", 1)).To(BeTrue())
		}
	}
}
