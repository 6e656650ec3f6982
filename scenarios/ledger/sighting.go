package ledger

// FlowOf is the flow of a body that was examined, or nil.
func (l *Ledger) FlowOf(s Sighting) *Flow {
	if s.serial < 0 {
		return nil
	}
	return l.record(s.serial).trail.stream.flow
}

// Spoilt is the sighting of a body that its application has found to be wrong, whatever its checksum says.
func (s Sighting) Spoilt() Sighting {
	s.sound = false
	return s
}
