package mqsc

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

// Feature is something of IBM MQ that could affect delivery, and that is not modelled.
type Feature string

const (
	exits          Feature = "channel exits"
	workloadExits  Feature = "cluster workload exits"
	channelRules   Feature = "channel authentication rules"
	sharingGroups  Feature = "queue-sharing groups"
	authority      Feature = "authority checks on channels"
	tls            Feature = "TLS handshakes"
	conversion     Feature = "conversions of data by channels"
	wrapping       Feature = "limits on sequence numbers"
	streaming      Feature = "streaming queues"
	expiryCaps     Feature = "caps on expiry"
	asyncPuts      Feature = "asynchronous puts"
	policies       Feature = "message security policies"
	selectors      Feature = "selectors that ask for more than equal values"
	topicOptions   Feature = "options of topics and subscriptions"
	remoteBackouts Feature = "backout queues that are not local"
	stoppedParts   Feature = "stopped listeners and channel initiators"
	clusterOrders  Feature = "commands on automatic cluster channels and members"
	addressLists   Feature = "failovers through a list of addresses"
	manualStarts   Feature = "restarts without a listener"
	depthTriggers  Feature = "details of depth triggers"
	batchWaits     Feature = "waits for a batch to fill"
	capacities     Feature = "limits on channels and queue files"
	transports     Feature = "transports other than TCP"
	newAttributes  Feature = "attributes that this version does not know"
)

// These matter only under faults, so no script brings them in.
const (
	RepositoryOutages  Feature = "outages of cluster repositories"
	SequenceMismatches Feature = "mismatches of sequence numbers"
)

// gap is an attribute that brings in a feature, unless it is blank or has a harmless value.
type gap struct {
	keyword string
	feature Feature
	// It is allowed on some kinds, and matters on some of those.
	allowed, matters kind
	harmless         string
}

// gaps are numbered by the bits of object.unmodelled.
var gaps = [...]gap{
	{"MSGEXIT", exits, channels, channels, ""},
	{"SCYEXIT", exits, channels, channels, ""},
	{"SENDEXIT", exits, channels, channels, ""},
	{"RCVEXIT", exits, channels, channels, ""},
	{"MREXIT", exits, channels, channels, ""},
	{"CHADEXIT", exits, qmgr, qmgr, ""},
	{"CLWLEXIT", workloadExits, qmgr, qmgr, ""},
	{"QSGDISP", sharingGroups, anyKind, queues | channels, "QMGR"},
	{"CMDSCOPE", sharingGroups, anyKind, anyKind, ""},
	{"DEFCDISP", sharingGroups, channels, channels, "PRIVATE"},
	{"IGQ", sharingGroups, qmgr, qmgr, "DISABLED"},
	{"MCAUSER", authority, channels, receiving, ""},
	{"PUTAUT", authority, channels, receiving, "DEF"},
	{"SSLCIPH", tls, channels, channels, ""},
	{"CONVERT", conversion, channels, sending, "NO"},
	{"SEQWRAP", wrapping, channels, channels, "999999999"},
	{"STREAMQ", streaming, storing, storing, ""},
	{"CAPEXPRY", expiryCaps, queues, queues, "NOLIMIT"},
	{"CUSTOM", expiryCaps, queues | qmgr, queues, ""},
	{"DEFPRESP", asyncPuts, queues, queues, "SYNC"},
	{"SCHINIT", stoppedParts, qmgr, qmgr, "QMGR"},
	{"BATCHINT", batchWaits, channels, sending, "0"},
	{"MAXCHL", capacities, qmgr, qmgr, "200"},
	{"ACTCHL", capacities, qmgr, qmgr, "200"},
	{"MAXFSIZE", capacities, queues, storing, "DEFAULT"},
	{"PSMODE", topicOptions, qmgr, qmgr, "ENABLED"},
	{"TRPTYPE", transports, channels | listener, channels, "TCP"},
}

