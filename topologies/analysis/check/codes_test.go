package check_test

import (
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/topologies/analysis/check"
)

// example is a network with a gap, marked by a question mark. One filling raises a code, and one comes close.
type example struct {
	code           check.Code
	title, network string
	raising, close string
	// finding is the qmgr and object, and says is part of the detail or the fix.
	finding, says string
}

const (
	toB    = `connections = [{ name = "B" }]`
	toA    = `connections = [{ name = "A" }]`
	plainB = `{ name = "B", queues = [{ name = "Q" }] }`
	plainC = `{ name = "C", queues = [{ name = "Q" }] }`
	async  = `name = "Q", type = "remote", mode = "async"`
	store  = `name = "K", type = "store-and-forward"`
	home   = `name = "K", type = "home-server"`
	keeper = `{ name = "A", queues = [{ ` + store + `, destinations = ["B"] }] }`
	puller = `{ name = "B", ` + toA + `, queues = [{ name = "Q" }, { ` + home + `, qmgr = "A" }] }`
	viaB   = `connections = [{ name = "B" }, { name = "C", via = "B" }]`
	relayB = `{ name = "B", connections = [{ name = "C" }] }`
	relayD = `{ name = "D", connections = [{ name = "C" }] }`
)

func failingOver(fallback, queue string) string {
	return `{ name = "A", connections = [{ name = "B" }, { name = "D" }, { name = "C", via = ["B", ` + fallback + `] }], queues = [` + queue + `] }`
}

func qmgrs(tables ...string) string { return "qmgr = [\n" + strings.Join(tables, ",\n") + "]\n" }

const (
	certified     = `authenticator = "certificate"`
	bothListeners = `listeners = [{ channel = "peer" }, { channel = "client-server" }]`
)

func sendingToB(guard, server string) string {
	return `{ name = "A", ` + toB + `, queues = [{ ` + async + `, qmgr = "B", ` + guard + ` }]` + server + ` }`
}

func guardedB(guard, more string) string {
	return `{ name = "B", queues = [{ name = "Q", ` + guard + ` }]` + more + ` }`
}

