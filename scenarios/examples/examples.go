// Package examples holds the built-in examples: the figures of chapters 15 and 16 of the MQe
// configuration guide, a shop, a fleet of vans, three networks with IBM MQ, and one for each further feature.
//
// Each scenario here names its topology by the path that it has in a clone.
package examples

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	topologies "github.com/mqesim/mqesim/topologies/examples"
)

//go:embed *.toml
var scenarios embed.FS

// Example is a scenario and its topology, by name.
type Example string

// Default is the example to begin with.
const Default Example = "shop"

// All returns the examples, in the order of their names.
func All() (all []Example) {
	entries, _ := scenarios.ReadDir(".") // The folder is compiled in.
	for _, entry := range entries {
		all = append(all, Example(strings.TrimSuffix(entry.Name(), ".toml")))
	}
	return all
}

// Find takes an example's name in any letter case, or a figure's number alone, such as "16-4".
func Find(name string) (Example, error) {
	wanted := strings.ToLower(name)
	var names []string
	for _, example := range All() {
		if wanted == string(example) || strings.Count(wanted, "-") == 1 && strings.HasPrefix(string(example), wanted+"-") {
			return example, nil
		}
		names = append(names, string(example))
	}
	return "", fmt.Errorf("there is no example %s%s", source.Quote(name), new(source.Report).Hint(name, slices.Values(names)))
}

// Description says in a line what the example shows.
func (e Example) Description() string {
	_, rest, _ := strings.Cut(e.read(scenarios), "\ndescription = \"")
	description, _, _ := strings.Cut(rest, `"`)
	return description
}

// ScenarioFile is the name of the file to run.
func (e Example) ScenarioFile() string { return string(e) + ".toml" }

// File is a file's name and text.
type File struct{ Name, Text string }

// Files returns the scenario and its topology and scripts, made to lie in one folder.
func (e Example) Files() []File {
	topology := File{string(e) + "-topology.toml", e.read(topologies.Files)}
	scenario := strings.Replace(e.read(scenarios), "../../topologies/examples/"+e.ScenarioFile(), topology.Name, 1)
	files := []File{{e.ScenarioFile(), scenario}, topology}
	scripts, _ := fs.Glob(topologies.Files, string(e)+"/*")
	for _, name := range scripts {
		text, _ := topologies.Files.ReadFile(name)
		files = append(files, File{name, string(text)})
	}
	return files
}

func (e Example) read(folder fs.FS) string {
	text, _ := fs.ReadFile(folder, e.ScenarioFile()) // A test shows that each example has both files.
	return string(text)
}
