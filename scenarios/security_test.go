package scenarios_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/network"
)

// passedOn stores on A, and Hub only passes frames on.
const passedOn = `qmgr = [{ name = "A", connections = [{ name = "Hub" }, { name = "B", via = "Hub" }], queues = [` + out + `] }, ` +
	`{ name = "Hub", connections = [{ name = "B" }] }, ` + target + `]`

const certificate, password = "authenticator=certificate", "authenticator=password"

func everyQueue(changes ...string) string { return set("qmgr.*.queue.*", changes...) }

func queueAtB(changes ...string) string { return set("qmgr.B.queue.Q", changes...) }

func streamAtB(guard string) string {
	return set("qmgr.B", `queues=[{ name = "Q" }, { name = "SYSTEM.BROKER.DEFAULT.STREAM", `+guard+` }]`)
}

// onAdapter is a network whose direct connections all have one adapter.
func onAdapter(network, adapter string) string {
	return regexp.MustCompile(`(connections = \[\{ name = "\w+") \}`).ReplaceAllString(network, `$1, adapter = "`+adapter+`" }`)
}

func faulting(keys string) string { return "fault = [{ " + keys + " }]" }

// eavesdropper reads all that crosses a link, and every disk whenever it is synced.
type eavesdropper struct {
	links, disks bytes.Buffer
}

func (e *eavesdropper) Sent(p network.Parcel)               { e.links.Write(p.Data) }
func (*eavesdropper) Dropped(network.Parcel, network.Cause) {}
func (*eavesdropper) Arrived(network.Parcel)                {}
func (*eavesdropper) Closed(*network.Socket)                {}

func (e *eavesdropper) attach(w *sim.World) {
	w.Network.SetTap(e)
	w.Watch(func(m sim.Moment) {
		if m.Kind == sim.Syncing {
			for _, content := range w.Nodes[m.Node].Disk.Image().Contents() {
				e.disks.Write(content)
			}
		}
	})
}

const marker = "MARKED-FOR-THE-RECIPIENT"

// overhear runs a passing scenario whose bodies are the marker, and says where that could be read.
func overhear(parts ...string) (places []string) {
	GinkgoHelper()
	scenario, spy := loadAs("s.toml", parts...), &eavesdropper{}
	scenario.Flows[0].File = []byte(marker)
	r, err := scenarios.RunTapped(scenario, 1, spy.attach)
	Expect(err).NotTo(HaveOccurred())
	Expect(r.Failures).To(BeEmpty())
	Expect(spy.links.Len() * spy.disks.Len()).To(BeNumerically(">", 0))
	for place, heard := range map[string]*bytes.Buffer{"link": &spy.links, "disk": &spy.disks} {
		if bytes.Contains(heard.Bytes(), []byte(marker)) {
			places = append(places, place)
		}
	}
	return places
}

var _ = DescribeTable("a marker in the body is on the links and disks, and on none once it is protected,",
	func(network string) {
		for _, name := range adapters {
			parts := []string{onAdapter(network, name), ten, restarts, "journal_segment = 512", set("flow.f", "every=5s", "confirm=true", "retry=1s")}
			Expect(overhear(parts...)).To(ConsistOf("link", "disk"))
			Expect(overhear(append(parts, everyQueue("cryptor=xor"))...)).To(BeEmpty())
			Expect(overhear(append(parts, everyQueue(certificate, "compressor=rle"))...)).To(BeEmpty())
			Expect(overhear(append(parts, set("flow.f", "seal=shared"))...)).To(BeEmpty())
			Expect(overhear(append(parts, set("flow.f", "seal=signed"))...)).To(BeEmpty())
		}
	},
	Entry("by discovery", direct), Entry("pushed", pushed), Entry("stored again", chain), Entry("relayed", passedOn), Entry("pulled", pulled),
)

