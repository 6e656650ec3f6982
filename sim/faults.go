package sim

import (
	"time"

	"github.com/mqesim/mqesim/sim/disk"
)

// Each of these begins a fault, and returns what ends it. They overlap freely: the queue manager is
// down while any of them holds it down. Each counts the processes that it affects in hits.

func (n *Node) holdDown() (end func()) {
	n.holds++
	return func() {
		n.holds--
		n.start()
	}
}

func count(hits *int64, hit bool) {
	if hit {
		*hits++
	}
}

// Crash kills the process. What it wrote survives, synced or not, and the machine resets its connections.
func (n *Node) Crash(hits *int64) (end func()) {
	count(hits, n.kill())
	return n.holdDown()
}

// CutPower is a crash that leaves unsynced writes to chance, and tells no peer.
func (n *Node) CutPower(hits *int64) (end func()) {
	if n.powerCuts++; n.powerCuts == 1 {
		n.world.Network.PowerOff(n.ID)
	}
	restart := n.Crash(hits)
	n.Disk.LosePower()
	return func() {
		if n.powerCuts--; n.powerCuts == 0 {
			n.world.Network.PowerOn(n.ID)
		}
		restart()
	}
}

// Stop shuts the queue manager down in good order.
func (n *Node) Stop(hits *int64) (end func()) {
	end = n.holdDown()
	count(hits, n.qm != nil)
	n.askToStop()
	return end
}

func (n *Node) askToStop() {
	switch {
	case n.qm == nil:
	case n.pauses > 0:
		n.postponed = append(n.postponed, n.askToStop)
	default:
		if n.phase == Up {
			n.enter(Stopping)
		}
		n.qm.Stop()
	}
}

// Pause freezes the process and its applications. The machine goes on taking packets for it.
func (n *Node) Pause(hits *int64) (end func()) {
	count(hits, n.qm != nil)
	n.pauses++
	return func() {
		if n.pauses--; n.pauses > 0 {
			return
		}
		postponed := n.postponed
		n.postponed = nil
		for _, news := range postponed {
			news()
		}
		n.tellTenants()
		n.start()
	}
}

// ShiftClock makes the wall clock jump, and jump back at the end.
func (n *Node) ShiftClock(offset time.Duration, hits *int64) (end func()) {
	count(hits, true)
	n.offset += offset
	return func() { n.offset -= offset }
}

// FailSyncs makes the disk's syncs fail, which stops the queue manager. It is started again when that ends.
func (n *Node) FailSyncs(hits *int64) (end func()) {
	heal := n.Disk.Afflict(disk.Trouble{Kind: disk.Failing, Hits: hits})
	return func() {
		heal()
		if n.qm == nil && n.supervisor != nil {
			n.supervisor.Cancel()
			n.start()
		}
	}
}
