package result

// Check names something that a run is judged by. It is the key's name in an [[expect]] table.
type Check string

// A flow's counts.
const (
	Sent         Check = "sent"
	Accepted     Check = "accepted"
	Refused      Check = "refused"
	InDoubt      Check = "in_doubt"
	Unsent       Check = "unsent"
	Delivered    Check = "delivered"
	DeadLettered Check = "dead_lettered"
	Stuck        Check = "stuck"
	Expired      Check = "expired"
	Lost         Check = "lost"
	Duplicated   Check = "duplicated"
	Reordered    Check = "reordered"
	Corrupted    Check = "corrupted"
	Misdelivered Check = "misdelivered"
	Unreplied    Check = "unanswered"
	Unreported   Check = "unreported"
	Misreported  Check = "misreported"
	Unheard      Check = "unheard"
)

// A flow's times.
const (
	LatencyMean Check = "latency_mean"
	LatencyP50  Check = "latency_p50"
	LatencyP99  Check = "latency_p99"
	LatencyMax  Check = "latency_max"
	HandledMean Check = "handled_mean"
	HandledP50  Check = "handled_p50"
	HandledP99  Check = "handled_p99"
	HandledMax  Check = "handled_max"

	RoundTripMean Check = "round_trip_mean"
	RoundTripP50  Check = "round_trip_p50"
	RoundTripP99  Check = "round_trip_p99"
	RoundTripMax  Check = "round_trip_max"
)

// Where a flow's messages went, and why not.
const (
	Route       Check = "route"
	DeliveredTo Check = "delivered_to"
	Reason      Check = "reason"
)

// The figures of queues, queue managers, links and faults.
const (
	PeakDepth    Check = "peak_depth"
	FinalDepth   Check = "final_depth"
	DrainTime    Check = "drain_time"
	PeakDisk     Check = "peak_disk"
	PeakChannels Check = "peak_channels"
	Bytes        Check = "bytes"
	Fired        Check = "fired"
	Hits         Check = "hits"
)

// Recovery fails if a queue manager could not start from its disk. No expectation can allow that.
const Recovery Check = "recovery"

// Unfilled fails if MQSC commands were dropped for want of a variable's value. No expectation can allow that.
const Unfilled Check = "unfilled_variable"

// Application fails if a program that was attached in Go gave up, did nothing, or left its work undone.
const Application Check = "application"

// CountChecks are a flow's counts, in the order in which results show them.
var CountChecks = []Check{
	Sent, Accepted, Refused, InDoubt, Unsent, Delivered, DeadLettered,
	Stuck, Expired, Lost, Duplicated, Reordered, Corrupted, Misdelivered,
	Unreplied, Unreported, Misreported, Unheard,
}

// TimeChecks are a flow's times.
var TimeChecks = []Check{
	LatencyMean, LatencyP50, LatencyP99, LatencyMax,
	HandledMean, HandledP50, HandledP99, HandledMax,
	RoundTripMean, RoundTripP50, RoundTripP99, RoundTripMax,
}
