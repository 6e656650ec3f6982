package route

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// Revision is the step from one version of an MQe queue manager's table to the next. Whatever
// depends on none of its subjects is as it was, down to the pointers.
type Revision struct {
	From, To *Table
	Subjects []Subject
	// Queues are those that have another definition, or another exit for their forward_to or home server.
	Queues []QueueKey
	// Replaced are the connections of From that To does not have as they were.
	Replaced []*defs.Connection
	// Exits are the names that have another exit, even if it leads the same way.
	Exits []defs.Name
	// Properties says that the queue manager's own have changed, and Onward that more than its local queues have.
	Properties, Onward bool
	// Reroutes says that some message may be led elsewhere, whatever the limits and the state of the connections.
	Reroutes bool
}

// Subject is a part of the rules: those for a queue's name, for a queue manager's or for a whole
// address, or else one queue's definition and exit. The zero Subject is all the rules.
type Subject struct {
	address defs.Address
	queue   QueueKey
}

// SubjectsOf are those on which it depends what is done with a request, and with a message for it
// that lies on any of some queues. These may be nil.
func SubjectsOf(request Request, queues ...*defs.Queue) []Subject {
	subjects := []Subject{{}, {address: defs.Address{Queue: request.Address.Queue}}}
	if owner := request.Address.QMgr; owner != "" {
		subjects = append(subjects, Subject{address: request.Address}, qmgrSubject(owner))
	}
	if request.Toward != "" {
		subjects = append(subjects, qmgrSubject(request.Toward))
	}
	for _, queue := range queues {
		if queue != nil {
			subjects = append(subjects, Subject{queue: KeyOf(queue)})
		}
	}
	return subjects
}

func qmgrSubject(name defs.Name) Subject { return Subject{address: defs.Address{QMgr: name}} }

// Replacement is the revision between two tables of which nothing more is known. It lists no objects.
func Replacement(from, to *Table) *Revision {
	return &Revision{From: from, To: to, Subjects: []Subject{{}}, Properties: true, Onward: true, Reroutes: true}
}

// Dependents finds things by their subjects. The zero Dependents is empty.
type Dependents[T any] struct {
	all    []T
	places map[Subject][]int
}

// Len counts them.
func (d *Dependents[T]) Len() int { return len(d.all) }

// Add adds one.
func (d *Dependents[T]) Add(dependent T, subjects []Subject) {
	if d.places == nil {
		d.places = map[Subject][]int{}
	}
	for _, s := range subjects {
		d.places[s] = append(d.places[s], len(d.all))
	}
	d.all = append(d.all, dependent)
}

// On lists those that have any of the subjects, in the order in which they were added.
func (d *Dependents[T]) On(subjects []Subject) (found []T) {
	var places []int
	for _, s := range subjects {
		places = append(places, d.places[s]...)
	}
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		found = append(found, d.all[place])
	}
	return found
}
