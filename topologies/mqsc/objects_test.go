package mqsc_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

const everything = `
DEFINE NAMELIST(BOTH) NAMES(EAST, 'West')
DEFINE PROCESS(STARTER) USERDATA('A.B')
ALTER QMGR DEADQ(DLQ) DEFXMITQ(X) MAXMSGL(99999) REPOSNL(BOTH) CLWLUSEQ(ANY) CLWLMRUC(3) DEFCLXQ(CHANNEL)
DEFINE QLOCAL(X) USAGE(XMITQ) PUT(DISABLED) GET(DISABLED) DEFPSIST(YES) DEFPRTY(3) MAXDEPTH(4) MAXMSGL(5) +
  MSGDLVSQ(FIFO) NPMCLASS(HIGH) CLCHNAME('EAST.*') CLUSNL(BOTH) DEFBIND(GROUP) CLWLRANK(6) CLWLPRTY(7) CLWLUSEQ(LOCAL) +
  TRIGGER TRIGTYPE(DEPTH) TRIGDPTH(8) TRIGMPRI(9) INITQ(I) PROCESS(STARTER) +
  BOTHRESH(2) BOQNAME(B) QDEPTHHI(70) QDEPTHLO(30) QDPHIEV(ENABLED) QDPMAXEV(DISABLED)
DEFINE TOPIC(T) TOPICSTR('a/b') DEFPSIST(YES) PUB(DISABLED)
DEFINE SUB('any name') TOPICOBJ(T) TOPICSTR('#') DEST(D) DESTQMGR(M) SELECTOR('a = ''x'' and b=2')
ALTER QMGR PARENT(P) PERFMEV(ENABLED) CHLEV(ENABLED)
DEFINE QALIAS(A) TARGQ(R)
DEFINE QREMOTE(R) RNAME(N) RQMNAME(M) XMITQ(X)
DEFINE CHANNEL(C) CHLTYPE(CLUSRCVR) CONNAME('h(1)') CLUSTER(EAST) MAXMSGL(1) NPMSPEED(NORMAL) USEDLQ(NO) HBINT(2) DISCINT(3) +
  SHORTRTY(4) SHORTTMR(5) LONGRTY(6) LONGTMR(7) MRRTY(8) MRTMR(9) CLWLRANK(1) CLWLPRTY(2) CLWLWGHT(3) NETPRTY(4)
STOP CHANNEL(C)
SUSPEND QMGR CLUSNL(BOTH)
RESUME QMGR CLUSTER(EAST)
`

const aSender = "DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME(FAR) REPLACE\n"

