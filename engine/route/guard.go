package route

import "github.com/mqesim/mqesim/engine/defs"

// Admits reports whether a queue takes what comes with a guard, from a queue manager that has proved its name.
func Admits(queue *defs.Queue, guard defs.Guard, name defs.Name) bool {
	return guard.Meets(queue.Guard) && queue.Allows(name)
}
