package collections

// Cursor is where a search that is made again and again last ended. It suits asking whether any of many things is still busy.
type Cursor int

// Any reports whether something holds for any place below count. It asks first where it last held.
func (c *Cursor) Any(count int, holds func(place int) bool) bool {
	for range count {
		if int(*c) >= count {
			*c = 0
		}
		if holds(int(*c)) {
			return true
		}
		*c++
	}
	return false
}
