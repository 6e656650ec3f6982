// Package defs holds a queue manager's definitions as plain data, and the words that the rest of
// the engine shares: names, addresses and the reasons why a message is not taken.
package defs

import (
	"strings"

	"github.com/mqesim/mqesim/internal/pattern"
)

// Name is the name of a queue manager, queue or connection. Case matters.
type Name string

// Valid reports whether a topology could have the name.
func (n Name) Valid() bool { return pattern.CheckName(string(n), "") == nil }

// Address is where a message is put. An absent QMgr is resolved where the message is put, and is
// not the same as that queue manager's name.
type Address struct {
	Queue, QMgr Name
}

// ParseAddress splits "Queue@QMgr" or "Queue".
func ParseAddress(text string) Address {
	queue, qmgr, _ := strings.Cut(text, "@")
	return Address{Name(queue), Name(qmgr)}
}

func (a Address) String() string {
	if a.QMgr == "" {
		return string(a.Queue)
	}
	return string(a.Queue + "@" + a.QMgr)
}

// MarshalText gives the address as String does.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads it as ParseAddress does.
func (a *Address) UnmarshalText(text []byte) error {
	*a = ParseAddress(string(text))
	return nil
}
