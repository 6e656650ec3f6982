// Package shard divides work among machines, and checks that the parts which come back make one whole.
package shard

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
)

// MaxCount is the most shards that work may be divided into.
const MaxCount = 1_000_000

// Shard is one of Count parts, from 0. The zero Shard is the whole.
type Shard struct {
	Index int64 `json:"index"`
	Count int64 `json:"count"`
}

// Set reads I/N.
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	var errIndex, errCount error
	s.Index, errIndex = strconv.ParseInt(strings.TrimSpace(index), 10, 64)
	s.Count, errCount = strconv.ParseInt(strings.TrimSpace(count), 10, 64)
	if errIndex != nil || errCount != nil || !s.sound() {
		return fmt.Errorf("write I/N, such as 0/8, with I from 0 to N-1 and N up to %d", MaxCount)
	}
	return nil
}

func (s Shard) sound() bool { return 0 <= s.Index && s.Index < s.Count && s.Count <= MaxCount }

// Whole reports whether the work is not divided.
func (s Shard) Whole() bool { return s.Count == 0 }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Block is the shard's share of numbered work, as a stretch from first up to end.
func (s Shard) Block(all int64) (first, end int64) {
	count := max(s.Count, 1)
	return all * s.Index / count, all * (s.Index + 1) / count
}

// Dealt is how many pieces of numbered work the shard gets, if they are dealt out in turn.
func (s Shard) Dealt(all int) int {
	count := max(s.Count, 1)
	return int((int64(all) - s.Index + count - 1) / count)
}

// Piece is the number of one of those.
func (s Shard) Piece(place int) int { return place*int(max(s.Count, 1)) + int(s.Index) }

// Work is the command that was divided.
type Work string

// The kinds of work.
const (
	Study Work = "study"
	Hunt  Work = "hunt"
)

// Identity is a hash of all that decides a result.
type Identity string

// Identify hashes the version, and things that can be written as JSON.
func Identify(things ...any) Identity {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(append(things, Version())) // A hash never fails.
	return Identity(hex.EncodeToString(hash.Sum(nil)[:16]))
}

// Label begins every part.
type Label struct {
	Format   int      `json:"format"`
	PartOf   Work     `json:"part_of"`
	Identity Identity `json:"identity"`
	Version  string   `json:"version"`
	Build    string   `json:"build,omitempty"`
	Shard    Shard    `json:"shard"`
}

// labelFormat changes when an older program could misread a part.
const labelFormat = 1

// NewLabel is for a part that this program writes.
func NewLabel(work Work, identity Identity, share Shard) Label {
	return Label{labelFormat, work, identity, Version(), buildUnder(Version()), share}
}

// Gathering checks parts, one by one. The zero Gathering has none.
type Gathering struct {
	first     Label
	firstFile string
	files     map[int64]string
}

// Add says why a part does not belong with those before it, in words that follow its file's name.
func (g *Gathering) Add(label Label, file string) error {
	if label.PartOf != Study && label.PartOf != Hunt || !label.Shard.sound() {
		return errors.New("is not a part; study and hunt write one when they are given --shard")
	}
	if g.files == nil {
		g.first, g.firstFile, g.files = label, file, map[int64]string{}
	}
	switch other := g.files[label.Shard.Index]; {
	case label.Version != Version():
		return fmt.Errorf("was written by version %s, and this is %s", source.Quote(label.Version), Version())
	case label.Build != g.first.Build:
		return fmt.Errorf("was written by another build of mqesim than %s; give every shard the same one", g.firstFile)
	case label.PartOf != g.first.PartOf:
		return fmt.Errorf("is part of a %s, but %s is part of a %s", label.PartOf, g.firstFile, g.first.PartOf)
	case label.Identity != g.first.Identity:
		return fmt.Errorf("is from another %s than %s: their files, flags or seeds differ", label.PartOf, g.firstFile)
	case label.Shard.Count != g.first.Shard.Count:
		return fmt.Errorf("is one of %d parts, but %s is one of %d", label.Shard.Count, g.firstFile, g.first.Shard.Count)
	case other != "":
		return fmt.Errorf("repeats part %v, which %s has", label.Shard, other)
	}
	g.files[label.Shard.Index] = file
	return nil
}

// Missing names the parts that have not been added, if there are any.
func (g *Gathering) Missing() error {
	const shown = 10
	var names []string
	count := g.first.Shard.Count
	for index := int64(0); index < count && len(names) < shown; index++ {
		if g.files[index] == "" {
			names = append(names, Shard{index, count}.String())
		}
	}
	if more := count - int64(len(g.files)+len(names)); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	if len(names) > 0 {
		return fmt.Errorf("there is no result, since parts are missing: %s", source.List(names, "and"))
	}
	return nil
}
