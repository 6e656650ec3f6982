package reports

import (
	"time"

	"github.com/mqesim/mqesim/internal/units"
)

// spread is the least and the most of a figure over several seeds.
type spread struct{ least, most int64 }

// spreadOf needs at least one item.
func spreadOf[T any](items []T, figure func(T) int64) spread {
	s := spread{figure(items[0]), figure(items[0])}
	for _, item := range items[1:] {
		value := figure(item)
		s = spread{min(s.least, value), max(s.most, value)}
	}
	return s
}

func (s spread) counts() string { return s.format(units.FormatCount) }

func (s spread) times() string {
	return s.format(func(t int64) string { return units.FormatDuration(time.Duration(t)) })
}

func (s spread) format(one func(int64) string) string {
	least, most := one(s.least), one(s.most)
	if least == most {
		return least
	}
	return least + ".." + most
}
