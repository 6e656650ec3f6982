package reports

import (
	"fmt"
	"strings"

	"github.com/mqesim/mqesim/internal/units"
)

func list(items []string) string { return strings.Join(items, ", ") }

func only(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

// alike tells of the routes that one stands for.
func alike(count int64) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(" (and %s like it)", units.FormatCount(count-1))
}

// seedList writes seeds that follow each other as a range.
func seedList[Seed ~uint64](seeds []Seed) string {
	var items []string
	for len(seeds) > 0 && len(items) < failedSeedsShown {
		length := 1
		for length < len(seeds) && seeds[length] == seeds[0]+Seed(length) {
			length++
		}
		item := fmt.Sprint(seeds[0])
		if length > 1 {
			item += fmt.Sprintf("..%d", seeds[length-1])
		}
		items, seeds = append(items, item), seeds[length:]
	}
	if len(seeds) > 0 {
		items = append(items, "and "+units.FormatCount(int64(len(seeds)))+" more")
	}
	return list(items)
}
