package tomlfile

import (
	"slices"
	"strings"
	"sync"

	"github.com/mqesim/mqesim/internal/source"
)

// Overrides are changes to keys, given as --set TABLE.NAME.KEY=VALUE. They remember which of them
// have matched in any file. Several goroutines may share them, and nil is none.
type Overrides struct {
	mutex   sync.Mutex
	sets    []*set
	defines Defines
}

type set struct {
	at     source.Position
	target string // TABLE.NAME, or empty for a key of the whole file
	key    string
	value  string

	// tables counts those that it was made in. In so many of them a later table overruled it, or a
	// later flag replaced it: the last of these is at undoneBy.
	tables, overruled, replaced int
	undoneBy                    source.Position

	nearest []string // the best other target of each file in which it did not match
}

// ParseOverrides reads the arguments of --set flags. Its error is a source.Problems.
func ParseOverrides(arguments []string) (*Overrides, error) {
	var report source.Report
	overrides := &Overrides{}
	for _, argument := range arguments {
		if assignment, defines := strings.CutPrefix(argument, DefinePrefix); defines {
			at := source.Position{File: Flag(argument)}
			if err := overrides.defines.add(assignment, at); err != nil {
				report.Add(at, "write NAME=VALUE, as in ENV=PROD")
			}
			continue
		}
		path, value, assigns := strings.Cut(argument, "=")
		path = strings.TrimSpace(path)
		dot := strings.LastIndexByte(path, '.')
		s := &set{at: source.Position{File: Flag(argument)}, target: path[:max(dot, 0)], key: path[dot+1:], value: strings.TrimSpace(value)}
		if !assigns || s.key == "" || dot >= 0 && !strings.Contains(s.target, ".") {
			report.Add(s.at, "write TABLE.NAME.KEY=VALUE, as in flow.orders.count=500, or KEY=VALUE for seed or settle")
		}
		overrides.sets = append(overrides.sets, s)
	}
	if err := report.Err(); err != nil {
		return nil, err
	}
	return overrides, nil
}

// WithOverrides loads something with the arguments of --set flags, each of which must change it.
func WithOverrides[T any](arguments []string, load func(*Overrides) (T, error)) (loaded T, err error) {
	overrides, err := ParseOverrides(arguments)
	if err != nil {
		return loaded, err
	}
	if loaded, err = load(overrides); err != nil {
		return loaded, err
	}
	return loaded, overrides.Unmatched()
}

// Apply changes a file's root table, before it is read. Only the listed kinds of table are
// changed; among them, "" stands for the keys of the whole file.
func (o *Overrides) Apply(root *Table, kinds ...string) {
	if o == nil {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, s := range o.sets {
		candidates := targets(root.Value, kinds)
		for _, candidate := range candidates {
			if candidate.fits(s.target) {
				o.noteReplaced(candidate.table.get(s.key), s)
				s.assign(candidate.table)
			}
		}
		if s.tables == 0 {
			s.noteNearest(candidates)
		}
	}
}

// Unmatched returns, as source.Problems, the overrides that have changed nothing in any file so far.
func (o *Overrides) Unmatched() error {
	if o == nil {
		return nil
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	var report source.Report
	o.defines.ReportUnused(&report)
	for _, s := range o.sets {
		switch {
		case s.tables > s.overruled:
		case s.tables > 0:
			report.Add(s.at, "it has no effect, because the later table at %v overrules it; change that one", s.undoneBy)
		case s.target == "":
			report.Add(s.at, "there is no scenario in which to set %s", source.Quote(s.key))
		default:
			report.Add(s.at, "%s matches no table%s", source.Quote(s.target), report.Hint(s.target, slices.Values(slices.Sorted(slices.Values(s.nearest)))))
		}
	}
	return report.Err()
}

// Overrule notes that a later table leaves a key without effect, which matters if a flag gave it.
func (o *Overrides) Overrule(t *Table, key string, by source.Position) {
	if o == nil {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if s := o.giverOf(t.get(key)); s != nil {
		s.overruled, s.undoneBy = s.overruled+1, by
	}
}

// Replaced gives the flag that has taken the place of one in every table, if that is so.
func (o *Overrides) Replaced(argument string) (by source.Position, replaced bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, s := range o.sets {
		if s.at.File == Flag(argument) && s.tables > 0 && s.replaced == s.tables {
			return s.undoneBy, true
		}
	}
	return by, false
}

func (o *Overrides) noteReplaced(old *Value, by *set) {
	if s := o.giverOf(old); s != nil {
		s.replaced, s.undoneBy = s.replaced+1, by.at
	}
}

func (o *Overrides) giverOf(v *Value) *set {
	if v != nil && v.origin == override {
		if place := slices.IndexFunc(o.sets, func(s *set) bool { return s.at == v.At }); place >= 0 {
			return o.sets[place]
		}
	}
	return nil
}

func (s *set) assign(table *Value) {
	s.tables++
	v := s.parseValue()
	v.restamp(s.at, s.key, table.report)
	if old := table.get(s.key); old != nil {
		*old = *v
	} else {
		table.add(v)
	}
}

// parseValue reads the value as TOML if it is that, and else as a bare string.
func (s *set) parseValue() *Value {
	var problems source.Report
	if root := parse([]byte("v="+s.value), "", &problems); problems.Err() == nil && len(root.items) == 1 {
		return root.items[0]
	}
	return &Value{kind: textKind, text: s.value}
}

func (v *Value) restamp(at source.Position, key string, report *source.Report) {
	v.At, v.key, v.report, v.origin = at, key, report, override
	for _, item := range v.items {
		if v.kind == tableKind {
			key = item.key
		}
		item.restamp(at, key, report)
	}
}

func (s *set) noteNearest(candidates []target) {
	nearest := new(source.Report).Nearest(s.target, func(yield func(string) bool) {
		for _, candidate := range candidates {
			if !yield(candidate.String()) {
				return
			}
		}
	})
	if nearest != "" && !slices.Contains(s.nearest, nearest) {
		s.nearest = append(s.nearest, nearest)
	}
}