var _ = Describe("objects", func() {
	It("have every attribute that is given", func() {
		o, both := read(everything), []defs.Name{"EAST", "West"}
		d := unplaced(o.own())
		Expect(d.Queues[len(d.Queues)-3:]).To(Equal([]defs.IBMQueue{
			{
				Name: "X", Transmission: true, PutDisabled: true, GetDisabled: true, Persistent: true, Priority: 3, MaxDepth: 4, MaxMessageSize: 5,
				FIFO: true, KeepsFast: true, ClusterChannel: "EAST.*", Clusters: both, Bind: defs.BindOnGroup, Rank: 6, ClusterPriority: 7, UseQueue: defs.UseLocal,
				Trigger:    defs.Trigger{On: true, Type: defs.TriggerDepth, Depth: 8, Priority: 9, InitQ: "I", Channel: "A.B"},
				HasProcess: true, BackoutThreshold: 2, BackoutQueue: "B", Events: defs.DepthEvents{High: 70, Low: 30, Enabled: defs.DepthHigh.Set()},
			},
			{Name: "A", Type: defs.QAlias, Target: "R"},
			{Name: "R", Type: defs.QRemote, RemoteName: "N", RemoteQMgr: "M", XmitQ: "X"},
		}))
		d.Queues = nil
		Expect(d).To(Equal(defs.IBM{
			DeadQ: "DLQ", DefaultXmitQ: "X", MaxMessageSize: 99999, Repositories: both, Suspended: both[1:], UseAnyQueue: true, RecentChannels: 3, QueuePerChannel: true,
			Topics: []defs.IBMTopic{
				{Name: "SYSTEM.BASE.TOPIC", Persistent: defs.Off, Publishing: defs.On}, {Name: "T", Topic: "a/b", Persistent: defs.On, Publishing: defs.Off},
			},
			Services: defs.Services{Parent: "P", QueueEvents: "SYSTEM.ADMIN.PERFM.EVENT", ChannelEvents: "SYSTEM.ADMIN.CHANNEL.EVENT", Subscriptions: []defs.Subscription{{
				Name: "any name", Topic: "a/b/#", To: defs.Address{Queue: "D", QMgr: "M"},
				Filter: message.NewFields(map[string]message.Value{"a": message.Text("x"), "b": message.Of[int64](2)}),
			}}},
			Channels: []defs.IBMChannel{{
				Name: "C", Type: defs.ClusterReceiver, ConnectionName: "h(1)", Clusters: both[:1], MaxMessageSize: 1, Stopped: true,
				Heartbeat: 2 * time.Second, Disconnect: 3 * time.Second, Rank: 1, ClusterPriority: 2, Weight: 3, NetworkPriority: 4,
				Short: defs.Retry{Count: 4, Interval: 5 * time.Second}, Long: defs.Retry{Count: 6, Interval: 7 * time.Second},
				Message: defs.Retry{Count: 8, Interval: 9 * time.Millisecond},
			}},
		}))
	})

	It("have IBM's defaults otherwise", func() {
		o := sound(aSender + "DEFINE CHANNEL(R) CHLTYPE(RCVR)\nDEFINE QLOCAL(Q)")
		Expect(o.queue("Q")).To(Equal(defs.IBMQueue{Name: "Q", MaxDepth: 5000, MaxMessageSize: 4194304, Trigger: defs.Trigger{Depth: 1},
			Events: defs.DepthEvents{High: 80, Low: 20, Enabled: defs.Full.Set()}, At: o.queue("Q").At}))
		Expect(o.channel()).To(Equal(defs.IBMChannel{
			Name: "C", ConnectionName: "FAR", XmitQ: "X", MaxMessageSize: 4194304, Fast: true, UseDeadQ: true, Heartbeat: 5 * time.Minute, Disconnect: 100 * time.Minute,
			Short: defs.Retry{Count: 10, Interval: time.Minute}, Long: defs.Retry{Count: 999_999_999, Interval: 20 * time.Minute}, At: o.channel().At,
		}))
		Expect(o.own().Channels[1].Message).To(Equal(defs.Retry{Count: 10, Interval: time.Second}))
		Expect(o.queue("SYSTEM.DEAD.LETTER.QUEUE").MaxDepth).To(BeEquivalentTo(999_999_999))
		Expect(o.own().DeadQ).To(BeEmpty())
	})

	DescribeTable("follow the commands in order",
		func(script string, depth int, persistent bool) {
			Expect(sound(script).queue("Q")).To(And(HaveField("MaxDepth", int64(depth)), HaveField("Persistent", persistent)))
		},
		Entry("ALTER changes only what it gives", "DEF QL(Q) MAXDEPTH(1)\nALT QL(Q) DEFPSIST(YES)", 1, true),
		Entry("REPLACE forgets the rest", "DEF QL(Q) MAXDEPTH(1)\nDEF QL(Q) DEFPSIST(YES) REPLACE", 5000, true),
		Entry("LIKE copies at that moment", "DEF QL(P) MAXDEPTH(1)\nDEF QL(Q) DEFPSIST(YES) LIKE(P)\nALTER QL(P) MAXDEPTH(2)", 1, true),
		Entry("a changed default reaches later queues", "ALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(3)\nDEF QL(Q)", 3, false),
		Entry("but not earlier ones", "DEF QL(Q)\nALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(3)", 5000, false),
		Entry("DELETE frees the name", "DELETE QL(Q)\nDEF QR(Q)\nDELETE QR(Q)\nDEF QL(Q) MAXDEPTH(4)", 4, false),
		Entry("IBM's and the developer image's objects are taken to exist", "ALTER QL(DEV.QUEUE.1) MAXDEPTH(5)\nDEF QL(P) LIKE(SYSTEM.BROKER.ADMIN.STREAM)\nDEF QL(Q) LIKE(DEV.QUEUE.1)", 5, false),
		Entry("z/OS defines IBM's own", "DEF QL(SYSTEM.DEFAULT.LOCAL.QUEUE) QSGDISP(QMGR) MAXDEPTH(6)\nDEF QL(Q)", 6, false),
	)

	DescribeTable("stay as they were after a command that the queue manager refuses",
		func(command, detail string) {
			o := read("DEFINE QLOCAL(ORDERS) MAXDEPTH(1)\n" + command)
			Expect(o.Notes()).To(ConsistOf(note(mqsc.FailedCommand, 2, detail)))
			Expect(unplaced(o.own())).To(Equal(unplaced(sound("DEFINE QLOCAL(ORDERS) MAXDEPTH(1)").own())))
		},
		Entry(nil, "DEFINE QLOCAL(ORDERS)", "exists already (net/QM.mqsc:1)"),
		Entry(nil, "DEFINE QLOCAL(SYSTEM.DEAD.LETTER.QUEUE)", "every queue manager has it"),
		Entry(nil, "DEFINE QREMOTE(ORDERS) REPLACE", "is a QLOCAL"),
		Entry(nil, "DELETE QALIAS(ORDERS)", "is a QLOCAL"),
		Entry(nil, "DEFINE QALIAS(A) LIKE(ORDERS)", "is a QLOCAL"),
		Entry(nil, "ALTER QLOCAL(ORDER) MAXDEPTH(2)", `did you mean "ORDERS"?`),
		Entry(nil, "DEFINE QLOCAL(Q) LIKE(NONE)", "no earlier command defines NONE"),
		Entry(nil, "START CHANNEL(C)", "no earlier command defines C"),
	)

	DescribeTable("that are channels end up as the last command leaves them",
		func(commands string, stopped, inactive bool) {
			Expect(sound(aSender + commands).channel()).To(And(HaveField("Stopped", stopped), HaveField("Inactive", inactive)))
		},
		Entry(nil, "", false, false),
		Entry(nil, "STOP CHL(C) MODE(FORCE)", true, false),
		Entry(nil, "STOP CHL(C)\n"+aSender, true, false),
		Entry(nil, "STOP CHL(C)\nSTA CHL(C)", false, false),
		Entry(nil, "STOP CHL(C) STATUS(INACTIVE)", false, true),
	)

	It("that are transmission queues allow gets once their channel is started", func() {
		const closed = aSender + "DEF QL(X) USAGE(XMITQ) GET(DISABLED)\n"
		Expect(sound(closed).queue("X").GetDisabled).To(BeTrue())
		Expect(sound(closed + "START CHL(C)").queue("X").GetDisabled).To(BeFalse())
	})

	It("that have no bearing on delivery are skipped and counted", func() {
		o := sound("DEF QL(Q)\nDIS Q(*) WHERE(CURDEPTH GT 0)\nREFRESH SECURITY\nSET AUTHREC OBJTYPE(QMGR) AUTHADD(ALL)\nALTER QMGR AUTHOREV(ENABLED)\n" +
			"DEF CHL(APP) CHLTYPE(SVRCONN)\nDEF CHL(APP) CHLTYPE(CLNTCONN)\nSTART CHL(APP)\nsetmqaut -m QM -t qmgr -g app +connect")
		Expect(o.QMgrs).To(Equal([]mqsc.Reading{{Name: "QM", Files: []string{"net/QM.mqsc"}, Commands: 9, Skipped: 8}}))
	})

	It("are the same when their transcript is read", func() {
		o := read(everything + "rubbish\nDEF QL(X)\nDEF QL(Y) LIKE(X) DESCR('y')\nDELETE QALIAS(A)\nSET CHLAUTH(C) TYPE(ADDRESSMAP)")
		again := read(o.managers[0].Transcript())
		Expect(unplaced(again.own())).To(Equal(unplaced(o.own())))
		Expect(again.Notes()).To(ConsistOf(HaveField("Object", "channel_authentication_rules"), HaveField("Object", "details_of_depth_triggers")))
	})
})

