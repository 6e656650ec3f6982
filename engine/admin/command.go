// Package admin is administration by message: the commands, their replies, and the pure function
// from a queue manager's definitions and a command to a change of them.
//
// Commands, replies and changes are JSON, whose fields are those of package defs. They go into
// journals, so those fields must keep their names.
package admin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/source"
)

// Action is what a command does.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Delete  Action = "delete"
	Inquire Action = "inquire"
	Clear   Action = "clear"
	Start   Action = "start"
	Stop    Action = "stop"
	// Trigger sends what schedules hold back, and has home-server queues pull.
	Trigger Action = "trigger"
)

// Actions are all of them.
var Actions = []Action{Create, Update, Delete, Inquire, Clear, Start, Stop, Trigger}

// Kind is what a command acts on.
type Kind string

// The kinds.
const (
	Queue      Kind = "queue"
	Connection Kind = "connection"
	Alias      Kind = "alias"
	Listener   Kind = "listener"
	Properties Kind = "properties"
	Bridge     Kind = "bridge"
	Channel    Kind = "channel"
)

// KindsOf are the kinds that each action can act on.
var KindsOf = map[Action][]Kind{
	Create:  {Queue, Connection, Alias, Listener},
	Update:  {Queue, Connection, Alias, Listener, Properties},
	Delete:  {Queue, Connection, Alias, Listener},
	Inquire: {Queue, Connection, Alias, Listener, Properties, Bridge, Channel},
	Clear:   {Queue},
	Start:   {Connection, Bridge, Channel},
	Stop:    {Connection, Bridge, Channel},
	Trigger: {Queue, Properties},
}

// Command is the content of an admin message.
type Command struct {
	Action Action
	Kind   Kind
	// Keys name the object, and give what is to be set.
	Keys Keys
	// Purge lets it remove stored messages.
	Purge bool `json:",omitempty"`
}

// Name is that of the object.
func (c *Command) Name() (name defs.Name) {
	_ = json.Unmarshal(c.Keys["Name"], &name) // or it has none
	return name
}

// LongestWait is the longest that what it defines may do nothing, before it goes on by itself.
func (c *Command) LongestWait() time.Duration {
	var queue defs.Queue
	var tuning defs.Tuning
	_, _ = c.Keys.into(&queue), c.Keys.into(&tuning) // each takes the keys that it has
	return max(queue.LongestWait(), tuning.Reconnect.High)
}

// Guard is what it says of a queue's.
func (c *Command) Guard() (guard defs.Guard) {
	_ = c.Keys.into(&guard) // it takes the keys that it has
	return guard
}

// String says what it does, such as "create queue Orders".
func (c *Command) String() string {
	var named struct {
		Name, QMgr defs.Name
		Adapter    *defs.Adapter
	}
	_ = c.Keys.into(&named) // it is named as far as it can be
	words := []string{string(c.Action), string(c.Kind), defs.Address{Queue: named.Name, QMgr: named.QMgr}.String()}
	switch {
	case c.Kind == Properties && c.Action == Trigger:
		words = words[:1]
	case c.Kind == Listener && named.Adapter != nil && int(*named.Adapter) < len(defs.AdapterWords):
		words[2] = named.Adapter.String()
	}
	return source.Printable(fmt.Sprintf("%.300s", strings.TrimSpace(strings.Join(words, " "))))
}

// Reply is what came of a command.
type Reply struct {
	// Problem says why it failed, if it did. It has then changed nothing.
	Problem string `json:",omitempty"`
	// Purged counts the messages that it removed.
	Purged int64 `json:",omitempty"`
	// Facts answer an inquiry.
	Facts Facts `json:",omitempty"`
	// When is the time of the deed on the queue manager's wall clock.
	When message.WallTime
}

// Deed is a line of a queue manager's audit trail.
type Deed struct {
	// Serial numbers the commands that the queue manager has taken, from 1.
	Serial int64
	// Who is the queue manager that the reply went to.
	Who  defs.Name
	What string
	// Request is the correlation id of the admin message.
	Request []byte
	Reply
}

// The message ids by which admin messages are told from others on the same queues.
const (
	RequestID = "admin.request"
	ReplyID   = "admin.reply"
)

// The queues of an MQe queue manager and of an IBM MQ one.
const (
	requestQueue, ibmRequestQueue defs.Name = "AdminQ", "SYSTEM.ADMIN.COMMAND.QUEUE"
	replyQueue, ibmReplyQueue     defs.Name = "AdminReplyQ", "SYSTEM.DEFAULT.LOCAL.QUEUE"
)

// Queues are where a queue manager takes commands, and the replies to its own.
func Queues(qmgr *defs.QMgr) (requests, replies defs.Name) {
	if qmgr.IBM != nil {
		return ibmRequestQueue, ibmReplyQueue
	}
	return requestQueue, replyQueue
}

// envelope begins every body alike.
type envelope[T any] struct {
	Content *T `json:"admin"`
}

// IsBody reports whether a message's body is that of a command or a reply.
func IsBody(body []byte) bool { return bytes.HasPrefix(body, []byte(`{"admin":`)) }

// MaxSize bounds a command.
const MaxSize = 1 << 20

// Message makes the admin message. The reply will have its correlation id.
func (c *Command) Message(replyTo defs.Address, correlationID []byte) *message.Message {
	return &message.Message{
		MessageID: []byte(RequestID), CorrelationID: correlationID, ReplyTo: []byte(replyTo.String()), Body: Encode(envelope[Command]{c}),
	}
}

// Message makes the reply to an admin message.
func (r *Reply) Message(correlationID []byte) *message.Message {
	return &message.Message{MessageID: []byte(ReplyID), CorrelationID: correlationID, Body: Encode(envelope[Reply]{r})}
}

// Read reads a command or a reply from a message's body.
func Read[T Command | Reply](body []byte) (*T, error) {
	var e envelope[T]
	if len(body) > MaxSize || json.Unmarshal(body, &e) != nil || e.Content == nil {
		return new(T), errors.New("the admin message cannot be read")
	}
	return e.Content, nil
}

// Encode gives the JSON of one of this package's types, or of a definition.
func Encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value) // none of them holds anything that JSON lacks
	return encoded
}
