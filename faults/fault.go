// Package faults says what can go wrong in a run, and makes it happen on schedule.
package faults

import (
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// Fault is one [[fault]] table.
type Fault struct {
	Name string // may be empty
	Kind Kind
	// QMgrs or Pairs are what it acts on, by Kind. Each pair is joined by a link, appears once, and
	// has the queue manager of the first side first. With OneWay, both orders of a pair may appear.
	QMgrs []topologies.ID
	Pairs []topologies.Pair
	// Applications, if set, has for each of QMgrs the application on that machine which it strikes alone.
	Applications []string

	// Start is the time of a single fault, or when a repeating one may begin. It is nil if not given.
	Start *units.Range[time.Duration]
	// For is nil for a fault that lasts, and for an instant.
	For *units.Range[time.Duration]
	// Every is 0 for a single fault.
	Every    time.Duration
	Until    time.Duration // 0 is for as long as flows are putting
	Poisson  bool
	Together bool

	OneWay   bool                  // partition
	Change   topologies.LinkChange // degrade
	Chance   units.Chance          // tamper
	SyncTime time.Duration         // disk-slow
	BackupAt time.Duration         // restore
	Offset   time.Duration         // clock; may be negative

	At source.Position
}

// Kind is a kind of fault.
type Kind uint8

// The kinds. Those up to Reset act on links, and the rest on queue managers.
const (
	Partition Kind = iota
	Degrade
	Tamper
	Reset
	Crash
	PowerLoss
	Stop
	Pause
	DiskFull
	DiskSlow
	DiskError
	BitRot
	Wipe
	Restore
	Clock
	ExpireCertificate
	RevokeCertificate
	// Kinds counts them.
	Kinds
)

// KindWords are the kinds as users write them, indexed by Kind.
var KindWords = []string{
	"partition", "degrade", "tamper", "reset", "crash", "power-loss", "stop", "pause",
	"disk-full", "disk-slow", "disk-error", "bit-rot", "wipe", "restore", "clock", "expire-certificate", "revoke-certificate",
}

func (k Kind) String() string { return KindWords[k] }

// OnLinks reports whether the kind acts on pairs rather than on queue managers.
func (k Kind) OnLinks() bool { return k <= Reset }

// OnCertificates reports whether the kind needs the queue managers to have credentials.
func (k Kind) OnCertificates() bool { return k == ExpireCertificate || k == RevokeCertificate }

// Instant reports whether the kind has no duration.
func (k Kind) Instant() bool { return k == Reset || k == BitRot }

// merges reports whether the kind hits packets, writes or syncs, which a fault that overlaps itself hits only once.
func (k Kind) merges() bool { return k < Reset || k == DiskFull || k == DiskSlow || k == DiskError }

// Destroys reports whether the kind changes bytes that were synced.
func (k Kind) Destroys() bool { return k == Wipe || k == Restore || k == BitRot }

// Harms reports whether the kind can take what a storage holds.
func (k Kind) Harms(storage defs.Storage) bool {
	switch k {
	case PowerLoss:
		return storage != defs.Disk
	case Crash, Stop, DiskError:
		return storage == defs.Memory
	}
	return k.Destroys()
}
