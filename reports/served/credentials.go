package served

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
)

// Issued is what credentials did.
type Issued struct {
	Folder                           string
	Made, Revoked, Renewed, Reissued []defs.Name
}

// Write writes it as text.
func (i Issued) Write(p *reports.Page) {
	const most = 10
	names := func(all []defs.Name) string {
		if len(all) > most {
			return units.Counted(int64(len(all)), "name")
		}
		var words []string
		for _, name := range all {
			words = append(words, string(name))
		}
		return source.List(words, "and")
	}
	if len(i.Made) > 0 {
		p.Line(reports.Plain("Made credentials for %s in %s.", names(i.Made), i.Folder))
	}
	if len(i.Renewed) > 0 {
		p.Line(reports.Plain("Renewed %s. Give each its new private registry, and restart it.", names(i.Renewed)))
	}
	if len(i.Reissued) > 0 {
		p.Line(reports.Plain("Reissued %s. The old secret holds until each queue manager is restarted with the new public.json.", names(i.Reissued)))
	}
	if len(i.Revoked) > 0 {
		p.Line(reports.Plain("Revoked %s. Give each queue manager the new public.json, and restart it.", names(i.Revoked)))
	} else if len(i.Made) == 0 {
		p.Line(reports.Plain("All have credentials in %s already.", i.Folder))
	}
}