var examples = []example{
	{check.TooWeak, "a cryptor of a lower rank", qmgrs(sendingToB(`cryptor = ?`, ``), guardedB(`cryptor = "3des"`, ``)), `"des"`, `"rc4"`, "B Q", "gives cryptor des"},
	{check.TooWeak, "another authenticator", qmgrs(sendingToB(`authenticator = ?`, ``), guardedB(certified, ``)), `"password"`, `"certificate"`, "B Q", "on A, authenticator certificate"},
	{check.TooWeak, "a pull", qmgrs(`{ name = "A", queues = [{ `+store+`, destinations = ["B"], cryptor = ? }] }`, puller), `"xor"`, `"none"`, "A K", "K on B gives no protection"},
	{check.ShutOut, "a remote queue's owner", qmgrs(sendingToB(certified, ``), guardedB(certified+`, allow = [?]`, ``)), `"C"`, `"A*"`, "B Q", "does not allow A"},
	{check.ShutOut, "a definition, but not a mere connection", qmgrs(`{ name = "A", `+toB+`, queues = [?] }`, guardedB(certified+`, allow = []`, ``)),
		`{ ` + async + `, qmgr = "B", ` + certified + ` }`, ``, "B Q", "Add A to its allow"},
	{check.ShutOut, "one member of a fleet", qmgrs(strings.Replace(sendingToB(certified, `, count = 12`), `"A"`, `"Van"`, 1), guardedB(certified+`, allow = [?]`, ``)),
		`"Van1*"`, `"Van*"`, "B Q", "does not allow Van2"},
	{check.NoCertificate, "a wrong PIN", qmgrs(sendingToB(certified, `, pin = ?`), guardedB(certified, `, certificate_server = { pins = [{ qmgr = "A", pin = "12" }] }`)),
		`"21"`, `"12"`, "A A", "its pin is not"},
	{check.NoCertificate, "no way to the server", qmgrs(sendingToB(certified, `, certificate_server = true`), guardedB(certified, `?`)), ``, `, ` + toA, "B B", "B has no connection for A"},
	{check.InTheClear, "a relay that forwards with no cryptor", qmgrs(`{ name = "A", `+viaB+`, queues = [{ `+async+`, qmgr = "C", cryptor = "aes" }] }`,
		`{ name = "B", connections = [{ name = "C" }], queues = [{ `+store+`, destinations = ["C"], forward_to = "C"? }] }`, plainC),
		``, `, cryptor = "xor"`, "B K", "from B to C in the clear"},
	{check.InTheClear, "a push, unless it is over a peer channel", qmgrs(`{ name = "A", `+viaB+`, queues = [{ `+async+`, qmgr = "C", cryptor = "aes" }] }`,
		`{ name = "B", connections = [{ name = "C", channel = ? }], queues = [{ `+store+`, destinations = ["C"], forward_to = "C" }] }`,
		`{ name = "C", `+bothListeners+`, queues = [{ name = "Q" }] }`), `"client-server"`, `"peer"`, "B K", "from B to C in the clear"},
	{check.InTheClear, "the one leg of a pull that is no peer channel", qmgrs(`{ name = "A", `+bothListeners+`, queues = [{ `+store+`, destinations = ["C"] }] }`,
		`{ name = "B", `+bothListeners+`, connections = [{ name = "A", channel = "peer" }] }`,
		`{ name = "C", connections = [{ name = "B", channel = ? }, { name = "A", via = "B" }], queues = [{ name = "Q", cryptor = "aes" }, { `+home+`, qmgr = "A" }] }`),
		`"client-server"`, `"peer"`, "B B", "from B to C in the clear"},
	{check.InTheClear, "publications for a protected queue", qmgrs(`{ name = "A", `+toB+` }`, `{ name = "B", parent = "A", `+toA+`, subscriptions = [{ name = "all", topic = "#", to = "Q" }], `+
		`queues = [{ name = "Q", cryptor = "aes" }, { name = "SYSTEM.BROKER.DEFAULT.STREAM", cryptor = ? }] }`), `"none"`, `"aes"`, "B all", "from A to B in the clear"},
	{check.ShutOut, "a subscription's copies", qmgrs(`{ name = "A", `+toB+`, subscriptions = [{ name = "all", topic = "#", to = "Q@B" }] }`, guardedB(certified+`, allow = [?]`, ``)),
		`"C"`, `"A"`, "A all", "does not allow A"},
	{check.Loop, "a circle of forward_to", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+store+`, destinations = ["C"], forward_to = "B" }] }`,
		`{ name = "B", connections = [{ name = "A" }, { name = "C" }], queues = [{ `+store+`, destinations = ["C"], forward_to = ? }] }`, plainC),
		`"A"`, `"C"`, "A K", "A > B > A"},
	{check.Loop, "a circle of via", qmgrs(`{ name = "A", connections = [{ name = "B" }, { name = "D", via = "C" }, { name = "C", via = ? }] }`, relayB, plainC),
		`"D"`, `"B"`, "A C", "leads back to it"},
	{check.Loop, "a circle of relays", qmgrs(`{ name = "A", `+viaB+` }`, `{ name = "B", connections = [{ name = "A" }, { name = "C"? }] }`, plainC),
		`, via = "A"`, ``, "A C", "are refused"},
	{check.Loop, "a circle of aliases", qmgrs(`{ name = "A", connections = [{ name = "X", aliases = ["Y"], host = "B" }] }`,
		`{ name = "B", connections = [{ name = "Y", aliases = ["X"], host = ? }] }`, `{ name = "C", aliases = ["Y"] }`),
		`"A"`, `"C"`, "A X", "goes round"},
	{check.NoRoute, "a broker that its parent cannot reach", qmgrs(`{ name = "A", connections = [?] }`, `{ name = "B", parent = "A", `+toA+` }`),
		``, `{ name = "B" }`, "B B", "from its parent cannot get there"},
	{check.NoRoute, "a broker that cannot reach its parent", qmgrs(`{ name = "A", `+toB+` }`, `{ name = "B", parent = "A", connections = [?] }`),
		``, `{ name = "A" }`, "B B", "for its parent cannot get there"},
	{check.NotPulled, "a broker that pulls nothing from its parent", qmgrs(`{ name = "A", queues = [{ `+store+`, destinations = ["*"] }] }`, `{ name = "B", parent = "A", `+toA+`, queues = [?] }`),
		``, `{ ` + home + `, qmgr = "A" }`, "B B", "Give B a home-server queue"},
	{check.UnknownQueue, "a subscription", qmgrs(`{ name = "A", `+toB+`, subscriptions = [{ name = "all", topic = "#", to = ? }] }`, plainB),
		`"R@B"`, `"Q@B"`, "A all", "Its copies cannot get there"},
	{check.NoRoute, "a relay with no way on", qmgrs(`{ name = "A", `+viaB+` }`, `{ name = "B", connections = [?] }`, plainC),
		``, `{ name = "C" }`, "A C", "B has no connection for C"},
	{check.NoRoute, "a remote queue with no connection", qmgrs(`{ name = "A", connections = [{ name = "B"? }], queues = [{ `+async+`, qmgr = "B" }] }`, plainB),
		`, alias_only = true, aliases = ["X"]`, ``, "A Q@B", "alias_only"},
	{check.NoRoute, "a via that names nothing, but not a name that only a via uses", qmgrs(`{ name = "A", connections = [{ name = "Line", host = "B" }, { name = "B", via = ? }] }`, plainB),
		`"Lime"`, `"Line"`, "A B", "no connection for Lime"},
	{check.NoRoute, "a pattern, but not a bare star", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+store+`, destinations = [?], forward_to = "B" }] }`, plainB, plainC),
		`"C*"`, `"*"`, "A K", "stay on K@A"},
	{check.NoRoute, "a bare star, for a name that a connection gives", qmgrs(`{ name = "A", connections = [{ name = "B" }?], queues = [{ `+store+`, destinations = ["*"], forward_to = "B" }] }`, plainB, plainC),
		`, { name = "C", via = "B" }`, ``, "A K", "B has no connection for C"},
	{check.NoRoute, "a fallback that names nothing", qmgrs(failingOver(`?`, ``), relayB, relayD, plainC), `"Dee"`, `"D"`, "A C", "never sends via Dee"},
	{check.Unreachable, "a fallback that cannot be dialled", qmgrs(failingOver(`"D"`, ``), relayB, `{ name = "D"?, connections = [{ name = "C" }] }`, plainC),
		`, role = "client"`, ``, "A D", "D is a client"},
	{check.NoRoute, "a fallback with no way on", qmgrs(failingOver(`"D"`, ``), relayB, `{ name = "D", connections = [?] }`, plainC),
		``, `{ name = "C" }`, "A C", "D has no connection for C"},
	{check.Loop, "a fallback that leads back to the queue", qmgrs(
		`{ name = "A", connections = [{ name = "B" }, { name = "Line", host = "C" }, { name = "C", via = ["Line", "B"] }], queues = [{ `+async+`, qmgr = "C" }] }`,
		`{ name = "B", connections = [{ name = "A" }, { name = "Line", host = "C" }, { name = "C", via = [?] }] }`, plainC),
		`"Line", "A"`, `"Line"`, "A C", "A > B > A"},
	{check.IdleFallback, "a queue that lists the first via", qmgrs(failingOver(`"D"`, `{ `+store+`, destinations = [?] }`), relayB, relayD, plainC),
		`"B"`, `"E"`, "A C", "only where it sends them"},
	{check.FailoverReorders, "two ways that store apart", qmgrs(failingOver(`"D"`, ``), relayB, `{ name = "D", connections = [{ name = "C" }], queues = [?] }`, plainC),
		`{ ` + async + `, qmgr = "C" }`, ``, "A C", "overtaken"},
	{check.MQeFailover, "a list in via", qmgrs(failingOver(`?`, ``), relayB, relayD, plainC), `"D"`, ``, "A C", "one via"},
	{check.DefaultLoop, "two stars that forward to each other", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+store+`, destinations = ["*"], forward_to = "B" }] }`,
		`{ name = "B", `+toA+`, queues = [{ `+store+`, destinations = [?], forward_to = "A" }] }`), `"*"`, `"A"`, "A K", "A > B > A"},
	{check.UnknownQueue, "a misspelt remote queue", qmgrs(`{ name = "A", `+toB+`, queues = [{ name = "Order", type = "remote", mode = "sync", qmgr = "B" }] }`,
		`{ name = "B", queues = [{ name = "Orders"? }] }`), ``, `, aliases = ["Order"]`, "A Order@B", `did you mean "Orders"?`},
	{check.UnknownQueue, "a missing queue, unless its owner is external", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+async+`, qmgr = "B" }] }`, `{ name = "B", ? }`),
		`undeliverable = "dead-letter"`, `external = true`, "A Q@B", "go to DeadLetterQ@B"},
	{check.Unreachable, "no such host", qmgrs(`{ name = "A", connections = [{ name = "Hub" }] }`, `{ name = "Hubb"? }`), ``, `, aliases = ["Hub"]`, "A Hub", `"Hubb"`},
	{check.Unreachable, "a client as host", qmgrs(`{ name = "A", `+toB+` }`, `{ name = "B", role = ? }`), `"client"`, `"gateway"`, "A B", "is a client"},
	{check.Unreachable, "no fitting adapter", qmgrs(`{ name = "A", `+toB+` }`, `{ name = "B", listeners = [{ adapter = ? }] }`), `"udp"`, `"tcp"`, "A B", "listener on tcp"},
	{check.Unreachable, "no fitting channel", qmgrs(`{ name = "A", role = ?, `+toB+` }`, `{ name = "B", role = "peer" }`), `"client"`, `"peer"`, "A B", "no client-server listener"},
	{check.Unreachable, "no link", qmgrs(`{ name = "A", `+toB+` }`, plainB, plainC) + `link = [{ between = ["A", ?] }]`, `"C"`, `"B"`, "A B", "no link joins"},
	{check.Unreachable, "a firewall", qmgrs(`{ name = "A", `+toB+` }`, plainB) + `link = [{ between = ["A", "B"], opened_by = ? }]`, `"B"`, `"A"`, "A B", "net.toml:4"},
	{check.NotPulled, "no home-server queue", qmgrs(keeper, `{ name = "B", `+toA+`, queues = [{ name = "Q" }?] }`),
		``, `, { ` + home + `, qmgr = "A" }`, "A K", "B has no home-server queue K"},
	{check.NotPulled, "a pattern that matches nobody", qmgrs(`{ name = "A", queues = [{ `+store+`, destinations = [?] }] }`, puller), `"b*"`, `"B*"`, "A K", "no queue manager answers"},
	{check.NothingToPull, "no such queue", qmgrs(`{ name = "A", queues = [{ name = ?, type = "store-and-forward", destinations = ["B"] }] }`, puller),
		`"L"`, `"K"`, "B K@A", "it is L that takes them"},
	{check.NothingToPull, "a queue that lists others", qmgrs(`{ name = "A", queues = [{ `+store+`, destinations = [?] }] }`, puller), `"C"`, `"B"`, "B K@A", "takes no messages for B"},
	{check.NothingToPull, "a queue that forwards", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+store+`, destinations = ["B"]? }] }`, puller),
		`, forward_to = "B"`, ``, "B K@A", "keeps none"},
	{check.NothingToPull, "no connection", qmgrs(keeper, `{ name = "B", connections = [?], queues = [{ `+home+`, qmgr = "A" }] }`), ``, `{ name = "A" }`, "B K@A", "no connection for A"},
	{check.AliasClash, "two connections' alias", qmgrs(`{ name = "A", connections = [{ name = "B", aliases = ["X"] }, { name = "C", aliases = [?] }] }`, plainB, plainC),
		`"X"`, `"Y"`, "A C", "has it too"},
	{check.AliasClash, "another connection's name", qmgrs(`{ name = "A", connections = [{ name = "B", aliases = [?] }, { name = "C" }] }`, plainB, plainC),
		`"C"`, `"B"`, "A B", "whose messages it takes"},
	{check.AliasClash, "another queue's name", qmgrs(`{ name = "A", queues = [{ name = "Q" }, { name = "R", aliases = [?] }] }`), `"Q"`, `"R"`, "A R", "means the queue Q"},
	{check.AliasClash, "two queue managers' alias, if it is dialled", qmgrs(`{ name = "A", connections = [{ name = "X"? }] }`, `{ name = "B", aliases = ["X"] }`, `{ name = "C", aliases = ["X"] }`),
		``, `, host = "C"`, "C C", "only ever reaches the first, B"},
	{check.HiddenDefinition, "a connection under a store", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+store+`, destinations = ["B"]? }] }`, puller),
		``, `, forward_to = "B"`, "A B", "K (net.toml:2) takes the messages for B first"},
	{check.HiddenDefinition, "a store under another", qmgrs(`{ name = "A", queues = [{ name = "L", type = "store-and-forward", destinations = ["*"] }, { `+store+`, destinations = [?] }] }`, puller),
		`"B*"`, `"B"`, "A K", "queue L"},
	{check.HiddenDefinition, "a remote queue under an alias", qmgrs(`{ name = "A", connections = [{ name = "B", aliases = ["X"] }], queues = [{ `+async+`, qmgr = ? }] }`, plainB),
		`"X"`, `"B"`, "A Q@X", "rewritten first"},
	{check.AliasHidesQMgr, "a queue manager's alias", qmgrs(`{ name = "A", aliases = [?] }`, plainB), `"B"`, `"X"`, "A A", "go to A instead"},
	{check.AliasHidesQMgr, "a connection's alias, unless it leads there", qmgrs(`{ name = "A", connections = [{ name = "X", aliases = ["B"], host = ? }] }`,
		`{ name = "B", aliases = ["X"] }`, `{ name = "C", aliases = ["X"] }`), `"C"`, `"B"`, "A X", "go to X instead"},
	{check.UnstagedRelay, "a relay that stores nothing", qmgrs(`{ name = "A", `+viaB+`, queues = [{ `+async+`, qmgr = "C" }] }`,
		`{ name = "B", connections = [{ name = "C" }], queues = [{ name = "Q", type = "remote", qmgr = "C", mode = ? }] }`, plainC), `"sync"`, `"async"`, "A Q@C", "A > B and B > C"},
	{check.VolatileStore, "a store on the way", qmgrs(`{ name = "A", storage = ?, `+toB+`, queues = [{ `+async+`, qmgr = "B" }] }`, plainB), `"reduced-disk"`, `"disk"`, "A A", "power loss"},
	{check.VolatileStore, "a last queue, unless nothing is defined to send to it", qmgrs(`{ name = "A", `+toB+`, queues = [?] }`, `{ name = "B", queues = [{ name = "Q", storage = "memory" }] }`),
		`{ ` + async + `, qmgr = "B" }`, ``, "B Q", "any restart"},
	{check.SizeShrinks, "a later limit", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+async+`, qmgr = "B", max_message_size = ? }] }`,
		`{ name = "B", queues = [{ name = "Q", max_message_size = 1000 }] }`), `1001`, `1000`, "A Q@B", "max_message_size = 1000"},
	{check.SizeShrinks, "the least of several limits", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+store+`, destinations = ["B"], forward_to = "B", max_message_size = ? }] }`,
		`{ name = "B", queues = [{ name = "Q", max_message_size = 500 }, { name = "R", max_message_size = 20 }, { name = "S", max_message_size = 300 }] }`), `1000`, `20`, "A K", "max_message_size = 20,"},
	{check.ExpiresBeforePoll, "a short expiry", qmgrs(`{ name = "A", queues = [{ `+store+`, destinations = ["B"], expiry = ? }] }`, puller), `"9s"`, `"11s"`, "A K", "every 10s"},
	{check.PutDisabled, "a queue that a remote queue stands for", qmgrs(`{ name = "A", `+toB+`, queues = [?] }`, `{ name = "B", queues = [{ name = "Q", put_disabled = true }] }`),
		`{ ` + async + `, qmgr = "B" }`, ``, "B Q", "stay on Q@A"},
	{check.PullsOnce, "a poll of 0", qmgrs(keeper, `{ name = "B", `+toA+`, queues = [{ `+home+`, qmgr = "A", poll = ? }] }`), `0`, `"1h"`, "B K@A", "until B next starts"},
	{check.HeldBack, "a schedule with no hours", qmgrs(`{ name = "A", `+toB+`, queues = [{ `+async+`, qmgr = "B", schedule = { depth = 5? } }] }`, plainB),
		``, `, hours = "22:00..06:00"`, "A Q@B", "wait for a trigger"},
	{check.BusyPeer, "two masters", qmgrs(`{ name = "A", role = "peer", `+toB+` }`, `{ name = "B", role = "peer" }`, `{ name = "C", role = "peer", connections = [{ name = "B", adapter = ? }] }`),
		`"tcp"`, `"udp"`, "B B", "A and C dial"},
	{check.BorrowedChannel, "a peer behind a firewall, unless the other polls", qmgrs(`{ name = "A", role = "peer", `+toB+` }`, `{ name = "B", role = "peer", `+toA+`, queues = [?] }`) +
		`link = [{ between = ["A", "B"], opened_by = "B" }]`, ``, `{ ` + home + `, qmgr = "A" }`, "A B", "while B has a channel open"},
	{check.UnusedAccept, "another object", qmgrs(`{ name = "A", `+toB+` }`) + `accept = [{ code = "unreachable", qmgr = "A", object = ?, why = "Soon." }]`, `"C"`, `"B"`, "A C", "No unreachable finding"},
	{check.UnusedAccept, "a misspelt code", qmgrs(`{ name = "A", `+toB+` }`) + `accept = [{ code = ?, why = "Soon." }]`, `"unreachabel"`, `"Unreachable"`, "* *", `"unreachable"?`},
	{check.NoReturnRoute, "a one-way connection", qmgrs(`{ name = "A", `+toB+` }`, `{ name = "B", queues = [{ name = "Q" }]? }`), ``, `, ` + toA, "B B", "messages by A"},
	{check.SinglePointOfFailure, "the only relay", qmgrs(`{ name = "A", connections = [{ name = "B" }, { name = "C", via = "B" }?] }`, relayB, `{ name = "C", aliases = ["X"], queues = [{ name = "Q" }] }`),
		``, `, { name = "X" }`, "B B", "no way round it: 1"},
	{check.MQeName, "a hyphen", qmgrs(`{ name = "A", queues = [{ name = ? }] }`), `"Q-1"`, `"Q_1.%a"`, "A Q-1", "Q-1"},
	{check.MQeName, "a dot at the end of an alias", qmgrs(`{ name = "A", aliases = [?] }`), `"X."`, `"X.Y"`, "A A", "name X."},
	{check.MQePattern, "a star", qmgrs(`{ name = "A", queues = [{ `+store+`, destinations = [?] }] }`, puller), `"B*"`, `"B"`, "A K", "B*"},
	{check.MQePullThrough, "pulling for another", qmgrs(`{ name = "A", connections = [?], queues = [{ `+store+`, destinations = ["B"] }] }`,
		`{ name = "B", connections = [{ name = "A" }, { name = "C" }], queues = [{ `+home+`, qmgr = "A" }] }`, plainC), `{ name = "C", via = "B" }`, ``, "B K@A", "messages for C"},
}

