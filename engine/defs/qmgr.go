package defs

import (
	"github.com/mqesim/mqesim/internal/source"
)

// QMgr is all that defines a queue manager but its name, so that a fleet's members can share one.
// Whoever builds it fills in the defaults. It is never changed afterwards.
type QMgr struct {
	Aliases       []Name
	Role          Role
	Listeners     []Listener
	Storage       Storage
	Undeliverable Policy
	// External makes it take, on a queue of that name, whatever its definitions cannot route.
	External    bool
	Connections []Connection
	// Queues are in file order. The built-in ones are left out, unless the user defined them.
	Queues []Queue
	// IBM is set for an IBM MQ queue manager, which has no Aliases or Connections, and whose Role
	// and Undeliverable mean nothing. Its Queues and Listeners are made from this.
	IBM *IBM
	Services
	Certification

	At        source.Position
	StorageAt source.Position // where Storage was set, or else At
}

// SpeaksIBM reports whether it may connect to an IBM MQ queue manager.
func (q *QMgr) SpeaksIBM() bool { return q.IBM != nil || q.Role == Gateway }

// Role decides which listeners and which kind of channel a queue manager has by default.
type Role uint8

// The roles.
const (
	Server Role = iota
	Client
	Peer
	Gateway
)

// RoleWords are the roles as users write them, indexed by Role.
var RoleWords = []string{"server", "client", "peer", "gateway"}

func (r Role) String() string { return RoleWords[r] }

// Storage says what stored messages survive.
type Storage uint8

// The kinds of storage, safest first.
const (
	Disk        Storage = iota // synced before anything depends on it
	ReducedDisk                // written, and left for the system to sync
	Memory
)

// StorageWords are the kinds of storage as users write them, indexed by Storage.
var StorageWords = []string{"disk", "reduced-disk", "memory"}

func (s Storage) String() string { return StorageWords[s] }

// Policy is what a queue manager does about a stored message that it cannot take.
type Policy uint8

// The policies.
const (
	Hold Policy = iota
	DeadLetter
	StopChannel
)

// PolicyWords are the policies as users write them, indexed by Policy.
var PolicyWords = []string{"hold", "dead-letter", "stop-channel"}

func (p Policy) String() string { return PolicyWords[p] }