func (v vocabulary) addGaps() {
	for bit, g := range gaps {
		v.add(g.keyword, g.allowed, func(o *object, value string) error {
			value = strings.Trim(value, "', \t")
			if o.unmodelled &^= 1 << bit; value != "" && !strings.EqualFold(value, g.harmless) && o.kind&g.matters != 0 {
				o.unmodelled |= 1 << bit
			}
			return nil
		})
	}
}

// use is where a queue manager first uses a feature, and how often it does.
type use struct {
	feature Feature
	what    string
	at      source.Position
	count   int64
}

func (m *Manager) noteUse(f Feature, what string, at source.Position) {
	place := slices.IndexFunc(m.uses, func(u use) bool { return u.feature == f })
	if place < 0 {
		place, m.uses = len(m.uses), append(m.uses, use{f, strings.Clone(what), at, 0})
	}
	m.uses[place].count++
}

// noteGaps notes the features that the objects use, as they stand after the last command.
func (m *Manager) noteGaps(own *settings) {
	for o := range m.objects.all(anyKind&^clientChannel | subjects) {
		if defs.IsSystem(o.name) {
			continue
		}
		if f, attribute := o.gap(); f != "" {
			m.noteUse(f, attribute+o.title(), o.at)
		}
		if to := m.objects.get(qlocal, o.queue.BackoutQueue); to != nil && to.kind == qremote && o.queue.BackoutThreshold > 0 {
			m.noteUse(remoteBackouts, "BOQNAME on "+o.title(), o.at)
		}
		for left := o.unmodelled; left != 0; left &= left - 1 {
			g := gaps[bits.TrailingZeros32(left)]
			m.noteUse(g.feature, g.keyword+" on "+o.title(), o.at)
		}
	}
	m.noteManualListeners()
	for _, u := range m.uses {
		if u.feature != channelRules || own.checksChannels {
			m.note(u.note())
		}
	}
}

// gap is a feature that the object brings in by what it is, or by an attribute that is otherwise modelled.
func (o *object) gap() (f Feature, attribute string) {
	switch trigger := o.queue.Trigger; {
	case o.kind&subjects != 0:
		return o.subjectGap()
	case o.kind == listener && o.channel.Stopped:
		return stoppedParts, ""
	case o.kind == qlocal && o.queue.Transmission && trigger.On && trigger.Type == defs.TriggerDepth:
		return depthTriggers, "TRIGTYPE(DEPTH) on "
	case o.kind&channels != 0 && len(dialled(o.channel.ConnectionName)) > 1:
		return addressLists, "CONNAME on "
	}
	return "", ""
}

// noteManualListeners is for a queue manager that others call, whose listeners all wait for an operator after a restart.
func (m *Manager) noteManualListeners() {
	var manual *object
	for o := range m.objects.all(listener) {
		if o.automatic {
			return
		}
		if manual == nil && !defs.IsSystem(o.name) {
			manual = o
		}
	}
	for o := range m.objects.all(receiving | server) {
		if manual != nil && !defs.IsSystem(o.name) {
			m.noteUse(manualStarts, "CONTROL(MANUAL) on "+manual.title(), manual.at)
			return
		}
	}
}

func (u use) note() Note {
	where := u.what
	if u.count > 1 {
		where += fmt.Sprintf(", and %s more", units.FormatCount(u.count-1))
	}
	return u.feature.Note("", where, u.at)
}

// Note says that the feature is not modelled, and where a queue manager needs it.
func (f Feature) Note(qmgr defs.Name, where string, at source.Position) Note {
	return Note{
		Code: NotModelled, QMgr: qmgr, Object: strings.ReplaceAll(string(f), " ", "_"), File: at.File, Line: at.Line,
		Detail: fmt.Sprintf("%s%s are not modelled: %s.", strings.ToUpper(string(f[:1])), f[1:], where),
		Fix:    "Test them on a real queue manager: no result here says anything of them.",
	}
}

func (o *object) title() string { return strings.TrimSpace(o.kind.String() + " " + string(o.name)) }
