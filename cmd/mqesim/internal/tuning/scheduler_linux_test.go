package tuning

import (
	"runtime"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
)

func TestTuning(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "tuning")
}

var _ = It("runs as batch work, but keeps the niceness and the policy that the user chose", func() {
	runtime.LockOSThread() // The thread ends with the spec, and its settings with it.
	const thisThread, nicest = 0, 19
	if settings, err := unix.SchedGetAttr(thisThread, 0); err != nil || settings.Policy == unix.SCHED_IDLE {
		Skip("it needs to choose a policy")
	}
	Expect(unix.SchedSetAttr(thisThread, &unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: nicest}, 0)).To(Succeed())
	runAsBatch()
	Expect(unix.SchedGetAttr(thisThread, 0)).To(And(HaveField("Policy", BeEquivalentTo(unix.SCHED_BATCH)), HaveField("Nice", BeEquivalentTo(nicest))))

	Expect(unix.SchedSetAttr(thisThread, &unix.SchedAttr{Policy: unix.SCHED_IDLE, Nice: nicest}, 0)).To(Succeed())
	runAsBatch()
	Expect(unix.SchedGetAttr(thisThread, 0)).To(HaveField("Policy", BeEquivalentTo(unix.SCHED_IDLE)))
})
