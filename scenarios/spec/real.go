package spec

import (
	"time"
)

// RealSettle is Settle for a run on the real clock, where the default's hour would be too long to wait.
func (s *Scenario) RealSettle() time.Duration {
	if s.Settle != s.DefaultSettle() {
		return s.Settle
	}
	return max(time.Minute, 3*s.longestWait())
}
