package message

// Filters holds a value for each of some sets of fields. Matching takes no longer for those that a
// message lacks. The zero Filters is empty.
type Filters[V any] struct {
	root filterNode[V]
	turn int64
}

type filterNode[V any] struct {
	more  map[string]*filterNode[V] // by the next field
	used  bool
	turn  int64 // in which it was last reached
	value V
}

// At is the place of a filter's value, which is made if need be.
func (f *Filters[V]) At(filter Fields) *V {
	n := &f.root
	for field, rest := filter.Cut(); field != nil; field, rest = rest.Cut() {
		if n.more == nil {
			n.more = map[string]*filterNode[V]{}
		}
		if n.more[string(field)] == nil {
			n.more[string(field)] = &filterNode[V]{}
		}
		n = n.more[string(field)]
	}
	n.used = true
	return &n.value
}

// Forget takes away a filter's value, and all that only it needed.
func (f *Filters[V]) Forget(filter Fields) { f.root.forget(filter) }

func (n *filterNode[V]) forget(filter Fields) {
	field, rest := filter.Cut()
	if field == nil {
		n.used, n.value = false, *new(V)
	} else if next := n.more[string(field)]; next != nil {
		if next.forget(rest); !next.used && len(next.more) == 0 {
			delete(n.more, string(field))
		}
	}
	if len(n.more) == 0 {
		n.more = nil
	}
}

// Match appends the value of each filter that some fields contain, once.
func (f *Filters[V]) Match(found []*V, fields Fields) []*V {
	f.turn++
	return f.root.match(found, fields, f.turn)
}

func (n *filterNode[V]) match(found []*V, fields Fields, turn int64) []*V {
	if n.turn = turn; n.used {
		found = append(found, &n.value)
	}
	for rest := fields; len(rest) > 0 && n.more != nil; {
		var field Fields
		field, rest = rest.Cut()
		if next := n.more[string(field)]; next != nil && next.turn != turn {
			found = next.match(found, fields, turn)
		}
	}
	return found
}
