package mqsc

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
)

// systemScript makes the objects of a new queue manager that bear on delivery, with the values of
// IBM MQ 9.3 on Linux. An attribute that is left out is zero, blank or the first of its words.
const systemScript = `
ALTER QMGR MAXMSGL(4194304) CLWLUSEQ(LOCAL) CLWLMRUC(999999999) CHLAUTH(ENABLED)
DEFINE QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(5000) MAXMSGL(4194304) TRIGDPTH(1) QDEPTHHI(80) QDEPTHLO(20) QDPMAXEV(ENABLED)
DEFINE QMODEL(SYSTEM.DEFAULT.MODEL.QUEUE) MAXDEPTH(5000) MAXMSGL(4194304) TRIGDPTH(1) QDEPTHHI(80) QDEPTHLO(20) QDPMAXEV(ENABLED)
DEFINE QALIAS(SYSTEM.DEFAULT.ALIAS.QUEUE)
DEFINE QREMOTE(SYSTEM.DEFAULT.REMOTE.QUEUE)
DEFINE QLOCAL(SYSTEM.DEAD.LETTER.QUEUE) MAXDEPTH(999999999)
DEFINE QLOCAL(SYSTEM.CLUSTER.TRANSMIT.QUEUE) MAXDEPTH(999999999) USAGE(XMITQ)
DEFINE QMODEL(SYSTEM.CLUSTER.TRANSMIT.MODEL.QUEUE) MAXDEPTH(999999999) USAGE(XMITQ)
DEFINE QLOCAL(SYSTEM.CHANNEL.INITQ) MAXDEPTH(1000) MAXMSGL(2000)
DEFINE QLOCAL(SYSTEM.DEFAULT.INITIATION.QUEUE) MAXDEPTH(1000) MAXMSGL(1000)
DEFINE QLOCAL(SYSTEM.ADMIN.COMMAND.QUEUE) MAXDEPTH(3000)
DEFINE QLOCAL(SYSTEM.ADMIN.PERFM.EVENT) MAXDEPTH(3000)
DEFINE QLOCAL(SYSTEM.ADMIN.CHANNEL.EVENT) MAXDEPTH(3000)
DEFINE TOPIC(SYSTEM.BASE.TOPIC) DEFPSIST(NO) PUB(ENABLED)
DEFINE NAMELIST(SYSTEM.DEFAULT.NAMELIST)
DEFINE PROCESS(SYSTEM.DEFAULT.PROCESS)
DEFINE LISTENER(SYSTEM.DEFAULT.LISTENER.TCP)
DEFINE CHANNEL(SYSTEM.DEF.SENDER) CHLTYPE(SDR)` + anyEnd + sendingEnd + `
DEFINE CHANNEL(SYSTEM.DEF.SERVER) CHLTYPE(SVR)` + anyEnd + sendingEnd + `
DEFINE CHANNEL(SYSTEM.DEF.CLUSSDR) CHLTYPE(CLUSSDR) CLWLWGHT(50)` + anyEnd + sendingEnd + `
DEFINE CHANNEL(SYSTEM.DEF.CLUSRCVR) CHLTYPE(CLUSRCVR) CLWLWGHT(50)` + anyEnd + sendingEnd + receivingEnd + `
DEFINE CHANNEL(SYSTEM.DEF.RECEIVER) CHLTYPE(RCVR)` + anyEnd + receivingEnd + `
DEFINE CHANNEL(SYSTEM.DEF.REQUESTER) CHLTYPE(RQSTR)` + anyEnd + receivingEnd + `
DEFINE CHANNEL(SYSTEM.AUTO.RECEIVER) CHLTYPE(RCVR)
`

const (
	anyEnd       = " MAXMSGL(4194304) NPMSPEED(FAST) USEDLQ(YES) HBINT(300)"
	sendingEnd   = " SHORTRTY(10) SHORTTMR(60) LONGRTY(999999999) LONGTMR(1200) DISCINT(6000)"
	receivingEnd = " MRRTY(10) MRTMR(1000)"
)

// autoReceiver is the model for the receivers that CHAD(ENABLED) defines.
const autoReceiver defs.Name = "SYSTEM.AUTO.RECEIVER"

// defaultNames are the objects from which DEFINE takes what it is not given, in the order of kindWords.
var defaultNames = [len(kindWords)]defs.Name{
	"SYSTEM.DEFAULT.LOCAL.QUEUE", "SYSTEM.DEFAULT.ALIAS.QUEUE", "SYSTEM.DEFAULT.REMOTE.QUEUE", "SYSTEM.DEFAULT.MODEL.QUEUE",
	"SYSTEM.DEF.SENDER", "SYSTEM.DEF.RECEIVER", "SYSTEM.DEF.SERVER", "SYSTEM.DEF.REQUESTER", "SYSTEM.DEF.CLUSSDR", "SYSTEM.DEF.CLUSRCVR",
	"", "SYSTEM.DEFAULT.NAMELIST", "SYSTEM.DEFAULT.PROCESS", "SYSTEM.DEFAULT.LISTENER.TCP", "", "SYSTEM.DEFAULT.TOPIC", "SYSTEM.DEFAULT.SUB",
}

func systemObjects() *store {
	m := &Manager{network: &Network{}, objects: store{places: map[identity]int{}}}
	m.objects.put(&object{kind: qmgr, manager: &settings{}})
	s := script{Manager: m}
	s.run([]byte(systemScript), 0)
	for _, o := range m.objects.list {
		o.at = source.Position{}
	}
	return &m.objects
}

// template is the object that a new one of a kind starts as.
func (m *Manager) template(k kind) *object {
	if o := m.objects.get(k, defaultNames[k.after(qlocal)]); o != nil && o.kind == k {
		return o
	}
	return &object{kind: k}
}
