package mqsc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mqesim/mqesim/internal/source"
)

// foreign judges a parameter that an object is not known to have. IBM adds attributes with each
// version, so it is an error only where it is surely a mistake, and is otherwise doubted.
func (s *script) foreign(p parameter, o *object) error {
	known := attributesOf(o.kind)
	switch a := known[p.keyword]; {
	case p.hasValue && s.strange[strangeKey{p.keyword, o.kind}]:
		return nil
	case slices.Contains(activeVerbs, fullWord(p.keyword)):
		return fmt.Errorf("it runs on into %s; does its last line end in a + too many?", p.keyword)
	case a != nil && (a.set != nil || a.flag):
		return fmt.Errorf("%v has no attribute %s", o.kind, p.keyword)
	}
	nearest := s.network.spelling.Nearest(p.keyword, slices.Values(known.of(o.kind)))
	if !p.hasValue || misspells(p.keyword, o.kind) {
		return fmt.Errorf("%v has no attribute %s%s", o.kind, source.Quote(p.keyword), source.DidYouMean(nearest))
	}
	s.doubt(p.keyword, o, nearest)
	return nil
}

// of lists the keywords of a kind of object, in order.
func (v vocabulary) of(k kind) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v)), func(word string) bool { return v[word].kinds&k == 0 })
}

// misspells reports whether a word is a slip or two from a keyword that bears on delivery.
func misspells(word string, k kind) bool {
	const long = 6 // among shorter keywords, two slips make another word
	known := attributesOf(k)
	return known[word] == nil && slices.ContainsFunc(known.of(k), func(keyword string) bool {
		slips := 1
		if len(keyword) >= long {
			slips = 2
		}
		return known[keyword].set != nil && len(word) <= len(keyword)+slips && levenshtein.ComputeDistance(word, keyword) <= slips
	})
}

type strangeKey struct {
	keyword string
	kind    kind
}

// doubt notes a keyword once for each file and kind of object.
func (s *script) doubt(keyword string, o *object, nearest string) {
	s.strange[strangeKey{strings.Clone(keyword), o.kind}] = true
	s.bad++ // so that the notes are bounded
	s.note(Note{
		Code: UnknownAttribute, Object: cmp.Or(string(o.name), o.kind.String()), File: s.at.File, Line: s.at.Line,
		Detail: fmt.Sprintf("%v has no attribute %s that this version knows, so the command is run without it, as are any more in this file%s",
			o.kind, source.Quote(keyword), cmp.Or(source.DidYouMean(nearest), ".")),
		Fix: "Try the script with runmqsc -v: if that rejects the attribute, the whole command fails there.",
	})
}
