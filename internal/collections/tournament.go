package collections

// Tournament knows the first of some places, from 0 on, as they enter, leave and change their order.
type Tournament struct {
	before func(a, b int) bool
	// winners is a binary tree from 1 on, whose second half is the places.
	winners []int32
}

// Nobody is the winner of an empty Tournament.
const Nobody = -1

// NewTournament has room for one or more places, of which none has entered. The order must be total.
func NewTournament(places int, before func(a, b int) bool) Tournament {
	t := Tournament{before, make([]int32, 2*places)}
	for i := range t.winners {
		t.winners[i] = Nobody
	}
	return t
}

// Winner is the first of those that have entered.
func (t *Tournament) Winner() int { return int(t.winners[1]) }

// Has reports whether a place has entered.
func (t *Tournament) Has(place int) bool { return t.winners[len(t.winners)/2+place] != Nobody }

// Set has a place enter or leave. One whose order has changed must be set again, before another's changes.
func (t *Tournament) Set(place int, entered bool) {
	at, winner := len(t.winners)/2+place, int32(Nobody)
	if entered {
		winner = int32(place)
	}
	for t.winners[at] != winner || winner == int32(place) {
		if t.winners[at] = winner; at == 1 {
			return
		}
		if rival := t.winners[at^1]; winner == Nobody || rival != Nobody && t.before(int(rival), int(winner)) {
			winner = rival
		}
		at /= 2
	}
}