var _ = Describe("protection", func() {
	It("keeps a dead letter sealed", func() {
		Expect(overhear(pushed, ten, everyQueue("cryptor=des"), set("flow.f", "to=None@B"), set("qmgr.B", "undeliverable=dead-letter"), expecting("dead_lettered = 10"))).To(BeEmpty())
	})

	It("covers a client whose own queue manager has no protected queue", func() {
		Expect(overhear(duplex, ten, set("qmgr.A", "queues=[]"), queueAtB("cryptor=des"), set("flow.f", "client=C"))).To(BeEmpty())
	})

	It("keeps a retained publication sealed, and has it for a late subscriber after a restart", func() {
		parts := []string{duplex, news, restarts, set("qmgr.A", "queues=[]"), set("flow.f", "retain=true"), `consumer = [{ queue = "Q@B", topic = "a/#", start = "1m" }]`, expecting("delivered = 2")}
		Expect(overhear(parts...)).To(ConsistOf("link", "disk"))
		Expect(overhear(append(parts, queueAtB("cryptor=des"))...)).To(ConsistOf("link"))
		Expect(overhear(append(parts, streamAtB(`cryptor = "des"`), queueAtB("cryptor=des"))...)).To(BeEmpty())
	})

	It("never seals two journal records with one key and nonce, across crashes and a restore", func() {
		const saltSize, shownSize = 16, 8
		spy := &eavesdropper{}
		scenario := loadAs("s.toml", pushed, ten, queueAtB("cryptor=aes"), set("flow.f", "from=B", "count=40", "size=200"),
			`fault = [{ kind = "restore", qmgr = "B", at = "15.5s", backup_at = "3s", for = 0 }, { kind = "crash", qmgr = "B", at = "25.5s", for = 0 }]`)
		Expect(scenarios.RunTapped(scenario, 1, spy.attach)).Error().NotTo(HaveOccurred())
		// In a record, an expiry of 0 and two bytes of length come before the mark, the salt and a byte of count.
		texts, salts, never := map[string]string{}, map[string]bool{}, make([]byte, 8)
		for rest := spy.disks.Bytes(); len(rest) > 200; rest = rest[1:] {
			if sealed := rest[len(never)+2:]; bytes.HasPrefix(rest, never) && rest[len(never)] >= 0x80 && sealed[0] == 0xFF {
				nonce, text := string(sealed[1:2+saltSize]), string(sealed[2+saltSize:][:shownSize])
				Expect(texts[nonce]).To(BeElementOf("", text))
				texts[nonce], salts[nonce[:saltSize]] = text, true
			}
		}
		Expect(texts).To(HaveLen(40))
		Expect(salts).To(HaveLen(3))
	})

	It("covers only the hops and queues that ask for it", func() {
		Expect(overhear(pushed, ten, set("qmgr.A.queue.Out", "cryptor=des"))).To(ConsistOf("disk"))
		Expect(overhear(chain, ten, set("qmgr.A.queue.Out", "cryptor=des"))).To(ConsistOf("link", "disk"))
	})

	It("gives the same bytes for a seed", func() {
		bytesOf := func() (string, []byte) {
			spy := &eavesdropper{}
			r, err := scenarios.RunTapped(loadAs("s.toml", served, duplex, ten, storm, everyQueue(certificate, "compressor=history"),
				set("qmgr.B", "certificate_server=true"), set("flow.f", "seal=signed", "body=text", "count=30")), 7, spy.attach)
			Expect(err).NotTo(HaveOccurred())
			Expect(r.Failures).To(BeEmpty())
			text, err := json.Marshal(r)
			Expect(err).NotTo(HaveOccurred())
			return string(text), spy.links.Bytes()
		}
		text, heard := bytesOf()
		again, heardAgain := bytesOf()
		Expect(again).To(Equal(text))
		Expect(bytes.Equal(heard, heardAgain)).To(BeTrue())
	})
})

var _ = DescribeTable("frames that are altered or replayed, with good checksums,",
	func(network string) {
		for _, name := range adapters {
			parts := []string{onAdapter(network, name), ten, faulting(`kind = "tamper", between = ["*", "*"], chance = "20%", at = "0s", for = "2m"`), set("flow.f", "count=60", "confirm=true", "retry=1s")}
			Expect(runSeeds(2, parts...).Passed).To(BeFalse())
			for _, r := range passSeeds(4, append(parts, everyQueue("cryptor=aes"))...) {
				Expect(r.Faults[0].Hits).To(BeNumerically(">", 5))
				Expect(r.Flows[0].Delivered).To(BeEquivalentTo(60))
			}
		}
	},
	Entry("do harm in the clear, and none to protected pushes", pushed), Entry("or pulls", pulled), Entry("or relays", passedOn), Entry("or two stores", chain),
)

