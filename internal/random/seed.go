package random

import (
	"fmt"
	"math"
)

// Seed picks one of a scenario's possible runs.
type Seed uint64

// MaxSeed is the greatest that a TOML file can hold, and so the greatest that can be replayed.
const MaxSeed Seed = math.MaxInt64

// CheckRun refuses so many seeds in a row from this one, if the last would be past MaxSeed.
func (s Seed) CheckRun(seeds int64) error {
	if last := s + Seed(max(seeds, 1)-1); s > MaxSeed || last > MaxSeed {
		return fmt.Errorf("the seeds from %d on would pass the greatest, which is %d; begin lower", s, MaxSeed)
	}
	return nil
}
