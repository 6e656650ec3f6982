package wire

import (
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
)

// Operation is what a Request asks for.
type Operation uint8

// The operations.
const (
	Get Operation = iota
	GetAndWait
	Browse
	ConfirmGet
	Undo
	// Cancel has a get that waits answered at once. It has no answer of its own.
	Cancel
	operationsEnd
)

// Request asks the owner of a local queue to act on it. It is answered by a Data for each part of
// each message, and then by an Outcome.
type Request struct {
	Operation Operation
	// Confirm says that a get only locks, under a confirm id that is made from the Open's lane.
	Confirm bool
	// Filter is an encoded message, whose ids, priority and fields select.
	Filter []byte
}

// Kind is RequestKind.
func (Request) Kind() Kind { return RequestKind }

// Append appends the encoded body.
func (r Request) Append(b []byte) []byte {
	return append(codec.AppendFlag(append(b, byte(r.Operation)), r.Confirm), r.Filter...)
}

// DecodeRequest decodes a Request. Its Filter is part of body.
func DecodeRequest(body []byte) (Request, error) {
	r := codec.NewReader(body)
	request := Request{Operation(r.Choice(int(operationsEnd))), r.Flag(), r.Rest()}
	return request, r.End()
}

// Outcome ends the answer to a Request. It is of the same kind, but goes the other way.
type Outcome struct {
	Status uint8
	Reason defs.Reason
}

// Kind is RequestKind.
func (Outcome) Kind() Kind { return RequestKind }

// Append appends the encoded body.
func (o Outcome) Append(b []byte) []byte { return append(b, o.Status, byte(o.Reason)) }

// DecodeOutcome decodes an Outcome.
func DecodeOutcome(body []byte) (Outcome, error) {
	r := codec.NewReader(body)
	o := Outcome{r.Byte(), ReadReason(&r)}
	return o, r.End()
}
