package spec

import "time"

// RealSettle is Settle for a run on the real clock, where the default's hour would be too long to wait.
func (s *Scenario) RealSettle() time.Duration {
	if s.SettleGiven {
		return s.Settle
	}
	return max(time.Minute, 3*s.longestWait())
}

// DefaultSettle is the settle time of a scenario that gives none.
func (s *Scenario) DefaultSettle() time.Duration { return SettleFor(s.longestWait()) }

// SettleFor is a settle time that outlasts a wait.
func SettleFor(wait time.Duration) time.Duration { return max(time.Hour, 3*wait) }

// longestWait is the longest that anything sleeps before it tries again.
func (s *Scenario) longestWait() (longest time.Duration) {
	for _, flow := range s.Flows {
		longest = max(longest, flow.Retry)
	}
	for _, c := range s.Consumers {
		if c.Sessions {
			longest = max(longest, c.Retry+c.StartTime+c.ServiceTime.High)
		}
	}
	for i := range s.Admins {
		longest = max(longest, s.Admins[i].Command.LongestWait())
	}
	for _, qmgr := range s.Topology.Tables() {
		for _, queue := range qmgr.Defs.Queues {
			longest = max(longest, queue.LongestWait())
		}
		if ibm := qmgr.Defs.IBM; ibm != nil {
			for i := range ibm.Channels {
				longest = max(longest, ibm.Channels[i].LongestWait())
			}
		}
		for _, connection := range qmgr.Defs.Connections {
			longest = max(longest, connection.Reconnect.High)
		}
	}
	return longest
}
