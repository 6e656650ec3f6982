package pattern

import "slices"

// List finds the first of some patterns that selects a name. It tries only those that begin as the
// name does. The zero List is empty.
type List[V any] struct {
	items    []item[V]
	byPrefix map[string][]int
	lengths  []int // of the prefixes, in order
}

type item[V any] struct {
	pattern Pattern
	value   V
}

// Add adds a pattern after the others.
func (l *List[V]) Add(p Pattern, value V) {
	if l.byPrefix == nil {
		l.byPrefix = map[string][]int{}
	}
	prefix := p.Prefix()
	l.byPrefix[prefix], l.items = append(l.byPrefix[prefix], len(l.items)), append(l.items, item[V]{p, value})
	if place, known := slices.BinarySearch(l.lengths, len(prefix)); !known {
		l.lengths = slices.Insert(l.lengths, place, len(prefix))
	}
}

// First is the value of the first pattern that selects a name, or the zero value.
func (l *List[V]) First(name string) (value V) {
	first := len(l.items)
	for _, length := range l.lengths {
		if length > len(name) {
			break
		}
		for _, place := range l.byPrefix[name[:length]] {
			if place > first {
				break
			}
			if l.items[place].pattern.Match(name) {
				first, value = place, l.items[place].value
			}
		}
	}
	return value
}
