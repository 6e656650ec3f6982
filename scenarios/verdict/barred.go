package verdict

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// judgeBarredGets fails a plain consumer of a queue with GET(DISABLED). What it cannot get counts as
// delivered, so nothing else would show it.
func (e *Evidence) judgeBarredGets() {
	for i := range e.Scenario.Consumers {
		c := &e.Scenario.Consumers[i]
		if place := slices.IndexFunc(c.Queues, e.isBarred); place >= 0 && !c.Patterned {
			queue := c.Queues[place]
			e.fail(result.Failure{
				Check:  result.Application,
				Detail: fmt.Sprintf("the consumer of %s@%s can get nothing: that queue has GET(DISABLED)", queue.Name, e.Scenario.Topology.QMgrs[queue.Owner].Name),
				Notes:  []string{fmt.Sprintf("It is defined at %s.", c.At), "If that is meant, bound the queue's final_depth in an [[expect]]."},
			})
		}
	}
}

func (e *Evidence) isBarred(queue spec.QueueRef) bool {
	return e.Scenario.GetDisabled(queue) && !slices.ContainsFunc(e.Scenario.Expects, func(expect spec.Expect) bool {
		return slices.Contains(expect.Queues, queue) && slices.ContainsFunc(expect.Limits, func(l spec.Limit) bool { return l.Check == result.FinalDepth })
	})
}
