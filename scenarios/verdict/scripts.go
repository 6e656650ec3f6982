package verdict

import (
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// judgeScripts fails a run that lacked commands which the real network will have.
func (e *Evidence) judgeScripts() {
	if unfilled := e.Scenario.Topology.MQSC.Unfilled(); unfilled != nil {
		e.fail(result.Failure{Check: result.Unfilled, Detail: mqsc.NotAsDeployed, Notes: unfilled.Advice()})
	}
}
