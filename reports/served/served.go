// Package served is what the commands for real queue managers show, as text and as JSON.
package served

import (
	"time"

	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Answer is what a command for real queue managers has to show. It is its own JSON.
type Answer interface {
	Write(p *reports.Page)
	// Complete reports whether all that was asked for was done.
	Complete() bool
}

type formatted struct {
	Format int `json:"format"`
}

var currentFormat = formatted{result.Format}

func (formatted) Complete() bool { return true }

func formatWall(t message.WallTime) string {
	if t == 0 {
		return ""
	}
	return time.Unix(0, int64(t)).UTC().Format(time.RFC3339)
}
