// Package calls is what clients and a running queue manager say to each other, inside TLS.
//
//	length  request or response
//	  4
//
// A client may have many requests under way. Each response has its request's tag.
package calls

import (
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// Protocol names this version in the TLS handshake.
const Protocol = "mqesim/1"

const (
	// MaxUnderWay bounds one connection's unanswered requests.
	MaxUnderWay = 1 << 16
	// LockLife is how long the messages that a client got stay locked while it is away.
	LockLife = 30 * time.Second
	// ReceiptLife is how long the outcomes of its puts are kept meanwhile.
	ReceiptLife = 24 * time.Hour
)

// Verb is what a request asks for. Most are the engine's calls of the same name.
type Verb uint8

// The verbs. Those from Status on are for administrators.
const (
	// Hello comes first, with a Greeting, and is answered with a Welcome.
	Hello Verb = iota
	// Goodbye lets go of all that the session holds.
	Goodbye
	Put
	// AssuredPut is Put and ConfirmPut, so asking again does no harm until Release.
	AssuredPut
	ConfirmPut
	// Release has no response.
	Release
	Get
	// Cancel has the get whose tag is Number answered now. It has no response.
	Cancel
	ConfirmGet
	// Return undoes one get.
	Return
	Undo
	// Browse lists a queue from its message with the Number, or every queue if none is named.
	Browse
	Status
	Definitions
	Audit
	// Administer carries an admin.Command, and is answered with a Deed.
	Administer
	// Requeue carries a Requeuing, and is answered with an engine.Requeued.
	Requeue
	verbsEnd
)

// Tag ties responses to their request.
type Tag int64

// Thread is a confirm id within a session. The zero Thread is none.
type Thread uint16

// Request is one request.
type Request struct {
	Verb   Verb
	Tag    Tag
	Thread Thread
	// Wait is for a get. Reserve has it wait even for a queue that is yet to be created.
	Wait, Reserve bool
	// QueuePersistence is for a put, as in an engine.Output. Puts with the same Number other than 0 share one.
	QueuePersistence bool
	Number           int64
	Address          defs.Address
	// Filter has the ID of the message that is meant, or what a get or browse selects by.
	Filter message.Filter
	// Body is an encoded message, or JSON.
	Body []byte
}

// Append appends the request as a frame.
func (r *Request) Append(b []byte) []byte {
	b, start := beginFrame(b)
	b = codec.AppendNumber(codec.AppendNumber(append(b, byte(r.Verb)), r.Tag), int(r.Thread))
	b = codec.AppendFlag(codec.AppendFlag(codec.AppendFlag(b, r.Wait), r.Reserve), r.QueuePersistence)
	b = r.Filter.ID.Append(appendAddress(codec.AppendNumber(b, r.Number), r.Address))
	b = codec.AppendText(codec.AppendText(b, r.Filter.MessageID), r.Filter.CorrelationID)
	return endFrame(append(b, r.Body...), start)
}

// Decode replaces the request with that in a frame, of which its slices are part.
func (r *Request) Decode(frame []byte) error {
	from := codec.NewReader(frame)
	r.Verb, r.Tag, r.Thread = Verb(from.Choice(int(verbsEnd))), Tag(from.Number()), Thread(from.Number())
	r.Wait, r.Reserve, r.QueuePersistence, r.Number = from.Flag(), from.Flag(), from.Flag(), from.Number()
	readAddress(&from, &r.Address)
	r.Filter = message.Filter{ID: message.ReadID(&from), MessageID: from.Bytes(), CorrelationID: from.Bytes()}
	r.Body = from.Rest()
	return from.End()
}

func appendAddress(b []byte, a defs.Address) []byte {
	return codec.AppendText(codec.AppendText(b, a.Queue), a.QMgr)
}

// readAddress allocates nothing for an address that is the same as the last.
func readAddress(from *codec.Reader, a *defs.Address) {
	if queue, qmgr := from.Bytes(), from.Bytes(); string(queue) != string(a.Queue) || string(qmgr) != string(a.QMgr) {
		*a = defs.Address{Queue: defs.Name(queue), QMgr: defs.Name(qmgr)}
	}
}

// Greeting begins or resumes a session, and ends its earlier connection.
type Greeting struct {
	Session uint64
	// Puts and Gets are those that the client is yet to settle. Unless KeepAll is set, the queue
	// manager lets go of the session's others.
	Puts, Gets []message.ID
	KeepAll    bool
}

// Welcome answers a Greeting.
type Welcome struct {
	// Memory changes when the queue manager may have forgotten what it was told.
	Memory uint64
}

// Requeuing says which dead letters go back, and where.
type Requeuing struct {
	// To takes the place of each one's own address, unless it is empty.
	To defs.Address
}
