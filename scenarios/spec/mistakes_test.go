package spec_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// refusedOnce demands a single message, on the first line of the scenario or, for alone, the third.
func refusedOnce(f files, want string) {
	Expect(f.problems()).To(ConsistOf(And(MatchRegexp(`^s\.toml:[13]: `), ContainSubstring(want))))
}

func queue(keys string) files      { return alone("queues = [{ name = 'Q', " + keys + " }]") }
func connection(keys string) files { return alone("connections = [{ name = 'B', " + keys + " }]") }
func table(kind, keys string) files {
	return onNetwork(kind + " = [{ " + keys + " }]")
}
func flow(keys string) files { return table("flow", "from = 'Van*', to = 'Q', "+keys) }

var _ = DescribeTable("one mistake in a topology gives one message", refusedOnce,
	Entry("for a name with a space", table("qmgr", "name = 'Big Hub'"), "has ' ' in it"),
	Entry("for a name that a fleet has", table("qmgr", "name = 'Van2'"), `"Van2" is defined twice; the first is at network.toml:2`),
	Entry("for two fleets that overlap", table("qmgr", "name = 'X', count = 12 }, { name = 'X1', count = 2"), `"X11" is defined twice`),
	Entry("for a count in quotation marks", table("qmgr", "name = 'X', count = '5'"), "without quotation marks"),
	Entry("for a count of 0", table("qmgr", "name = 'X', count = 0"), "above 0"),
	Entry("for a table in single brackets", onNetwork("link.name = 'x'"), "write [[link]]"),
	Entry("for a key of the file below a header", alone("seed = 2"), "goes above the first [[table]]"),
	Entry("for listeners on a client", table("qmgr", "name = 'X', role = 'client', listeners = []"), "listeners means nothing here"),
	Entry("for a repeated listener", alone("listeners = [{}, { adapter = 'udp' }]"), "repeats the client-server listener on udp"),
	Entry("for a limit on a peer listener", alone("listeners = [{ channel = 'peer', max_channels = 2 }]"), "one master"),
	Entry("for a repeated connection", connection("host = 'C' }, { name = 'B'"), "defined twice"),
	Entry("for two forms of connection", connection("via = 'C', alias_only = true"), "via means nothing here"),
	Entry("for an indirect connection's adapter", connection("via = 'C', adapter = 'udp'"), "adapter means nothing here"),
	Entry("for a stream's packet size", connection("packet_size = 500"), `only for adapter = "udp"`),
	Entry("for a misspelt adapter", connection("adapter = 'upd', packet_size = 500"), `did you mean "udp"?`),
	Entry("for a timeout of 0", connection("timeout = 0"), "above 0"),
	Entry("for a repeated queue", queue("type = 'store-and-forward', destinations = ['B'] }, { name = 'Q'"), "defined twice"),
	Entry("for a built-in name on another type", alone("queues = [{ name = 'AdminQ', type = 'store-and-forward', destinations = ['B'] }]"), "defined twice"),
	Entry("for a missing mode", queue("type = 'remote', qmgr = 'B', max_depth = 5"), "a queue needs mode"),
	Entry("for a misspelt type", queue("typ = 'remote', qmgr = 'B', mode = 'sync'"), `did you mean "type"?`),
	Entry("for a depth where nothing is stored", queue("type = 'remote', qmgr = 'B', mode = 'sync', max_depth = 5"), "max_depth means nothing here"),
	Entry("for a home-server queue's priority", queue("type = 'home-server', qmgr = 'B', priority = 1"), "priority means nothing here"),
	Entry("for a priority of 10", queue("priority = 10"), "from 0 to 9"),
	Entry("for a link with one side", table("link", "between = ['Hub']"), "not a list of two"),
	Entry("for a link to itself", table("link", "between = ['Hub', 'H*']"), "no pair of different"),
	Entry("for a fleet without its star", table("link", "between = ['Van', 'Hub']"), `did you mean "Van*"?`),
	Entry("for an alias", table("link", "between = ['HQ', 'Hub']"), `only an alias; did you mean "Office"?`),
	Entry("for a firewall elsewhere", table("link", "between = ['Van*', 'Hub'], opened_by = 'Office'"), "neither end"),
	Entry("for a repeated link name", table("link", "name = 'radio', between = ['Bank', 'Hub']"), "defined twice"),
	Entry("for a burst below 1", table("link", "between = ['Bank', 'Hub'], burst = 0.5"), "1 to 1,000,000"),
)

