package mqsc

import (
	"strings"
	"sync"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// attribute is a keyword of DEFINE and ALTER.
type attribute struct {
	kinds kind
	// set is nil if the attribute has no bearing on delivery.
	set  setter
	flag bool
	// number is shared by the keywords of which a command may give only one.
	number int
}

// vocabulary is every attribute, by keyword.
type vocabulary map[string]*attribute

const (
	mostCount   = 999_999_999
	mostSeconds = 999_999
	mostBytes   = 104_857_600
)

var attributes = sync.OnceValue(func() vocabulary {
	v := vocabulary{}
	v.addQueues()
	v.addClusters()
	v.addChannels()
	v.addOthers()
	v.addServices()
	v.addGaps()
	v.addInert()
	return v
})

func (v vocabulary) add(keyword string, kinds kind, set setter) *attribute {
	v[keyword] = &attribute{kinds: kinds, set: set, number: len(v)}
	return v[keyword]
}

// addFlag adds a keyword that has no value, and its NO form.
func (v vocabulary) addFlag(keyword string, kinds kind, on, off setter) {
	first, second := v.add(keyword, kinds, on), v.add("NO"+keyword, kinds, off)
	first.flag, second.flag, second.number = true, true, first.number
}

func (v vocabulary) addQueues() {
	v.add("PUT", queues, either("ENABLED DISABLED", func(o *object) *bool { return &o.queue.PutDisabled }))
	v.add("GET", storing|qalias, either("ENABLED DISABLED", func(o *object) *bool { return &o.queue.GetDisabled }))
	v.add("DEFPSIST", queues, either("NO YES", func(o *object) *bool { return &o.queue.Persistent }))
	v.add("DEFPRTY", queues, level(func(o *object, n int) { o.queue.Priority = n }))
	v.add("USAGE", storing, either("NORMAL XMITQ", func(o *object) *bool { return &o.queue.Transmission }))
	v.add("MAXDEPTH", storing, number(0, mostCount, func(o *object, n int64) { o.queue.MaxDepth = n }))
	v.add("MSGDLVSQ", storing, either("PRIORITY FIFO", func(o *object) *bool { return &o.queue.FIFO }))
	v.add("NPMCLASS", storing, either("NORMAL HIGH", func(o *object) *bool { return &o.queue.KeepsFast }))
	v["TARGQ"] = v.add("TARGET", qalias, name(func(o *object) *defs.Name { return &o.queue.Target }))
	v.add("TARGTYPE", qalias, either("QUEUE TOPIC", func(o *object) *bool { return &o.queue.ToTopic }))
	v.add("RNAME", qremote, upTo(maxName, func(o *object, s string) { o.queue.RemoteName = defs.Name(s) }))
	v.add("RQMNAME", qremote, name(func(o *object) *defs.Name { return &o.queue.RemoteQMgr }))
	v.add("XMITQ", qremote|sender|server, name(func(o *object) *defs.Name { return &o.queue.XmitQ }))

	trigger := func(on bool) setter { return text(func(o *object, _ string) { o.queue.Trigger.On = on }) }
	v.addFlag("TRIGGER", storing, trigger(true), trigger(false))
	v.add("TRIGTYPE", storing, word("FIRST EVERY DEPTH NONE", func(o *object, n int) { o.queue.Trigger.Type = defs.TriggerType(n) }))
	v.add("TRIGDPTH", storing, number(1, mostCount, func(o *object, n int64) { o.queue.Trigger.Depth = n }))
	v.add("TRIGMPRI", storing, level(func(o *object, n int) { o.queue.Trigger.Priority = n }))
	v.add("TRIGDATA", storing, text(func(o *object, s string) { o.queue.Trigger.Channel = defs.Name(s) }))
	v.add("INITQ", storing, name(func(o *object) *defs.Name { return &o.queue.Trigger.InitQ }))
	v.add("PROCESS", storing, name(func(o *object) *defs.Name { return &o.process }))
}

func level(set func(*object, int)) setter {
	return number(0, defs.Levels-1, func(o *object, n int64) { set(o, int(n)) })
}

func (v vocabulary) addClusters() {
	cluster, list := name(func(o *object) *defs.Name { return &o.cluster }), name(func(o *object) *defs.Name { return &o.clusterList })
	v.add("CLUSTER", advertised|clusterChannels, cluster)
	v.add("CLUSNL", advertised|clusterChannels, list)
	v.add("REPOS", qmgr, cluster)
	v.add("REPOSNL", qmgr, list)
	v.add("DEFBIND", advertised, word("OPEN NOTFIXED GROUP", func(o *object, n int) { o.queue.Bind = defs.Bind(n) }))
	v.add("CLWLRANK", advertised|clusterChannels, level(func(o *object, n int) { o.queue.Rank, o.channel.Rank = n, n }))
	v.add("CLWLPRTY", advertised|clusterChannels, level(func(o *object, n int) { o.queue.ClusterPriority, o.channel.ClusterPriority = n, n }))
	v.add("CLWLUSEQ", qlocal|qmgr, word("QMGR LOCAL ANY", func(o *object, n int) { o.queue.UseQueue = defs.UseQueue(n) }))
	v.add("CLWLWGHT", clusterChannels, number(1, 99, func(o *object, n int64) { o.channel.Weight = int(n) }))
	v.add("NETPRTY", clusterChannels, level(func(o *object, n int) { o.channel.NetworkPriority = n }))
	v.add("CLCHNAME", storing, text(func(o *object, s string) { o.queue.ClusterChannel = s }))
	v.add("CLWLMRUC", qmgr, number(1, mostCount, func(o *object, n int64) { o.manager.RecentChannels = n }))
	v.add("DEFCLXQ", qmgr, either("SCTQ CHANNEL", func(o *object) *bool { return &o.manager.QueuePerChannel }))
}

func (v vocabulary) addChannels() {
	count := func(field func(*defs.IBMChannel) *defs.Retry) setter {
		return number(0, mostCount, func(o *object, n int64) { field(&o.channel).Count = n })
	}
	// IBM MQ accepts a longer interval than it will wait.
	interval := func(unit time.Duration, field func(*defs.IBMChannel) *defs.Retry) setter {
		return number(0, mostCount, func(o *object, n int64) {
			field(&o.channel).Interval = min(time.Duration(n)*unit, mostSeconds*time.Second)
		})
	}
	short := func(c *defs.IBMChannel) *defs.Retry { return &c.Short }
	long := func(c *defs.IBMChannel) *defs.Retry { return &c.Long }
	message := func(c *defs.IBMChannel) *defs.Retry { return &c.Message }
	v.add("SHORTRTY", sending, count(short))
	v.add("SHORTTMR", sending, interval(time.Second, short))
	v.add("LONGRTY", sending, count(long))
	v.add("LONGTMR", sending, interval(time.Second, long))
	v.add("MRRTY", receiving, count(message))
	v.add("MRTMR", receiving, interval(time.Millisecond, message))
	v.add("CONNAME", sending|requester, upTo(maxConnectionName, func(o *object, s string) { o.channel.ConnectionName = s }))
	v.add("NPMSPEED", messageChannels, either("NORMAL FAST", func(o *object) *bool { return &o.channel.Fast }))
	v.add("USEDLQ", messageChannels, either("NO YES", func(o *object) *bool { return &o.channel.UseDeadQ }))
	v.add("HBINT", messageChannels, number(0, mostSeconds, func(o *object, n int64) { o.channel.Heartbeat = time.Duration(n) * time.Second }))
	v.add("DISCINT", sending, number(0, mostSeconds, func(o *object, n int64) { o.channel.Disconnect = time.Duration(n) * time.Second }))
}

func (v vocabulary) addOthers() {
	v.add("MAXMSGL", storing|messageChannels|qmgr, number(0, mostBytes, func(o *object, n int64) { o.queue.MaxMessageSize = units.Size(n) }))
	v.add("DEADQ", qmgr, name(func(o *object) *defs.Name { return &o.manager.DeadQ }))
	v.add("DEFXMITQ", qmgr, name(func(o *object) *defs.Name { return &o.manager.DefaultXmitQ }))
	v.add("CHAD", qmgr, either("DISABLED ENABLED", func(o *object) *bool { return &o.manager.autoDefines }))
	v.add("CHLAUTH", qmgr, either("DISABLED ENABLED", func(o *object) *bool { return &o.manager.checksChannels }))
	v.add("NAMES", namelist, setNames)
	v.add("USERDATA", process, text(func(o *object, s string) { o.userData = defs.Name(s) }))
	v.add("CONTROL", listener, word("MANUAL QMGR STARTONLY", func(o *object, n int) { o.automatic = n > 0 }))
	v.add("PORT", listener, number(0, 65535, func(o *object, n int64) { o.port = n }))
}

func (v vocabulary) addInert() {
	v.addFlag("REPLACE", anyKind&^qmgr, nil, nil)
	v.addFlag("SHARE", storing, nil, nil)
	v.addFlag("HARDENBO", storing, nil, nil)
	v.add("FORCE", queues|qmgr, nil).flag = true
	for _, group := range inert {
		for keyword := range strings.FieldsSeq(group.keywords) {
			if known := v[keyword]; known != nil {
				known.kinds |= group.kinds
			} else {
				v.add(keyword, group.kinds, nil)
			}
		}
	}
}
