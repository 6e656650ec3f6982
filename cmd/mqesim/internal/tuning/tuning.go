// Package tuning sets the Go runtime and the scheduler up for a command's work. Nothing here changes a result.
package tuning

// ForSimulation is for a process that runs scenarios, and starts no other process.
func ForSimulation() {
	runAsBatch()
	paceCollector()
}

// ForAnalysis is for a process that follows routes without running them.
func ForAnalysis() {
	runAsBatch()
	collectSeldom()
}