var _ = DescribeTable("one mistake in a scenario gives one message", refusedOnce,
	Entry("for a flow with no end", flow(""), "needs count or until"),
	Entry("for a misspelt end", flow("unti = '1h'"), `did you mean "until"?`),
	Entry("for an end before the start", flow("start = '1s..1m', until = '1m'"), "not later than start"),
	Entry("for a range where none is allowed", flow("count = 1, every = '1s..2s'"), "every: "),
	Entry("for a default name that is taken", flow("name = 'flow2', count = 1 }, { from = 'Hub', to = 'Q', count = 1"), "its default, flow2, is taken"),
	Entry("for a pattern of targets", table("flow", "from = 'Hub', to = 'Q@Vna*', count = 1"), `did you mean "Van*"?`),
	Entry("for half an address", table("flow", "from = 'Hub', to = 'Q@', count = 1"), "lacks a name"),
	Entry("for a consumer of a remote queue", table("consumer", "queue = 'Readings@Van1'"), "matches no local queue"),
	Entry("for a consumer whose default name is taken", table("consumer", "name = 'consumer2', queue = 'Jobs@Van1' }, { queue = 'Jobs@Van2'"), "needs a name"),
	Entry("for a consumer with another's default name", table("consumer", "queue = 'Jobs@Van1' }, { name = 'consumer1', queue = 'Jobs@Van2'"), "defined twice"),
	Entry("for a misspelt queue", table("consumer", "queue = 'jobs@Van*'"), `did you mean "Jobs@Van*"?`),
	Entry("for a fault with no time", table("fault", "kind = 'crash', qmgr = 'Hub'"), "needs at or every"),
	Entry("for a misspelt kind", table("fault", "kind = 'clok', qmgr = 'Hub', at = 0, offset = '1h'"), `did you mean "clock"?`),
	Entry("for an instant that lasts", table("fault", "kind = 'bit-rot', qmgr = 'Hub', at = 0, for = '1s'"), "for means nothing here"),
	Entry("for a single fault's end", table("fault", "kind = 'crash', qmgr = 'Hub', at = 0, until = '1s'"), "until means nothing here"),
	Entry("for a pair with no link", table("fault", "kind = 'reset', between = ['Van*', 'Office'], at = 0"), "no pair of queue managers that a link joins"),
	Entry("for a degrade that changes nothing", table("fault", "kind = 'degrade', between = ['Van*', 'Hub'], at = 0"), "needs profile, latency"),
	Entry("for a backup yet to be made", table("fault", "kind = 'restore', qmgr = 'Hub', at = '1s..1m', backup_at = '2s'"), "no backup yet"),
	Entry("for two selectors", table("expect", "flow = '*', qmgr = 'Hub', sent = 1"), "selects flow and qmgr"),
	Entry("for nothing to judge", table("expect", "flow = '*'"), "no key to judge"),
	Entry("for another selector's key", table("expect", "peak_depth = 1"), "selects a queue"),
	Entry("for a misspelt selector", table("expect", "queu = 'Jobs', peak_depth = 1"), `did you mean "queue"?`),
	Entry("for a misspelt flow", table("expect", "flow = 'reading', sent = 1"), `did you mean "readings"?`),
	Entry("for a time with no unit", table("expect", "latency_max = '< 2'"), "lacks a unit"),
	Entry("for a route through nothing", table("expect", "route = ['Van1', 'Hib']"), `did you mean "Hub"?`),
	Entry("for delivery to an alias", table("expect", "delivered_to = 'Old@Office'"), "matches no local queue"),
)

var _ = DescribeTable("a mistake is not blamed again on what refers to it", refusedOnce,
	Entry("for a fleet's count", onNetwork("qmgr = [{ name = 'X', count = -1 }]", "link = [{ between = ['X*', 'Hub'] }]",
		"fault = [{ kind = 'reset', between = ['X1', 'Hub'], at = 0 }]"), "negative"),
	Entry("for a queue's name", onNetwork("qmgr = [{ name = 'X', queues = [{ nam = 'Q' }] }]", "consumer = [{ queue = 'Q@X' }]"), `"nam"`),
	Entry("for a link's side", onNetwork("link = [{ between = ['Bnak', 'Hub'] }]", "fault = [{ kind = 'reset', between = ['Bank', 'Hub'], at = 0 }]"), `"Bnak"`),
	Entry("for a list of faults", onNetwork("faults = [{ name = 'x' }]", "expect = [{ fault = 'x', fired = 1 }]"), `"faults"`),
	Entry("for a missing topology", files{"s.toml": "topology = 'netwrk.toml'\n" + oneFlow, "network.toml": network}, `did you mean "network.toml"?`),
	Entry("for no topology", files{"s.toml": oneFlow}, "there is no [[qmgr]]"),
)