var _ = DescribeTable("a protected queue", passes,
	Entry("takes a cryptor of its rank", pushed, ten, set("qmgr.A.queue.Out", "cryptor=rc4"), queueAtB("cryptor=mars")),
	Entry("holds up a lower one, and loses nothing", pushed, ten, set("qmgr.A.queue.Out", "cryptor=des"), queueAtB("cryptor=3des"), stuckAs("not_authorized")),
	Entry("holds up another authenticator", pushed, ten, set("qmgr.A.queue.Out", password), queueAtB(certificate), stuckAs("not_authorized")),
	Entry("takes the held messages once the sender is raised", pushed, ten, queueAtB(certificate),
		admins(on("A", "1m", "update", `queue = { name = "Out", authenticator = "certificate" }`))),
	Entry("turns a connected sender away once its allow changes", direct, late, queueAtB(certificate), set("flow.f", "start=56s"),
		admins(on("B", "60500ms", "update", `queue = { name = "Q", authenticator = "certificate", allow = ["Z"] }`)), expecting(`refused = 5, reason = "not_authorized"`)),
	Entry("sees who is behind a relay", passedOn, ten, everyQueue(certificate), queueAtB(`allow=["A"]`)),
	Entry("and not the relay", passedOn, ten, everyQueue(certificate), queueAtB(`allow=["Hub"]`), stuckAs("not_authorized")),
	Entry("sees who stored a message last", chain, ten, everyQueue(password), queueAtB(`allow=["Hub"]`)),
	Entry("and not who put it", chain, ten, everyQueue(password), queueAtB(`allow=["A"]`), stuckAs("not_authorized")),
	Entry("lets in a puller that it allows", pulled, ten, everyQueue(certificate), set("qmgr.A.queue.Out", `allow=["B"]`)),
	Entry("keeps its messages from any other", pulled, ten, everyQueue(certificate), set("qmgr.A.queue.Out", `allow=["C"]`), stuckAs("not_authorized")),
	Entry("takes what its own queue manager has pulled, as in MQe", pulled, ten, queueAtB(certificate, "allow=[]")),
	Entry("is not pulled from a server that the home-server queue does not allow", pulled, ten, everyQueue(password), set("qmgr.B.queue.Out", `allow=["C"]`), stuckAs("not_authorized")),
	Entry("proves itself by its own certificate", pushed, ten, everyQueue(certificate), queueAtB("own_certificate=true"), set("qmgr.A", "certificate_server=true"),
		set("qmgr.B", `connections=[{ name = "A" }]`)),
	Entry("lets a remote consumer get", direct, ten, queueAtB(password, `allow=["A"]`), `consumer = [{ queue = "Q@B", on = "A" }]`, expecting(`queue = "Q@B", final_depth = 0`)),
	Entry("lets a client in by its machine's name", duplex, ten, queueAtB(certificate, `allow=["C"]`), set("flow.f", "from=B", "client=C")),
	Entry("and no other client", duplex, ten, queueAtB(certificate, `allow=["A"]`), set("flow.f", "from=B", "client=C"), refusedAs("not_authorized")),
	Entry("keeps a client that was there before its guard", duplex, ten, set("flow.f", "from=B", "client=C"),
		admins(on("B", "4500ms", "update", `queue = { name = "Q", authenticator = "password" }`))),
	Entry("guards what clients publish", duplex, news, streamAtB(`authenticator = "password", allow = ["A"]`), set("flow.f", "from=B", "client=C"), refusedAs("not_authorized")),
	Entry("is reached over a peer channel that was opened for plain pulls", ten, queueAtB(certificate),
		`qmgr = [{ name = "A", role = "peer", connections = [{ name = "B" }], queues = [`+out+`, { name = "K", type = "store-and-forward", destinations = ["Z"] }] }, `+
			`{ name = "B", role = "client", connections = [{ name = "A", channel = "peer" }], queues = [{ name = "Q" }, { name = "K", type = "home-server", qmgr = "A" }] }]`,
		set("qmgr.A.queue.Out", certificate)),
	Entry("guards administration", duplex, ten, set("qmgr.B", `queues=[{ name = "Q" }, { name = "AdminQ", authenticator = "password", allow = ["C"] }]`),
		set("qmgr.A", "queues=[]"), set("flow.f", "start=5s"), admins(`from = "A", qmgr = "B", action = "delete", queue = "Q", expect = "refused"`)),
	Entry("takes what a gateway's listener brings", bridged(scripts{}, ""), ten, set("flow.f", "from=M", "to=Own@G"), set("qmgr.G.queue.Own", certificate)),
	Entry("is bridged to IBM MQ", bridged(scripts{}, ""), ten, set("flow.f", "from=Van", "to=Q@M"), set("qmgr.*.queue.Q", certificate)),
)

