package topologies

import (
	"errors"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
)

const maxHours = 48

// readSchedule reads a table of terms, or one of two words.
func readSchedule(queue *tomlfile.Table, q *defs.Queue) {
	if !queue.HasTable("schedule") {
		var onTrigger uint8
		word := tomlfile.Word[uint8]([]string{"always", "trigger"})
		parse := func(v *tomlfile.Value) (uint8, error) {
			if place, err := word(v); err == nil {
				return place, nil
			}
			return 0, errors.New(`is not "always", "trigger", or a table such as { hours = "22:00..06:00" }`)
		}
		if tomlfile.Read(queue, "schedule", &onTrigger, parse) {
			q.Schedule = [...]*defs.Schedule{nil, {}}[onTrigger]
		}
		return
	}
	if t := queue.Table("schedule", "a schedule"); t != nil {
		q.Schedule = &defs.Schedule{}
		t.NeedOne("hours", "priority", "depth")
		tomlfile.Read(t, "hours", &q.Schedule.Hours, tomlfile.Demand(tomlfile.Some(tomlfile.Then(tomlfile.Text, parseHours)),
			func(all []defs.Hours) bool { return len(all) <= maxHours }, "has more than the limit of 48 ranges"))
		tomlfile.Read(t, "priority", &q.Schedule.Priority, ParsePriority)
		tomlfile.Read(t, "depth", &q.Schedule.Depth, tomlfile.Demand(tomlfile.Positive(tomlfile.Count),
			func(depth int64) bool { return q.MaxDepth == 0 || depth <= q.MaxDepth }, "is above max_depth, so it is never reached"))
		t.Close()
	}
}

func parseHours(text string) (defs.Hours, error) {
	from, to, _ := strings.Cut(text, "..")
	begin, beginsWell := timeOfDay(from)
	end, endsWell := timeOfDay(to)
	switch {
	case !beginsWell || !endsWell || begin == units.Day:
		return defs.Hours{}, errors.New(`is not two times of day, such as "22:00..06:00"`)
	case begin == end:
		return defs.Hours{}, errors.New(`ends as it begins; all day is "00:00..24:00"`)
	}
	return defs.Hours{From: begin, To: end}, nil
}

func timeOfDay(text string) (time.Duration, bool) {
	if text = strings.TrimSpace(text); text == "24:00" {
		return units.Day, true
	}
	clock, err := time.Parse("15:04", text)
	return time.Duration(clock.Hour())*time.Hour + time.Duration(clock.Minute())*time.Minute, err == nil
}
