package faults

import (
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/topologies"
)

// strikeLink begins a fault on a pair, and returns what ends it, or nil for an instant.
func (t *Table) strikeLink(w *sim.World, pair topologies.Pair) (end func()) {
	link := w.Network.Link(pair)
	switch {
	case t.Kind == Reset:
		t.Hits += int64(link.Reset())
		return nil
	case t.Kind == Degrade:
		return link.Degrade(t.Change, &t.Hits)
	case t.Kind == Tamper:
		return link.Tamper(t.Chance, &t.Hits)
	case t.OneWay:
		return link.Cut(pair[0], &t.Hits)
	}
	there, back := link.Cut(pair[0], &t.Hits), link.Cut(pair[1], &t.Hits)
	return func() {
		there()
		back()
	}
}

// strikeNode begins a fault on a queue manager, and returns what ends it, or nil for an instant.
func (t *Table) strikeNode(n *sim.Node) (end func()) {
	switch t.Kind {
	case Crash:
		return n.Crash(&t.Hits)
	case PowerLoss:
		return n.CutPower(&t.Hits)
	case Stop:
		return n.Stop(&t.Hits)
	case Pause:
		return n.Pause(&t.Hits)
	case Clock:
		return n.ShiftClock(t.Offset, &t.Hits)
	case ExpireCertificate:
		return n.Expire(&t.Hits)
	case RevokeCertificate:
		return n.Revoke(&t.Hits)
	case DiskFull:
		return n.Disk.Afflict(disk.Trouble{Kind: disk.Full, Hits: &t.Hits})
	case DiskSlow:
		return n.Disk.Afflict(disk.Trouble{Kind: disk.Slow, SyncTime: t.SyncTime, Hits: &t.Hits})
	case DiskError:
		return n.FailSyncs(&t.Hits)
	case BitRot:
		t.Hits += n.Disk.Rot()
		return nil
	}
	// A wipe is the restoring of no backup. It hits the disk even if the process is down already.
	t.Hits++
	end = n.Crash(new(int64))
	n.Disk.Load(t.backups[n.ID])
	return end
}

func (t *Table) backUp(w *sim.World) {
	t.backups = map[topologies.ID]disk.Image{}
	for _, id := range t.QMgrs {
		t.backups[id] = w.Nodes[id].Disk.Image()
	}
}
