package topologies

import (
	"strings"

	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// Accept is one [[accept]]: it takes the findings that it matches out of a check's result.
type Accept struct {
	Code         string
	QMgr, Object pattern.Pattern
	Why          string
	At           source.Position
}

func readAccepts(tables []*tomlfile.Table) (accepts []Accept) {
	object := tomlfile.Then(tomlfile.Text, func(text string) (pattern.Pattern, error) {
		return pattern.Pattern(text), pattern.CheckName(text, "*@")
	})
	why := tomlfile.Demand(tomlfile.Text, func(text string) bool { return strings.TrimSpace(text) != "" }, "gives no reason")
	for _, t := range tables {
		a := Accept{QMgr: "*", Object: "*", At: t.At}
		tomlfile.Need(t, "code", &a.Code, tomlfile.Name)
		tomlfile.Read(t, "qmgr", &a.QMgr, tomlfile.Pattern)
		tomlfile.Read(t, "object", &a.Object, object)
		tomlfile.Need(t, "why", &a.Why, why)
		t.Close()
		a.Code = strings.ToLower(a.Code)
		accepts = append(accepts, a)
	}
	return accepts
}
