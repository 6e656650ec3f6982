package topologies

// Folded is one name for all the members of a fleet, such as Van*, or else the queue manager's own.
func (q QMgr) Folded() string {
	if q.Fleet != "" {
		return string(q.Fleet) + "*"
	}
	return string(q.Name)
}
