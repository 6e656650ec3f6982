package route

import "slices"

// Usage is how much a queue manager has used its cluster channels. It logs which of them have changed,
// so that each Balancer need look again at only those.
type Usage struct {
	state func(*Channel) State
	uses  map[*Channel]*use
	turns int64
	// loaded are the channels that have a load.
	loaded []*use

	// changes are the latest, after so many that are forgotten. A Balancer that is further behind than
	// it has candidates looks at them all, so no more than the widest has are needed.
	changes   []*use
	forgotten int64
	widest    int
}

// use is one channel's.
type use struct {
	// load grows with each choice of a channel, the more slowly the greater its weight.
	load int64
	// turn is the number of the last choice that fell on it, or 0.
	turn int64
}

// NewUsage is that of channels which have not been used. It must be told when their states have Changed.
func NewUsage(state func(*Channel) State) *Usage {
	return &Usage{state: state, uses: map[*Channel]*use{}}
}

func (u *Usage) of(c *Channel) *use {
	found := u.uses[c]
	if found == nil {
		found = &use{}
		u.uses[c] = found
	}
	return found
}

// Chosen counts one more choice of a channel.
func (u *Usage) Chosen(c *Channel) {
	const scale = 1_000_000
	chosen := u.of(c)
	if chosen.load == 0 {
		u.loaded = append(u.loaded, chosen)
	}
	u.turns++
	*chosen = use{chosen.load + scale/int64(max(c.Def.Weight, 1)), u.turns}
	u.log(chosen)
}

// Level keeps a channel that is back from taking all that follows until it has caught up.
func (u *Usage) Level() {
	for _, loaded := range u.loaded {
		loaded.load = 0
		u.log(loaded)
	}
	u.loaded = u.loaded[:0]
}

// Changed says that a channel may stand otherwise when a Balancer next chooses.
func (u *Usage) Changed(c *Channel) { u.log(u.of(c)) }

func (u *Usage) log(changed *use) {
	if len(u.changes) > 2*u.widest {
		u.forget(len(u.changes) - u.widest)
	}
	u.changes = append(u.changes, changed)
}

// AllChanged is Changed for every channel.
func (u *Usage) AllChanged() {
	u.forget(len(u.changes))
	u.forgotten++
}

func (u *Usage) forget(count int) {
	u.changes, u.forgotten = slices.Delete(u.changes, 0, count), u.forgotten+int64(count)
}

// logged counts all the changes that there have been.
func (u *Usage) logged() int64 { return u.forgotten + int64(len(u.changes)) }
