package reports

import (
	"fmt"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Pace says how fast the runs went by the wall clock, which no result may depend on.
func Pace(all *result.Result, elapsed time.Duration) string {
	var messages int64
	for i := range all.Runs {
		for _, flow := range all.Runs[i].Flows {
			messages += flow.Sent
		}
	}
	rate := int64(float64(messages) / max(elapsed, time.Microsecond).Seconds())
	return fmt.Sprintf("Simulated %s in %s (%s a second).", units.Counted(messages, "message"), units.FormatDuration(elapsed), units.FormatCount(rate))
}
