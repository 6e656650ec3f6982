package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/scenarios/hunt"
	"github.com/mqesim/mqesim/scenarios/study"
)

// Part is the file that a shard writes.
type Part struct {
	shard.Label
	// Checksum keeps damage to the rest from turning a failure into a pass.
	Checksum shard.Identity `json:"checksum"`
	Study    *study.Part    `json:"study,omitempty"`
	Hunt     *hunt.Part     `json:"hunt,omitempty"`
}

// Sum is what the part's Checksum must be.
func (p *Part) Sum() shard.Identity { return shard.Identify(p.Label, p.Study, p.Hunt) }

// Written is the part with this label that an earlier try left at a path, or else an empty one.
func Written(path string, label shard.Label) Part {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Part{}
	}
	part, err := new(Inputs).readPart(path)
	if err != nil || part.Label != label || part.Checksum != part.Sum() {
		return Part{}
	}
	return part
}

// Merged is the parts of a study, or else of a hunt, together.
type Merged struct {
	Study *study.Result
	Hunt  *hunt.Part
}

// Merge reads parts, one at a time, and refuses any that do not make exactly one whole.
func (in *Inputs) Merge(paths []string, keepSamples bool) (whole Merged, err error) {
	var report source.Report
	var gathering shard.Gathering
	merger := study.Merger{Keep: keepSamples}
	for _, path := range partsIn(paths) {
		part, err := in.readPart(path)
		if err == nil {
			err = gathering.Add(part.Label, path)
		}
		switch {
		case err != nil:
		case part.Checksum != part.Sum():
			err = errors.New("has been changed since its shard wrote it")
		case part.PartOf == shard.Study && part.Study != nil:
			err = merger.Add(part.Study)
		case part.PartOf != shard.Hunt || part.Hunt == nil || part.Hunt.Result.Found != (part.Hunt.Result.Finding != nil):
			err = errors.New("is labelled as a part, but does not hold one")
		case whole.Hunt == nil:
			whole.Hunt = part.Hunt
		default:
			whole.Hunt = hunt.Merge(whole.Hunt, part.Hunt)
		}
		if err != nil {
			report.Add(source.Position{File: path}, "%v", err)
		}
	}
	if err = report.Err(); err == nil {
		err = gathering.Missing()
	}
	if err == nil && whole.Hunt == nil {
		whole.Study, err = merger.Result()
	}
	return whole, err
}

// partsIn puts, in the place of a folder, its files that are named as parts.
func partsIn(paths []string) (all []string) {
	for _, path := range paths {
		names, _ := fs.Glob(os.DirFS(path), "*part*.json") // The pattern is sound.
		for _, name := range names {
			all = append(all, filepath.Join(path, name))
		}
		if names == nil {
			all = append(all, path)
		}
	}
	return all
}

func (in *Inputs) readPart(path string) (part Part, err error) {
	file, err := in.Open(path)
	if err != nil {
		return part, source.Unreadable(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return part, errors.New("this folder holds no file named *part*.json")
	}
	decoder := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err := decoder.Decode(&part); err != nil {
		return part, fmt.Errorf("is not a whole part: %w", source.Cause(err))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return part, errors.New("has more after its part; give each part as a file of its own")
	}
	return part, nil
}
