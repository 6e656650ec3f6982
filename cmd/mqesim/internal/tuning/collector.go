package tuning

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector has the garbage collector run more often than usual for as long as that costs next
// to nothing. What a long run keeps is mostly the ledger's bytes, which need no scanning, and would
// otherwise take twice their size. GOGC, if set, has the last word.
func paceCollector() {
	const affordable, leastRoom, usualPercent = 0.01, 16 << 20, 100
	if os.Getenv("GOGC") != "" {
		return
	}
	readings := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}, {Name: "/cpu/classes/user:cpu-seconds"}, {Name: "/gc/heap/live:bytes"}}
	var collected, worked float64
	percent := float64(usualPercent)
	var pace func(struct{})
	// The cleanup of an object that nothing refers to runs after the next collection.
	await := func() { runtime.AddCleanup(new(*byte), pace, struct{}{}) }
	pace = func(struct{}) {
		metrics.Read(readings)
		if c, w := readings[0].Value.Float64(), readings[1].Value.Float64(); w > worked {
			least := 100 * leastRoom / float64(max(readings[2].Value.Uint64(), 1))
			percent = min(max(percent*(c-collected)/(w-worked)/affordable, least, 1), usualPercent)
			collected, worked = c, w
			debug.SetGCPercent(int(percent))
		}
		await()
	}
	await()
}

// collectSeldom is for work that frees little before its end, a quarter of whose time would go on looking for garbage.
func collectSeldom() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
}