var _ = DescribeTable("what could affect delivery, and is not modelled, is named",
	func(script, harmless, named string) {
		Expect(read(script).Notes()).To(ConsistOf(And(HaveField("Code", mqsc.NotModelled), HaveField("Detail", HavePrefix(named)))))
		sound(script + "\n" + harmless)
	},
	Entry(nil, "DEF CHL(C) CHLTYPE(RCVR) MSGEXIT('a(b)','c(d)') SCYEXIT('e(f)')", "ALTER CHL(C) CHLTYPE(RCVR) MSGEXIT(' ') SCYEXIT('')", "Channel exits are not modelled: MSGEXIT on RCVR channel C, and 1 more."),
	Entry(nil, "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)", "ALTER QMGR CHLAUTH(DISABLED)", "Channel authentication rules"),
	Entry(nil, "DEF QL(Q) QSGDISP(SHARED) CFSTRUCT(APP)", "DELETE QL(Q)", "Queue-sharing groups"),
	Entry(nil, "ALTER QMGR CLWLEXIT('x(y)')", "ALTER QMGR CLWLEXIT(' ')", "Cluster workload exits"),
	Entry(nil, "DEF CHL(C) CHLTYPE(RCVR) SSLCIPH(ANY)", "DEF CHL(C) CHLTYPE(RCVR) REPLACE", "TLS"),
	Entry(nil, "DEF QL(Q) STREAMQ(COPY)", "ALTER QL(Q) STREAMQ('')", "Streaming queues"),
	Entry(nil, "DEF TOPIC(T) TOPICSTR('a') CLUSTER(C)", "ALTER TOPIC(T) CLUSTER(' ') DURSUB(ASPARENT)", "Options of topics and subscriptions are not modelled: CLUSTER on TOPIC T."),
	Entry(nil, "DEF SUB(S) TOPICSTR('a') SELECTOR('a > 1')", "ALTER SUB(S) SELECTOR('a = 1')", "Selectors"),
	Entry(nil, "DEF QR(R)\nDEF QL(Q) BOTHRESH(1) BOQNAME(R)", "ALTER QL(Q) BOQNAME(L)", "Backout queues"),
	Entry(nil, "DEF LISTENER(L) TRPTYPE(TCP)\nSTOP LISTENER(L)", "START LISTENER(L)", "Stopped listeners"),
	Entry(nil, "DEF LISTENER(L) TRPTYPE(TCP)\nDEF CHL(C) CHLTYPE(RCVR)", "ALTER LISTENER(L) TRPTYPE(TCP) CONTROL(QMGR)", "Restarts without a listener"),
	Entry(nil, aSender+"ALTER CHL(C) CHLTYPE(SDR) CONNAME('a(1),b(1)')", aSender, "Failovers through a list"),
	Entry(nil, aSender+"ALTER CHL(C) CHLTYPE(SDR) BATCHINT(500)", "ALTER CHL(C) CHLTYPE(SDR) BATCHINT(0)", "Waits for a batch"),
	Entry(nil, "DEF CHL(C) CHLTYPE(RCVR) TRPTYPE(LU62)", "ALTER CHL(C) CHLTYPE(RCVR) TRPTYPE(TCP)", "Transports"),
	Entry(nil, "DEF QL(Q) MAXFSIZE(20)", "ALTER QL(Q) MAXFSIZE(DEFAULT)", "Limits on channels and queue files"),
	Entry(nil, "DEF QL(X) USAGE(XMITQ) TRIGGER TRIGTYPE(DEPTH)", "ALTER QL(X) TRIGTYPE(FIRST)", "Details of depth triggers"),
)

var _ = It("cuts a retry interval to the longest that IBM MQ waits", func() {
	Expect(sound(aSender + "ALTER CHL(C) CHLTYPE(SDR) LONGTMR(999999999)").channel().Long.Interval).To(Equal(999_999 * time.Second))
})

var _ = It("names orders to a cluster's automatic channels", func() {
	Expect(read("DEF TOPIC(T) TOPICSTR('$SYS/+a+')\nDEF CHL(ME) CHLTYPE(CLUSRCVR)\nSTOP CHL(AUTO)").Notes()).To(ConsistOf(
		note(mqsc.NotModelled, 3, "STOP CHANNEL(AUTO)")))
})