var _ = DescribeTable("a listener's address is refused", refusedOnce,
	Entry("with no port", alone("listeners = [{ address = 'hub' }]"), "is not an address"),
	Entry("for a fleet", onNetwork("qmgr = [{ name = 'X', count = 2, listeners = [{ address = ':1881' }] }]"), "cannot be shared by a fleet"),
)

// onFleet puts a table on the first line of a scenario with 100,000 more queue managers.
func onFleet(line string) files {
	return onNetwork(line, "qmgr = [{ name = 'X', count = 100_000, queues = [{ name = 'Q' }] }]")
}

var _ = DescribeTable("input past a limit is refused",
	func(f files, of string) {
		Expect(f.problems()).To(ConsistOf(MatchRegexp(`^s\.toml:[13]: .*limit.*` + of)))
	},
	Entry("for a fleet", table("qmgr", "name = 'X', count = 9_000_000_000"), "queue managers"),
	Entry("for all fleets", table("qmgr", "name = 'X', count = 999_999"), "queue managers"),
	Entry("for a fleet's definitions", table("qmgr", "name = 'X', count = 900_000, queues = ["+repeat(30, "{ name = 'Q%d' },")+"]"), "queues and connections"),
	Entry("for a name", table("qmgr", "name = '"+strings.Repeat("x", 129)+"'"), "128 characters"),
	Entry("for links", onFleet("link = [{ between = ['*', '*'] }]"), "linked pairs"),
	Entry("for a fault's pairs", onNetwork("fault = [{ kind = 'reset', between = ['*', '*'], at = 0 }]",
		"qmgr = [{ name = 'X', count = 10_000 }]", "link = [{ between = ['*', '*'] }]"), "steps"),
	Entry("for patterns", onFleet("expect = [{ qmgr = '"+strings.Repeat("*", 128)+"', peak_disk = 1 }, { qmgr = '"+strings.Repeat("*", 128)+"', peak_disk = 1 }]"), "steps"),
	Entry("for messages", onFleet("flow = [{ from = 'X*', to = 'Q', count = 10_000 }]"), "messages"),
	Entry("for messages until a time", flow("until = '30d', every = 0"), "messages"),
	Entry("for a flow's length", flow("count = 4000, every = '1d'"), "10 years"),
	Entry("for a message's size", flow("count = 1, size = '1GB'"), "100 MiB"),
	Entry("for a retry", flow("count = 1, retry = '1ns'"), "1ms"),
	Entry("for workers", onFleet("consumer = [{ queue = 'Q', workers = 100 }]"), "workers"),
	Entry("for firings", onFleet("fault = [{ kind = 'crash', qmgr = '*', every = '1ms' }]"), "firings"),
)

var _ = It("takes 100 million messages from 100,000 queue managers", func() {
	Expect(onFleet("flow = [{ from = 'X*', to = 'Q@X*', count = 1000 }]").load().Flows[0].Targets).To(HaveLen(100_000))
})

var _ = It("reports the mistakes of both files at once, each on its own line", func() {
	f := files{
		"s.toml":       "topology = 'network.toml'\nsed = 1\n[[flow]]\nfrom = 'hub'\nto = 'Q'\ncount = 1\nevery = 5",
		"network.toml": strings.Replace(network, "max_depth", "max_dept", 1),
	}
	Expect(f.problems()).To(Equal([]string{
		`network.toml:20: a queue has no key "max_dept"; did you mean "max_depth"?`,
		`s.toml:2: the file has no key "sed"; did you mean "seed"?`,
		`s.toml:4: from: "hub" matches no queue manager; did you mean "Hub"?`,
		`s.toml:7: every: 5 lacks a unit; write "5ms" or "5s"`,
	}))
})
