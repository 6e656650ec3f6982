package mqesim

import (
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/trace"
)

// Explain runs the scenario with a seed, and tells the story of a message such as "sales:Till2:3",
// as the command would print it. With no name it takes the first that failed, or else the slowest.
func (s *Scenario) Explain(seed uint64, message string) (string, error) {
	if err := s.runnable(); err != nil {
		return "", err
	}
	if err := random.Seed(seed).CheckRun(1); err != nil {
		return "", err
	}
	told, err := scenarios.Explain(s.spec, random.Seed(seed), trace.Name(message))
	if err != nil {
		return "", err
	}
	return text(reports.Story{Story: told}.Write), nil
}