func (e example) findings(filling string, options check.Options) []*check.Finding {
	result := run(strings.Replace(e.network, "?", filling, 1), options)
	return slices.DeleteFunc(result.Findings, func(f *check.Finding) bool { return f.Code != e.code })
}

var _ = Describe("The code", func() {
	strict := check.Options{StrictMQe: true}
	for _, e := range examples {
		It(string(e.code)+" is raised for "+e.title, func() {
			Expect(e.findings(e.raising, strict)).To(ContainElement(Satisfy(func(f *check.Finding) bool {
				return string(f.QMgr)+" "+f.Object == e.finding && strings.Contains(f.Detail+f.Fix, e.says) && f.File == "net.toml" && f.Line > 1
			})))
			Expect(e.findings(e.close, strict)).To(BeEmpty())
			onlyIfStrict := len(e.findings(e.raising, check.Options{})) == 0
			Expect(onlyIfStrict).To(Equal(strings.HasPrefix(string(e.code), "mqe_")))
		})
	}

	It("has an example, and an entry in the docs", func() {
		page, err := os.ReadFile("../../../docs/check.md")
		Expect(err).NotTo(HaveOccurred())
		for _, rule := range check.Rules {
			Expect(slices.ContainsFunc(slices.Concat(examples, ibmExamples), func(e example) bool { return e.code == rule.Code })).To(BeTrue(), string(rule.Code))
			Expect(string(page)).To(ContainSubstring("\n| `%s` |", rule.Code))
		}
	})
})
