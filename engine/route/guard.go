package route

import "github.com/mqesim/mqesim/engine/defs"

// Admits reports whether a queue takes what comes with a guard, from a queue manager that has proved its name.
func Admits(queue *defs.Queue, guard defs.Guard, name defs.Name) bool {
	return guard.Meets(queue.Guard) && queue.Allows(name)
}

// MaxLessons is how many guards discovery learns in a row, before it takes the demands to conflict.
const MaxLessons = 4
