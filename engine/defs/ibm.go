package defs

import (
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/topic"
	"github.com/mqesim/mqesim/internal/units"
)

// IBM is an IBM MQ queue manager's objects as they stand after its scripts have run. Whoever builds
// it fills in IBM's defaults, and adds the system queues that messages may be put on. A blank
// attribute is "". Nothing need make sense: any name may refer to nothing.
type IBM struct {
	DeadQ          Name       // DEADQ
	DefaultXmitQ   Name       // DEFXMITQ
	MaxMessageSize units.Size // MAXMSGL
	// Repositories are the clusters for which it is a full repository: REPOS, or REPOSNL spelt out.
	Repositories []Name
	// Suspended are the clusters that SUSPEND QMGR named, less those that RESUME QMGR did.
	Suspended []Name
	// UseAnyQueue is CLWLUSEQ(ANY): a local instance of a cluster queue has no advantage.
	UseAnyQueue bool
	// RecentChannels is CLWLMRUC. 0 is no limit.
	RecentChannels int64
	// QueuePerChannel is DEFCLXQ(CHANNEL).
	QueuePerChannel bool

	// Queues and Channels are in the order in which they were defined. Names are unique in each.
	Queues   []IBMQueue
	Channels []IBMChannel
	Topics   []IBMTopic
	// Services are PARENT, the SUB objects, and the event queues that PERFMEV and CHLEV put in use.
	Services Services

	// At is the last ALTER QMGR, or else the file.
	At source.Position
}

// ClusterXmitQ holds what waits for cluster channels. If it is not defined, it has no limits.
const ClusterXmitQ Name = "SYSTEM.CLUSTER.TRANSMIT.QUEUE"

// ClusterXmitModel is what the queues of DEFCLXQ(CHANNEL) are made from.
const ClusterXmitModel Name = "SYSTEM.CLUSTER.TRANSMIT.MODEL.QUEUE"

// ChannelInitQ is the initiation queue that the channel initiator reads.
const ChannelInitQ Name = "SYSTEM.CHANNEL.INITQ"

// IsSystem reports whether a name is that of one of IBM's own objects.
func IsSystem(name Name) bool { return strings.HasPrefix(string(name), "SYSTEM.") }

// IBMQueue is a QLOCAL, QALIAS, QREMOTE or QMODEL.
type IBMQueue struct {
	Name Name
	Type IBMQueueType

	PutDisabled bool // PUT(DISABLED)
	GetDisabled bool // GET(DISABLED); not for a QREMOTE
	Persistent  bool // DEFPSIST(YES)
	Priority    int  // DEFPRTY, from 0 to 9

	// Clusters are those in which it is advertised: CLUSTER, or CLUSNL spelt out.
	Clusters        []Name
	Bind            Bind     // DEFBIND
	Rank            int      // CLWLRANK
	ClusterPriority int      // CLWLPRTY
	UseQueue        UseQueue // CLWLUSEQ, for a QLOCAL

	// For a QLOCAL. Both limits are as written, so 0 allows nothing.
	Transmission     bool       // USAGE(XMITQ)
	MaxDepth         int64      // MAXDEPTH
	MaxMessageSize   units.Size // MAXMSGL
	FIFO             bool       // MSGDLVSQ(FIFO)
	KeepsFast        bool       // NPMCLASS(HIGH)
	ClusterChannel   string     // CLCHNAME, which may hold asterisks
	Trigger          Trigger
	HasProcess       bool        // PROCESS names one that is defined
	BackoutThreshold int64       // BOTHRESH
	BackoutQueue     Name        // BOQNAME
	Events           DepthEvents // with QDEPTHHI and QDEPTHLO, which are percentages
	Lifetime         Lifetime    // DEFTYPE, for a QMODEL

	// For a QALIAS.
	Target  Name // TARGET
	ToTopic bool // TARGTYPE(TOPIC)

	// For a QREMOTE. Without a RemoteName it is a queue manager alias.
	RemoteName Name // RNAME
	RemoteQMgr Name // RQMNAME
	XmitQ      Name // XMITQ

	// At is its last DEFINE or ALTER, or else the queue manager's position.
	At source.Position
}

// IBMTopic is a TOPIC, which has a say on its topic and all below it.
type IBMTopic struct {
	Name       Name
	Topic      topic.Topic // TOPICSTR
	Persistent Setting     // DEFPSIST
	Publishing Setting     // PUB
}

// Setting is an attribute that may be left to the topic above.
type Setting uint8

// The settings.
const (
	AsParent Setting = iota
	Off
	On
)

// IsQMgrAlias reports whether it stands for a queue manager. There need be no queue.
func (q *IBMQueue) IsQMgrAlias() bool { return q != nil && q.Type == QRemote && q.RemoteName == "" }

// IBMQueueType is the type of an IBM MQ queue.
type IBMQueueType uint8

// The types.
const (
	QLocal IBMQueueType = iota
	QAlias
	QRemote
	QModel
)

// IBMQueueTypeWords are the types as MQSC has them, indexed by IBMQueueType.
var IBMQueueTypeWords = []string{"QLOCAL", "QALIAS", "QREMOTE", "QMODEL"}

func (t IBMQueueType) String() string { return IBMQueueTypeWords[t] }

// Bind says when one instance of a cluster queue is chosen.
type Bind uint8

// The bindings.
const (
	BindOnOpen Bind = iota
	BindNotFixed
	BindOnGroup
)

// UseQueue says whether a local instance of a cluster queue is preferred.
type UseQueue uint8

// The values of a queue's CLWLUSEQ.
const (
	UseAsQMgr UseQueue = iota
	UseLocal
	UseAny
)

// Trigger is a local queue's trigger attributes.
type Trigger struct {
	On       bool        // TRIGGER
	Type     TriggerType // TRIGTYPE
	Depth    int64       // TRIGDPTH
	Priority int         // TRIGMPRI
	InitQ    Name        // INITQ
	// Channel is TRIGDATA, or if that is blank the USERDATA of the queue's PROCESS.
	Channel Name
}

// TriggerType is a TRIGTYPE.
type TriggerType uint8

// The types of trigger.
const (
	TriggerFirst TriggerType = iota
	TriggerEvery
	TriggerDepth
	TriggerNone
)

// TriggerWords are the types that start a consumer as users write them, indexed by TriggerType.
var TriggerWords = []string{"first", "every", "depth"}