var _ = Describe("a remote consumer", func() {
	It("gets nothing from a queue that does not allow it", func() {
		r := run(direct, ten, set("flow.f", "from=B"), queueAtB(password, `allow=["Z"]`), `consumer = [{ queue = "Q@B", on = "A" }]`)
		Expect(queueOf(r, "Q@B").FinalDepth).To(BeEquivalentTo(10))
		Expect(r.Passed).To(BeFalse())
	})
})

var _ = Describe("a client", func() {
	clients := func(parts ...string) []string {
		return append([]string{duplex, ten, served, queueAtB(certificate), set("flow.f", "from=B", "client=C", "start=5s", "every=1m"), set("consumer.c", "client=C")}, parts...)
	}
	const retrying = "retry=10s"

	It("goes on with a renewed certificate", func() {
		pass(clients(set("qmgr.B", `certificate_server={ validity = "2m" }`), set("qmgr.C", `connections=[{ name = "B" }]`))...)
	})

	DescribeTable("is turned away during a fault, and goes on after it",
		func(keys string) {
			parts := clients(faulting(keys + `, at = "90s", for = "3m"`))
			Expect(run(parts...).Flows[0].Refused).To(BeEquivalentTo(3))
			pass(append(parts, set("flow.f", retrying))...)
			pass(append(parts, set("flow.f", retrying), set("consumer.c", "triggered=true"), queueAtB("trigger=first"))...)
		},
		Entry(nil, `kind = "revoke-certificate", qmgr = "C"`), Entry(nil, `kind = "expire-certificate", qmgr = "C"`),
		Entry(nil, `kind = "revoke-certificate", qmgr = "B"`), Entry(nil, `kind = "expire-certificate", qmgr = "B"`),
	)

	It("that is not allowed is said to be so", func() {
		r := run(duplex, ten, served, queueAtB(password, `allow=["A"]`), set("flow.f", "from=B"), set("consumer.c", "client=C"))
		Expect(r.Failures).To(ContainElement(HaveField("Detail", `consumer "c" on C is not authorized to use Q@B`)))
	})

	It("outlives calls and answers that are altered or repeated in the clear", func() {
		all := runSeeds(25, duplex, ten, served, faulting(`kind = "tamper", between = ["B", "C"], chance = "15%", at = "0s", for = "1m"`),
			set("flow.f", "from=B", "count=30"), set("consumer.c", "client=C"))
		Expect(all.Runs).To(HaveEach(HaveField("Flows", ConsistOf(HaveField("Counts.Accepted", BeEquivalentTo(30))))))
	})
})

// enrolled has B issue certificates for a day, and A put one message an hour for three.
func enrolled(server string, parts ...string) []string {
	return append([]string{
		pushed, ten, everyQueue(certificate), set("flow.f", "count=72", "every=1h"), set("qmgr.B", `certificate_server={ validity = "1d"`+server+` }`),
	}, parts...)
}

var _ = DescribeTable("a certificate", func(parts []string) { pass(parts...) },
	Entry("is issued, and renewed", enrolled("")),
	Entry("is waited for, though the receiver would dead-letter", enrolled("", set("qmgr.B", "undeliverable=dead-letter"))),
	Entry("outlasts power losses at both ends", enrolled("", faulting(`kind = "power-loss", qmgr = "*", every = "5h", for = "1m"`), set("flow.f", "confirm=true"))),
	Entry("is issued for the right PIN", enrolled(`, pins = [{ qmgr = "A", pin = "12" }]`, set("qmgr.A", `pin="12"`))),
	Entry("is renewed after a partition that ends in time", enrolled("", faulting(`kind = "partition", between = ["A", "B"], at = "12h", for = "10h"`))),
	Entry("serves again when a revocation ends", enrolled("", faulting(`kind = "revoke-certificate", qmgr = "A", at = "1h", for = "5h"`), expecting(`queue = "Out@A", peak_depth = ">= 4"`))),
	Entry("serves again when a clock is put right", enrolled("", faulting(`kind = "clock", qmgr = "B", offset = "2d", at = "1h", for = "5h"`), expecting(`queue = "Out@A", peak_depth = ">= 4"`))),
)

