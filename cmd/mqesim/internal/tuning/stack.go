package tuning

// GrowStack makes the goroutine's stack as large as a run needs, while it has few frames. To move a
// deep stack the runtime looks up each function on it, in tables that are yet to be paged in.
func GrowStack() {
	var room [24 << 10]byte
	keep(room[:])
}

//go:noinline
func keep([]byte) {}
