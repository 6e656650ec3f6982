package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/scenarios/result"
)

const examplesShown = 3

// writeFailures says what happened, where and why, and ends with the command that shows it again.
func writeFailures(page *Page, failures []result.Failure, flows []result.Flow, command string) {
	width := 0
	for _, failure := range failures {
		width = max(width, len(failure.Check))
	}
	under := func(text string) { page.Line(Plain("  %*s  %s", width, "", text)) }
	for _, failure := range failures {
		page.Line(Plain("  "), Bad("%-*s", width, failure.Check), Plain("  %s", failure.Detail))
		for _, note := range failure.Notes {
			under(note)
		}
		if examples := examplesOf(failure, flows); len(examples) > 0 {
			under("For example: " + list(examples[:min(len(examples), examplesShown)]))
		}
	}
	if command != "" {
		under(command)
	}
}

func examplesOf(failure result.Failure, flows []result.Flow) []string {
	if i := slices.IndexFunc(flows, func(flow result.Flow) bool { return flow.Name == failure.Flow }); i >= 0 {
		return flows[i].Examples[failure.Check]
	}
	return nil
}

// replay is the command that makes these runs again.
func replay(file string, runs []result.Run, sets []string) string {
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	words := []string{"mqesim run", shellWord(file), "--seed", fmt.Sprint(runs[0].Seed)}
	if len(runs) > 1 {
		words = append(words, "--seeds", fmt.Sprint(len(runs)))
	}
	for _, set := range sets {
		words = append(words, "--set", shellWord(set))
	}
	return strings.Join(words, " ")
}

// shellWord quotes text for a POSIX shell, if it needs that.
func shellWord(text string) string {
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./%@:,+="
	if text != "" && text[0] != '=' && strings.Trim(text, harmless) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
