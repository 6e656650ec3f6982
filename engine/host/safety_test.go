package host_test

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/security"
)

// awaitClose fails only if the connection outlives the test's patience.
func awaitClose(conn net.Conn) {
	GinkgoHelper()
	Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	_, err := io.Copy(io.Discard, conn)
	Expect(os.IsTimeout(err)).To(BeFalse())
	_ = conn.Close()
}

var _ = Describe("A queue manager", func() {
	var n *network
	BeforeEach(func() {
		n = newNetwork(pair("tcp", `queues = [{ name = "Q" }, { name = "Till", authenticator = "certificate", allow = ["till"] }]`))
	})

	It("lets only the clients that a queue allows use it", func() {
		n.serve("B")
		n.put(n.dial("B", "till"), "Till", "mine")
		guest := n.dial("B", "guest")
		Expect(guest.Put(n.ctx, "Till", text("not mine"))).To(beForbidden())
		Expect(guest.Get(n.ctx, "Till", client.Selection{})).Error().To(beForbidden())
		for _, err := range guest.Browse(n.ctx, "Till", client.Selection{}) {
			Expect(err).To(beForbidden())
		}
	})

	It("takes commands only from administrators", func() {
		n.serve("B")
		till, command := n.dial("B", "till"), queueCommand(admin.Delete, admin.Keys{"Name": []byte(`"Q"`)})
		Expect(till.Administer(n.ctx, command)).Error().To(beForbidden())
		Expect(till.Put(n.ctx, "AdminQ", command.Message(defs.Address{}, nil))).To(beForbidden())
		Expect(till.Get(n.ctx, "DeadLetterQ", client.Selection{})).Error().To(beForbidden())
		Expect(n.dial("B", "admin").Audit(n.ctx)).To(BeEmpty())
	})

	DescribeTable("takes another's admin message only where its admin queue has an allow",
		func(queues, problem string) {
			n.define(pair("tcp", queues))
			n.serve("B")
			n.serve("A")
			command := queueCommand(admin.Delete, admin.Keys{"Name": []byte(`"Q"`)})
			Expect(n.dial("A", "admin").Put(n.ctx, "AdminQ@B", command.Message(defs.Address{Queue: "AdminReplyQ", QMgr: "A"}, nil))).To(Succeed())
			Eventually(n.dial("B", "admin").Audit).WithArguments(n.ctx).Should(ConsistOf(HaveField("Problem", problem)))
		},
		Entry("without one", plainQ, "the queue manager's rule does not allow it"),
		Entry("with one", `queues = [{ name = "Q" }, { name = "AdminQ", authenticator = "certificate", allow = ["A"] }]`, ""),
	)

	It("refuses a client that is revoked or has no certificate, and is not taken for another", func() {
		guest := must(n.credentials.Load("guest"))
		must(n.credentials.Issue(credentials.Order{Revoke: []defs.Name{"guest"}}))
		b := n.serve("B")
		Expect(calls.Dial(n.ctx, b.address, guest.TLS("B"), calls.Greeting{})).Error().To(MatchError(ContainSubstring("bad certificate")))
		Expect(calls.Dial(n.ctx, b.address, &tls.Config{InsecureSkipVerify: true}, calls.Greeting{})).Error().To(MatchError(ContainSubstring("certificate required")))
		Expect(n.dialAt(b.address, "A", "till")).Error().To(MatchError(ContainSubstring("the queue manager there is B")))
	})

	It("takes a name's renewed certificate, and after a reissue only its new secret", func() {
		stolen := must(n.credentials.Load("guest"))
		Expect(n.credentials.Issue(credentials.Order{Revoke: []defs.Name{"guest"}, Renew: []defs.Name{"till"}})).To(ConsistOf(defs.Name("till")))
		Expect(n.credentials.Issue(credentials.Order{Renew: []defs.Name{"guest"}})).Error().To(MatchError(ContainSubstring("only be reissued")))
		Expect(os.Remove(n.path("credentials", "guest.private"))).To(Succeed())
		must(n.credentials.Issue(credentials.Order{Reissue: []defs.Name{"guest"}}))
		b := n.serve("B")
		Expect(calls.Dial(n.ctx, b.address, stolen.TLS("B"), calls.Greeting{})).Error().To(MatchError(ContainSubstring("bad certificate")))
		n.put(n.dial("B", "guest"), "Q", "new secret")
		n.put(n.dial("B", "till"), "Till", "new certificate")
	})

	It("is served again once a certificate that has expired is renewed", func() {
		path := n.path("credentials", "B.private")
		var private, authority security.Private
		Expect(json.Unmarshal(must(os.ReadFile(path)), &private)).To(Succeed())
		Expect(json.Unmarshal(must(os.ReadFile(n.path("credentials", "authority.key"))), &authority)).To(Succeed())
		past := security.Term{To: 1e9}
		private.Certificates[0] = security.NewAuthority(authority.Secret, past).Issue("B", private.AsMember().Key, past)
		Expect(os.WriteFile(path, must(json.Marshal(&private)), 0o600)).To(Succeed())
		Expect(n.credentials.Load("B")).Error().To(MatchError(ContainSubstring("has expired")))
		must(n.credentials.Issue(credentials.Order{Renew: []defs.Name{"B"}}))
		Expect(must(n.credentials.Load("B")).Private.Secret).To(Equal(private.Secret))
	})

	It("has no channel with a secret that was replaced, and still opens what it sealed under its own", func() {
		b := n.serve("B")
		n.put(n.dial("B", "till"), "Till", "sealed before")
		b.stop()
		stolen, old := must(n.credentials.Load("A")), n.path("old")
		Expect(os.Mkdir(old, 0o700)).To(Succeed())
		for _, name := range []string{"public.json", "till.private"} {
			Expect(os.WriteFile(filepath.Join(old, name), must(os.ReadFile(n.path("credentials", name))), 0o600)).To(Succeed())
		}
		must(n.credentials.Issue(credentials.Order{Reissue: []defs.Name{"A", "B"}}))
		n.serve("B")
		Expect(n.bodies(n.dial("B", "till"), "Till")()).To(Equal([]string{"sealed before"}))

		a := n.serve("A", func(c *host.Config) { c.Credentials = stolen })
		thief := must(client.Dial(n.ctx, client.Config{QMgr: "A", Address: a.address, Credentials: old, Name: "till"}))
		DeferCleanup(thief.Close)
		n.put(thief, "Q@B", "held back")
		Eventually(a.log).Should(gbytes.Say("channel"))
		Consistently(n.bodies(n.dial("B", "till"), "Q"), 300*time.Millisecond).Should(BeEmpty())
		a.stop()
		n.serve("A")
		Eventually(n.bodies(n.dial("B", "till"), "Q")).Should(Equal([]string{"held back"}))
	})

	It("has no channel with one whose credentials are another network's", func() {
		n.serve("B")
		other := newNetwork(pair("tcp", plainQ))
		other.addresses.Store(defs.Name("B"), n.address("B"))
		a := other.serve("A")
		other.put(other.dial("A", "till"), "Q@B", "stray")
		Eventually(a.log).Should(gbytes.Say("a channel could not be started"))
		Expect(n.bodies(n.dial("B", "till"), "Q")()).To(BeEmpty())
	})

	It("drops garbage, a silent peer and a frame that is too long, and goes on", func() {
		b := n.serve("B", func(c *host.Config) { c.Limits.Handshake = time.Second })
		var conns []net.Conn
		for _, said := range []string{"", "\x16", "GET / HTTP/1.1\r\n\r\n", "POST /channel HTTP/1.1\r\n" + strings.Repeat("A: b\r\n", 5000), "\xffMQE" + strings.Repeat("x", 500)} {
			conn := must(net.Dial("tcp", b.address))
			_, _ = io.WriteString(conn, said)
			conns = append(conns, conn)
		}
		for _, conn := range conns {
			awaitClose(conn)
		}
		conn := must(tls.Dial("tcp", b.address, must(n.credentials.Load("till")).TLS("B")))
		must(conn.Write([]byte{0xff, 0xff, 0xff, 0x7f}))
		awaitClose(conn)
		n.put(n.dial("B", "till"), "Q", "still here")
	})

	It("lets strangers give way to a client, and takes no more connections than its limit", func() {
		b := n.serve("B", func(c *host.Config) { c.Limits = host.Limits{Connections: 2, Strangers: 1, Handshake: time.Hour} })
		silent := must(net.Dial("tcp", b.address))
		n.dial("B", "till")
		awaitClose(silent)
		n.dial("B", "till")
		Expect(n.dialAt(b.address, "B", "till")).Error().To(MatchError(client.ErrUnreachable))
	})

	It("refuses a copy of its folder, and its neighbour refuses one that was adopted while it is there", func() {
		a := n.serve("A")
		n.put(n.dial("A", "till"), "Q@B", "once")
		a.stop()
		Expect(os.CopyFS(n.path("copy"), os.DirFS(n.path("A")))).To(Succeed())
		copied := func(c *host.Config) { c.Data, c.Listen = n.path("copy"), everywhere("127.0.0.1:0") }
		Expect(n.try("A", copied)).Error().To(MatchError(folder.ErrCopied))

		b := n.serve("B")
		n.serve("A")
		n.put(n.dial("A", "till"), "Q@B", "twice")
		to := n.dial("B", "admin")
		Eventually(n.bodies(to, "Q")).Should(HaveLen(2))
		n.serve("A", copied, func(c *host.Config) { c.Adopt = true })
		Eventually(b.log).Should(gbytes.Say("another queue manager with this name is connected"))
		n.put(n.dial("A", "till"), "Q@B", "thrice")
		Eventually(n.bodies(to, "Q")).Should(Equal([]string{"once", "twice", "thrice"}))
	})

	It("refuses one of two with the same name that take turns", func() {
		n.define(strings.Replace(pair("tcp", plainQ), "reconnect", `idle_close = "100ms", reconnect`, 1))
		b := n.serve("B")
		n.serve("A")
		twin := n.serve("A", func(c *host.Config) { c.Data, c.Listen = n.path("twin"), everywhere("127.0.0.1:0") })
		first, to := n.dial("A", "till"), n.dial("B", "admin")
		n.put(first, "Q@B", "first")
		Eventually(n.bodies(to, "Q")).Should(HaveLen(1))
		n.put(must(n.dialAt(twin.address, "A", "till")), "Q@B", "twin")
		Eventually(n.bodies(to, "Q")).Should(HaveLen(2))
		twin.stop()
		n.put(first, "Q@B", "kept")
		Eventually(b.log).Should(gbytes.Say("was served while this one ran"))
		Expect(n.bodies(to, "Q")()).To(Equal([]string{"first", "twin"}))
	})

	It("keeps its files and credentials from others", func() {
		if runtime.GOOS == "windows" {
			Skip("files have no modes")
		}
		n.serve("B", func(c *host.Config) { c.Archive = n.path("archive") })
		n.put(n.dial("B", "till"), "Q", "secret")
		Expect(filepath.Walk(n.folder, func(path string, info fs.FileInfo, err error) error {
			Expect(info.Mode().Perm()&0o077).To(BeZero(), path)
			return err
		})).To(Succeed())
		Expect(os.Chmod(n.path("credentials", "till.private"), 0o644)).To(Succeed())
		Expect(n.credentials.Load("till")).Error().To(MatchError(ContainSubstring("chmod 600")))
	})

	It("serves its health and metrics", func() {
		n.serve("B")
		a := n.serve("A", func(c *host.Config) { c.Metrics = "127.0.0.1:0" })
		n.put(n.dial("A", "till"), "Q@B", "one", "two")
		fetch := func(path string) string {
			response := must(http.Get("http://" + string(regexp.MustCompile(`metrics" address=(\S+)`).FindSubmatch(a.log.Contents())[1]) + path))
			defer func() { Expect(response.Body.Close()).To(Succeed()) }()
			return string(must(io.ReadAll(response.Body)))
		}
		Expect(fetch("/healthz")).To(Equal("ok\n"))
		Eventually(fetch).WithArguments("/metrics").Should(And(
			ContainSubstring(`mqesim_queue_depth{qmgr="A",queue="Q@B",type="remote"} 0`+"\n"),
			ContainSubstring(`mqesim_queue_removed_total{qmgr="A",queue="Q@B",type="remote"} 2`+"\n"),
			ContainSubstring(`mqesim_channel_state{qmgr="A",peer="B",adapter="tcp",direction="out",state="running"} 1`+"\n"),
		))
	})
})

var _ = It("locks private registries under a passphrase", func() {
	locked := credentials.Folder{Path: GinkgoT().TempDir(), Passphrase: "open sesame"}
	Expect(locked.Issue(credentials.Order{})).To(Equal([]defs.Name{"admin"}))
	must(locked.Load("admin"))
	Expect(credentials.Folder{Path: locked.Path}.Load("admin")).Error().To(MatchError(ContainSubstring("give its passphrase")))
})

var _ = It("adds a new queue's own certificate to its queue manager's registry, and changes nothing else", func() {
	n := newNetwork(pair("tcp", plainQ))
	before := must(n.credentials.Load("B")).Private
	n.define(pair("tcp", `queues = [{ name = "Q", authenticator = "certificate", own_certificate = true }]`))
	order := credentials.Order{Members: n.topology.Members()}
	Expect(n.credentials.Issue(order)).To(Equal([]defs.Name{"B"}))
	Expect(n.credentials.Issue(order)).To(BeEmpty())
	Expect(must(n.credentials.Load("B")).Private).To(And(HaveField("Secret", before.Secret), HaveField("Certificates", HaveLen(2))))
})
