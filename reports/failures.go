package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/trace"
)

const examplesShown = 3

// writeFailures says what happened, where and why, and ends with the commands that show more.
func writeFailures(page *Page, failures []result.Failure, flows []result.Flow, commands ...string) {
	width, examplesOf := 0, examplesIn(flows)
	for _, failure := range failures {
		width = max(width, len(failure.Check))
	}
	under := func(text string) { page.Line(Plain("  %*s  %s", width, "", text)) }
	for _, failure := range failures {
		page.Line(Plain("  "), Bad("%-*s", width, failure.Check), Plain("  %s", failure.Detail))
		for _, note := range failure.Notes {
			under(note)
		}
		if examples := examplesOf(failure); len(examples) > 0 {
			under("For example: " + list(examples[:min(len(examples), examplesShown)]))
		}
	}
	for _, command := range commands {
		under(command)
	}
}

// examplesIn gives the way to find the messages behind a failure.
func examplesIn(flows []result.Flow) func(result.Failure) []string {
	byName := make(map[string]map[result.Check][]string, len(flows))
	for i := range flows {
		byName[flows[i].Name] = flows[i].Examples
	}
	return func(failure result.Failure) []string { return byName[failure.Flow][failure.Check] }
}

// replays are the commands that make some runs again, and that explain a message behind the first one's failures.
func replays(file string, runs []result.Run, sets []string) []string {
	run, commands := &runs[0], []string{commandFor("run", file, runs[0].Seed, len(runs), sets)}
	examplesOf := examplesIn(run.Flows)
	for _, failure := range run.Failures {
		if examples := examplesOf(failure); len(examples) > 0 {
			return append(commands, Explaining(file, run.Seed, sets, trace.Name(examples[0])))
		}
	}
	if slices.ContainsFunc(run.Failures, func(f result.Failure) bool { return slices.Contains(result.TimeChecks, f.Check) }) {
		return append(commands, commandFor("explain", file, run.Seed, 1, sets))
	}
	return commands
}

// Running is the command that makes one run again.
func Running(file string, seed uint64, sets []string) string {
	return commandFor("run", file, seed, 1, sets)
}

// Explaining is the command that tells a message's story.
func Explaining(file string, seed uint64, sets []string, message trace.Name) string {
	return commandFor("explain", file, seed, 1, sets) + " --message " + shellWord(string(message))
}

func commandFor(verb, file string, seed uint64, seeds int, sets []string) string {
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	words := []string{"mqesim", verb, shellWord(file), "--seed", fmt.Sprint(seed)}
	if seeds > 1 {
		words = append(words, "--seeds", fmt.Sprint(seeds))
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
