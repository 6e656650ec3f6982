package result

import "slices"

// Time is the figure that one of TimeChecks names, or nil if it does not exist.
func (f *Flow) Time(check Check) *Milliseconds {
	const figures = 4
	place := slices.Index(TimeChecks, check)
	times := [...]*Times{f.Latency, f.Handled, f.RoundTrip}[place/figures]
	if times == nil {
		return nil
	}
	return [figures]*Milliseconds{&times.Mean, &times.P50, &times.P99, &times.Max}[place%figures]
}
