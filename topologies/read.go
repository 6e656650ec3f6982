package topologies

import (
	"strconv"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// The limits on a topology.
const (
	MaxQMgrs = 1_000_000
	// MaxDefinitions bounds the queues and connections, counted for each member of a fleet.
	MaxDefinitions = 20_000_000
	// MaxLinkPairs bounds the pairs that link tables match. A pair costs nothing until it is used.
	MaxLinkPairs = 1_000_000_000
)

// TableKinds are the lists of tables that make a topology.
var TableKinds = []string{"qmgr", "link"}

// Draft gathers a topology's tables from one or more files. The zero Draft is empty.
type Draft struct {
	// Scripts reads IBM MQ's scripts, and Overrides fills their variables.
	Scripts   mqsc.Network
	Overrides *tomlfile.Overrides

	roots, qmgrs, links, accepts []*tomlfile.Table
	// defines are those of whole files.
	defines tomlfile.Defines
	ibm     map[defs.Name]*ibmTables
	// models has an entry for each table of an IBM MQ queue manager.
	models []*ibmTables
	hosts  map[mqsc.Address]defs.Name
}

// Take asks a file for its tables, which come after those of earlier files.
func (d *Draft) Take(root *tomlfile.Table) {
	d.roots = append(d.roots, root)
	d.qmgrs = append(d.qmgrs, root.Tables("qmgr", "[[qmgr]]")...)
	d.links = append(d.links, root.Tables("link", "[[link]]")...)
	d.accepts = append(d.accepts, root.Tables("accept", "[[accept]]")...)
}

// Read builds the topology, once the files' root tables are closed. If it adds to the report, the
// topology is only good for finding further mistakes.
func (d *Draft) Read(report *source.Report) *Matcher {
	m := newMatcher(report)
	for _, root := range d.roots {
		m.doubts.links = m.doubts.links || !root.Sound("link", "topology")
		if !root.Sound("qmgr", "topology") {
			m.doubtNames("")
		}
	}
	if len(d.qmgrs) == 0 && m.doubts.prefixes == nil {
		report.Add(d.roots[0].At, `there is no [[qmgr]]; define the queue managers here, or in the file that topology = "..." names`)
		m.doubtNames("")
	}
	m.readFleets(d)
	m.checkParents()
	m.readLinks(d.links, d.Overrides)
	m.Accepts = readAccepts(d.accepts)
	return m
}

// fleet is one [[qmgr]] table.
type fleet struct {
	name    defs.Name
	count   int64 // 0 for a single queue manager, whose name has no number
	model   *Model
	namedAt source.Position
}

func (m *Matcher) readFleets(d *Draft) {
	members := tomlfile.Quota{Limit: MaxQMgrs, Of: "queue managers"}
	definitions := tomlfile.Quota{Limit: MaxDefinitions, Of: "queues and connections, counted for each member of a fleet"}
	for _, t := range d.qmgrs {
		f := fleet{namedAt: t.Where("name")}
		if tomlfile.Need(t, "name", &f.name, tomlfile.Name); d.isIBM(t, f.name) {
			m.readIBM(d, t, f)
			continue
		}
		tomlfile.Read(t, "count", &f.count, tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), MaxQMgrs, "queue managers"))
		if f.model = m.readModel(t); f.count > 0 {
			f.model.Fleet = f.name
		}
		size, each := max(f.count, 1), len(f.model.Defs.Queues)+len(f.model.Defs.Connections)
		if t.Sound("name", "count") && members.Charge(t, "count", size, 1) && definitions.Charge(t, "count", size, int64(each)) {
			m.fleets = append(m.fleets, f)
		} else {
			m.doubtNames(f.name)
		}
	}
	account := d.finishScripts(m.report)
	m.Topology = unlinked(spellOut(m.fleets, members.Used()))
	m.MQSC = account
	m.reportRepeats()
	m.checkCertification()
}

func spellOut(fleets []fleet, room int64) []QMgr {
	qmgrs := make([]QMgr, 0, room)
	for _, f := range fleets {
		if f.count == 0 {
			qmgrs = append(qmgrs, QMgr{f.name, f.model})
		}
		name := append(make([]byte, 0, len(f.name)+8), f.name...)
		for i := range f.count {
			qmgrs = append(qmgrs, QMgr{defs.Name(strconv.AppendInt(name, i+1, 10)), f.model})
		}
	}
	return qmgrs
}

// reportRepeats complains once about each table that repeats a name.
func (m *Matcher) reportRepeats() {
	type clash struct {
		name  defs.Name
		first *Model
	}
	clashes := map[*Model]clash{}
	for first, again := range m.index.names.Repeats() {
		if _, known := clashes[m.QMgrs[again].Model]; !known {
			clashes[m.QMgrs[again].Model] = clash{m.QMgrs[first].Name, m.QMgrs[first].Model}
		}
	}
	for _, f := range m.fleets {
		if c, found := clashes[f.model]; found {
			m.report.Add(f.namedAt, "queue manager %q is defined twice; the first is at %v", c.name, c.first.Defs.At)
		}
	}
}

func (m *Matcher) readModel(t *tomlfile.Table) *Model {
	model := newModel(t.At)
	q := &model.Defs
	tomlfile.Read(t, "aliases", &q.Aliases, names)
	tomlfile.Read(t, "role", &q.Role, tomlfile.Word[defs.Role](defs.RoleWords))
	tomlfile.Read(t, "undeliverable", &q.Undeliverable, tomlfile.Word[defs.Policy](defs.PolicyWords))
	readMachine(t, model)
	t.Skip(scriptKeys...) // so that a slip for one of them is known for what it is
	t.When("role", q.Role != defs.Client, "a server or a peer; a client cannot be called", func() {
		q.Listeners = readListeners(t, q.Role, model.Site.addressReader(t))
	})
	q.Connections = readConnections(t.Tables("connections", "a connection"), q.Role)
	queues := t.Tables("queues", "a queue")
	soundQueues := readQueues(queues, q)
	readServices(t, q, queues, soundQueues)
	readCertification(t, q)
	t.Close()
	if !soundQueues || !t.Sound("queues", "external", "mqsc", "script") {
		m.catalogues[model] = &catalogue{doubtful: true}
	}
	return model
}

func newModel(at source.Position) *Model {
	return &Model{Defs: defs.QMgr{At: at, StorageAt: at}, Disk: DefaultDisk}
}

// readMachine reads the keys that MQe and IBM MQ queue managers share.
func readMachine(t *tomlfile.Table, model *Model) {
	if tomlfile.Read(t, "storage", &model.Defs.Storage, tomlfile.Word[defs.Storage](defs.StorageWords)) {
		model.Defs.StorageAt = t.Where("storage")
	}
	tomlfile.Read(t, "external", &model.Defs.External, tomlfile.Bool)
	tomlfile.Read(t, "sync_time", &model.Disk.SyncTime, tomlfile.Duration)
	tomlfile.Read(t, "write_back", &model.Disk.WriteBack, tomlfile.Duration)
	tomlfile.Read(t, "archive", &model.Site.Archive, tomlfile.Demand(tomlfile.Text, func(path string) bool { return path != "" }, "must name a folder"))
	tomlfile.Read(t, "disk_size", &model.Disk.Size, tomlfile.Positive(tomlfile.Size))
}

func names(v *tomlfile.Value) ([]defs.Name, error) { return tomlfile.List(tomlfile.Name[defs.Name])(v) }
