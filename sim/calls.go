package sim

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// Calls are the engine's calls that a queue manager in another process can take too.
type Calls interface {
	NewID() message.ID
	Put(address defs.Address, m *message.Message, confirm engine.ConfirmID, caller engine.Caller)
	ConfirmPut(confirm engine.ConfirmID, id message.ID, caller engine.Caller)
	Release(confirm engine.ConfirmID, id message.ID)
	ConfirmGet(confirm engine.ConfirmID, id message.ID, caller engine.Caller)
	Undo(confirm engine.ConfirmID, caller engine.Caller)
	// Input is engine.QueueManager.Reserve, and Output is OpenOutput.
	Input(queue defs.Name) Input
	Output(address defs.Address, queuePersistence bool) Output
}

// Input is like an engine.Queue.
type Input interface {
	Get(s engine.Selection, caller engine.Caller)
}

// Output is like an engine.Output.
type Output interface {
	Put(m *message.Message, confirm engine.ConfirmID, caller engine.Caller)
}

// Calls is the queue manager's process, here or elsewhere.
func (n *Node) Calls() Calls {
	if n.elsewhere != nil {
		return n.elsewhere
	}
	return inside{n.qm}
}

// RunElsewhere keeps the node from having an engine of its own. Its applications make their calls to
// another, whose every change of state must be given to enter.
func (n *Node) RunElsewhere(calls Calls) (enter func(State)) {
	n.elsewhere = calls
	n.holdDown()
	return n.enter
}

type inside struct{ *engine.QueueManager }

func (i inside) Input(queue defs.Name) Input { return i.Reserve(queue) }

func (i inside) Output(address defs.Address, queuePersistence bool) Output {
	output := i.OpenOutput(address)
	output.QueuePersistence = queuePersistence
	return output
}
