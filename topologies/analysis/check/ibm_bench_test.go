//go:build unix

package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies/analysis/check"
)

// What dmpmqcfg -a writes for each type of object, beside the attributes that an estate sets.
const (
	anyQueue    = `*ALTDATE(2026-01-01) *ALTTIME(10.00.00) CLUSNL('_') CLWLPRTY(0) CLWLRANK(0) CUSTOM('_') DEFBIND(NOTFIXED) DEFPRTY(0) DEFPSIST(YES) DEFPRESP(SYNC) DESCR('Owned_by_the_payments_team') PUT(ENABLED) SCOPE(QMGR) `
	aliasQueue  = anyQueue + `DEFREADA(NO) GET(ENABLED) PROPCTL(COMPAT) TARGTYPE(QUEUE) `
	localQueue  = anyQueue + `ACCTQ(QMGR) BOQNAME('_') BOTHRESH(0) CLCHNAME('_') CLWLUSEQ(QMGR) *CRDATE(2026-01-01) *CRTIME(10.00.00) *CURDEPTH(0) DEFREADA(NO) DEFSOPT(SHARED) *DEFTYPE(PREDEFINED) DISTL(NO) GET(ENABLED) HARDENBO IMGRCOVQ(QMGR) *IPPROCS(0) MAXDEPTH(5000) MAXMSGL(4194304) MAXFSIZE(DEFAULT) MONQ(QMGR) MSGDLVSQ(PRIORITY) NPMCLASS(NORMAL) *OPPROCS(0) PROCESS('_') PROPCTL(COMPAT) QDEPTHHI(80) QDEPTHLO(20) QDPHIEV(DISABLED) QDPLOEV(DISABLED) QDPMAXEV(ENABLED) QSVCIEV(NONE) QSVCINT(999999999) RETINTVL(999999999) SHARE STATQ(QMGR) STREAMQ('_') STRMQOS(BESTEF) TRIGDATA('_') TRIGDPTH(1) TRIGMPRI(0) TRIGTYPE(FIRST) `
	plainQueue  = localQueue + `NOTRIGGER INITQ('_') USAGE(NORMAL) `
	anyChannel  = `*ALTDATE(2026-01-01) BATCHSZ(50) CERTLABL('_') COMPHDR(NONE) COMPMSG(NONE) DESCR('_') HBINT(300) KAINT(AUTO) MAXMSGL(4194304) MCAUSER('_') MONCHL(QMGR) MSGDATA('_') MSGEXIT('_') NPMSPEED(FAST) RCVEXIT('_') SCYEXIT('_') SENDEXIT('_') SEQWRAP(999999999) SSLCIPH('_') TRPTYPE(TCP) USEDLQ(YES) `
	neighbours  = 10
	clusterSize = 50
)

// dump is that of one member of an estate. Each is in one of two clusters, and has channels to ten
// others. Of its queues a half are local, a tenth are clustered in fours, and the rest remote or aliases.
func dump(self, qmgrs, objects int) string {
	var b strings.Builder
	define := func(format string, arguments ...any) {
		b.WriteString("DEFINE ")
		for i, word := range strings.Fields(fmt.Sprintf(format, arguments...)) {
			if comment, readOnly := strings.CutPrefix(word, "*"); readOnly {
				b.WriteString("*  " + comment)
			} else {
				b.WriteString(strings.Repeat(" ", min(i, 1)*3) + strings.ReplaceAll(word, "_", " "))
			}
			b.WriteString(" +\n")
		}
		b.WriteString("   REPLACE\n")
		objects--
	}
	cluster, repository := self/clusterSize, self/clusterSize*clusterSize
	fmt.Fprintf(&b, "* Queue manager name: QM%d\n* Queue manager command level: (930/930)\nALTER QMGR DEADQ('SYSTEM.DEAD.LETTER.QUEUE')\n", self)
	if self <= repository+1 {
		fmt.Fprintf(&b, "ALTER QMGR REPOS('C%d')\n", cluster)
	}
	if self == repository {
		repository++
	}
	define("CHANNEL('TO.QM%d') CHLTYPE(CLUSRCVR) "+anyChannel+"CLUSTER('C%d') CONNAME('qm%[1]d(1414)')", self, cluster)
	define("CHANNEL('TO.QM%d') CHLTYPE(CLUSSDR) "+anyChannel+"CLUSTER('C%d') CONNAME('qm%[1]d(1414)')", repository, cluster)
	for n := 1; n <= neighbours; n++ {
		next := (self + n) % qmgrs
		define("QLOCAL('QM%d') "+localQueue+"TRIGGER INITQ('SYSTEM.CHANNEL.INITQ') USAGE(XMITQ)", next)
		define("CHANNEL('QM%d.QM%d') CHLTYPE(SDR) "+anyChannel+"CONNAME('qm%[2]d(1414)') XMITQ('QM%[2]d')", self, next)
		define("CHANNEL('QM%d.QM%d') CHLTYPE(RCVR) "+anyChannel, (self+qmgrs-n)%qmgrs, self)
	}
	for i := 0; objects > 0; i++ {
		switch next := (self + 1 + i/10%neighbours) % qmgrs; i % 10 {
		case 5:
			define("QLOCAL('SHARED.%d.%d') "+plainQueue+"CLUSTER('C%d')", self/4, i, cluster)
		case 6, 7, 8:
			define("QREMOTE('APP.%d.OUT') "+anyQueue+"CLUSTER('_') RNAME('APP.%d.%d.IN') RQMNAME('QM%[2]d') XMITQ('_')", i, next, i-5)
		case 9:
			define("QALIAS('APP.%d') "+aliasQueue+"CLUSTER('_') TARGET('APP.%d.OUT')", i, i-1)
		default:
			define("QLOCAL('APP.%d.%d.IN') "+plainQueue+"CLUSTER('_')", self, i)
		}
	}
	return b.String()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail for the process itself.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkDumps loads and checks dumps of 2,000 objects with every attribute.
func BenchmarkDumps(b *testing.B) {
	for _, qmgrs := range []int{100, 300} {
		b.Run(fmt.Sprint(qmgrs), func(b *testing.B) {
			folder, size := b.TempDir(), 0
			for i := range qmgrs {
				text := dump(i, qmgrs, 2000)
				if size += len(text); os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".mqsc")), []byte(text), 0o600) != nil {
					b.Fatal("the dumps cannot be written")
				}
			}
			b.SetBytes(int64(size))
			began := cpuTime()
			for b.Loop() {
				result := must(check.Topology(must(spec.LoadTopologyFS(nil, folder, nil)), check.Options{}))
				if len(result.Findings) > 0 || result.Examined < int64(qmgrs)*700 {
					b.Fatalf("%d routes gave %v", result.Examined, listed(result.Findings[:min(5, len(result.Findings))], check.Note))
				}
			}
			b.ReportMetric((cpuTime()-began).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}
