package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/reports"
)

func addShardFlag(command *cobra.Command, share *shard.Shard) {
	command.Flags().Func("shard", "do only part `I/N` of the work, with I from 0, and write it to --json for merge", share.Set)
}

// aimPart gives a shard's part a file, if --json has not. It comes before check.
func (o *output) aimPart(name string, share shard.Shard) {
	if !share.Whole() && o.jsonPath == "" {
		o.jsonPath = fmt.Sprintf("%s.part-%d-of-%d.json", name, share.Index, share.Count)
	}
}

// earlierPart lets a whole job be submitted again, at the cost of only the shards that did not finish.
func (o *output) earlierPart(label shard.Label) files.Part {
	if label.Shard.Whole() {
		return files.Part{}
	}
	return files.Written(o.jsonPath, label)
}

// showPart gives no verdict, and so no failing status: a scheduler would take that for a reason to try again.
func (o *output) showPart(part files.Part, name, summary string) error {
	part.Checksum = part.Sum()
	return o.show(part, func(page *reports.Page) {
		page.Line(reports.Plain("PART %v  %s  %s", part.Shard, name, summary))
		page.Line(reports.Plain("  It is in %s. There is no verdict until mqesim merge has all the parts.", o.jsonPath))
	})
}
