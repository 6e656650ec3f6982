// Package randomnet draws small networks, sound and broken, for property tests.
//
// A Network has types of its own and reaches the product only as TOML, so that a test's model of
// it shares nothing with the code under test.
package randomnet

import (
	"iter"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Network is a topology as its file spells it.
type Network struct {
	QMgrs []*QMgr `toml:"qmgr"`
	Links []Link  `toml:"link,omitempty"`
}

// QMgr is a [[qmgr]] table.
type QMgr struct {
	Name          string       `toml:"name"`
	Count         int          `toml:"count,omitempty"`
	Aliases       []string     `toml:"aliases,omitempty"`
	Role          string       `toml:"role"`
	Undeliverable string       `toml:"undeliverable"`
	External      bool         `toml:"external,omitempty"`
	Listeners     []Listener   `toml:"listeners,omitempty,inline"`
	Connections   []Connection `toml:"connections,omitempty,inline,multiline"`
	Queues        []Queue      `toml:"queues,omitempty,inline,multiline"`
}

// Listener is one of a queue manager's listeners.
type Listener struct {
	Adapter string `toml:"adapter"`
	Channel string `toml:"channel"`
}

// Connection is one of a queue manager's connections. A direct one gives its adapter and channel.
type Connection struct {
	Name      string   `toml:"name"`
	Aliases   []string `toml:"aliases,omitempty"`
	Via       string   `toml:"via,omitempty"`
	AliasOnly bool     `toml:"alias_only,omitempty"`
	Host      string   `toml:"host,omitempty"`
	Adapter   string   `toml:"adapter,omitempty"`
	Channel   string   `toml:"channel,omitempty"`
}

// Queue is one of a queue manager's queues.
type Queue struct {
	Name          string   `toml:"name"`
	Type          string   `toml:"type"`
	Aliases       []string `toml:"aliases,omitempty"`
	QMgr          string   `toml:"qmgr,omitempty"`
	Mode          string   `toml:"mode,omitempty"`
	Destinations  []string `toml:"destinations,omitempty"`
	ForwardTo     string   `toml:"forward_to,omitempty"`
	Poll          string   `toml:"poll,omitempty"`
	Storage       string   `toml:"storage,omitempty"`
	PutDisabled   bool     `toml:"put_disabled,omitempty"`
	Cryptor       string   `toml:"cryptor,omitempty"`
	Authenticator string   `toml:"authenticator,omitempty"`
	Compressor    string   `toml:"compressor,omitempty"`
	Allow         []string `toml:"allow,omitempty"`
}

// Link is a [[link]] table.
type Link struct {
	Between  [2]string `toml:"between"`
	OpenedBy string    `toml:"opened_by,omitempty"`
}

// TOML is the network's file.
func (n *Network) TOML() string {
	var text strings.Builder
	if err := toml.NewEncoder(&text).Encode(n); err != nil {
		panic(err)
	}
	return text.String()
}

// connect adds a connection, unless there is one of that name.
func (q *QMgr) connect(c Connection) {
	if !slices.ContainsFunc(q.Connections, func(other Connection) bool { return other.Name == c.Name }) {
		q.Connections = append(q.Connections, c)
	}
}

// define adds a queue. If there is one of that identity, it only gains the destinations.
func (q *QMgr) define(queue Queue) {
	for i, other := range q.Queues {
		if other.Name == queue.Name && other.QMgr == queue.QMgr && other.Type == queue.Type {
			q.Queues[i].Destinations = append(q.Queues[i].Destinations, queue.Destinations...)
			return
		}
	}
	q.Queues = append(q.Queues, queue)
}

// selector is how a link or a store-and-forward queue names the queue manager, or all of its fleet.
func (q *QMgr) selector() string {
	if q.Count > 0 {
		return q.Name + "*"
	}
	return q.Name
}

// Messages yields each queue manager with each address that can be made of the network's names.
func (n *Network) Messages() iter.Seq2[string, string] {
	return func(yield func(from, to string) bool) {
		names := n.Names()
		for _, from := range names[len(spareNames):] {
			for _, queue := range QueueNames {
				if !yield(from, queue) || slices.ContainsFunc(names, func(qmgr string) bool { return !yield(from, queue+"@"+qmgr) }) {
					return
				}
			}
		}
	}
}