var _ = DescribeTable("messages are held up, and the verdict says why, for a certificate that",
	func(parts []string, stuck int, why string) {
		r := run(parts...)
		Expect(failedChecks(r)).To(ConsistOf(result.Stuck))
		Expect(r.Flows[0].Stuck).To(BeEquivalentTo(stuck))
		Expect(r.Flows[0].Reasons).To(HaveKey("not_authorized"))
		Expect(strings.Join(r.Failures[0].Notes, " ")).To(ContainSubstring(why))
	},
	Entry("is never renewed", enrolled("", set("qmgr.A", "renew_before=never")), 48, "it never renews"),
	Entry("expires during a partition", enrolled("", faulting(`kind = "partition", between = ["A", "B"], at = "11h30m", for = "20h"`)), 60, "The certificate of A expired at 1d"),
	Entry("is asked for with a wrong PIN", enrolled(`, pins = [{ qmgr = "A", pin = "12" }]`, set("qmgr.A", `pin="21"`)), 72, "A has no certificate"),
	Entry("is asked for again after the last try", enrolled(`, tries = 1, pins = [{ qmgr = "A", pin = "12" }]`, set("qmgr.A", `pin="21"`),
		faulting(`kind = "crash", qmgr = "A", at = "90m", for = "1s"`)), 72, "used up"),
	Entry("is revoked", enrolled("", faulting(`kind = "revoke-certificate", qmgr = "A", at = "90m"`)), 70, "A had its certificate revoked"),
	Entry("has expired at the receiver", enrolled("", faulting(`kind = "expire-certificate", qmgr = "B", at = "90m"`)), 70, "B had its certificate expire"),
	Entry("the route does not use", enrolled("", set("qmgr.A.queue.Out", password)), 72, "demands authenticator certificate"),
)

var _ = DescribeTable("a compressor",
	func(compressor, body string, least, most float64) {
		bytesWith := func(compressor string) float64 {
			return float64(pass(pushed, ten, wire, set("flow.f", "count=50", "size=3000", "body="+body), set("qmgr.A.queue.Out", "compressor="+compressor)).Links[0].Bytes)
		}
		Expect(bytesWith(compressor) / bytesWith("none")).To(And(BeNumerically(">", least), BeNumerically("<", most)))
	},
	Entry("gzip saves on text", "gzip", "text", 0.3, 0.55), Entry("and so does lzw", "lzw", "text", 0.4, 0.75), Entry("and history", "history", "text", 0.2, 0.5),
	Entry("rle finds no runs in it", "rle", "text", 0.97, 1.03),
	Entry("gzip saves nothing on random bytes", "gzip", "random", 0.99, 1.03), Entry("nor does history", "history", "random", 0.99, 1.03),
)

var _ = Describe("a body file", func() {
	load := func(keys string) (*spec.Scenario, error) {
		return spec.LoadFS(fstest.MapFS{
			"in/s.toml": {Data: []byte(pushed + "\n" + wire + "\n" + `flow = [{ from = "A", to = "Q@B", count = 10, ` + keys + " }]")},
			"in/zeros":  {Data: make([]byte, 5000)}, "in/empty": {},
		}, "in/s.toml", nil)
	}

	It("gives the size, and is what a compressor sees", func() {
		scenario, err := load(`body_file = "zeros"`)
		Expect(err).NotTo(HaveOccurred())
		Expect(scenario.Flows[0].Size.High).To(BeEquivalentTo(5008))
		spy := &eavesdropper{}
		Expect(scenarios.RunTapped(scenario, 1, spy.attach)).To(HaveField("Passed", true))
		Expect(bytes.Count(spy.links.Bytes(), make([]byte, 100))).To(BeNumerically(">", 450))
	})

	DescribeTable("is refused", func(keys, why string) {
		Expect(load(keys)).Error().To(MatchError(And(ContainSubstring("in/s.toml:3:"), ContainSubstring(why))))
	},
		Entry("if it is missing", `body_file = "none"`, "there is no file"), Entry("or empty", `body_file = "empty"`, "empty file"),
		Entry("or comes with a body", `body_file = "zeros", body = "text"`, "no body_file"),
	)
})

var _ = Describe("a message that goes by discovery", func() {
	network := []string{direct, set("qmgr.B", "undeliverable=dead-letter"), queueAtB("cryptor=aes"), `flow = [{ name = "f", from = "A", to = "Q@B", count = 1, batch = 1 }]`}

	It("is not dead-lettered when its Open is altered in the clear", func() {
		for _, r := range runSeeds(2000, append(network, faulting(`kind = "tamper", between = ["A", "B"], chance = "50%", at = 0, for = "20s"`))...).Runs {
			Expect(r.Flows[0].DeadLettered+r.Flows[0].Corrupted).To(BeZero(), "seed %d", r.Seed)
		}
	})

	It("is dead-lettered for an address that is wrong", func() {
		passes(append(network, set("flow.f", "to=Nowhere@B"), expecting(`dead_lettered = 1, reason = "unknown_queue"`))...)
	})
})
