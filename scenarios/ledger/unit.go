package ledger

import "time"

// This file is what applications tell of their units of work.

// Taken notes that an application has been handed a message in a unit of work.
func (l *Ledger) Taken(s Sighting, queue *Queue) { l.tell(WasTaken, s.serial, queue, 0) }

// RolledBack notes that such a get was undone.
func (l *Ledger) RolledBack(s Sighting, queue *Queue, reason Reason) {
	if l.tell(WasRolledBack, s.serial, queue, reason); s.serial >= 0 {
		r := l.record(s.serial)
		r.seen, r.reason = r.seen|rolledBack, reason
	}
}

// Unsettled notes that an application does not know whether its get was committed.
func (l *Ledger) Unsettled(s Sighting, queue *Queue) { l.tell(WasUnsettled, s.serial, queue, 0) }

// Resurfaced reports whether a message has been got for good, or found where it could be.
func (l *Ledger) Resurfaced(s Sighting) bool {
	return s.serial >= 0 && l.record(s.serial).seen&(onLocal|onDeadLetter) != 0
}

// Left is Found for a message that a consumer should have dealt with. Lying there is no delivery.
// The reason is for one that was never rolled back.
func (l *Ledger) Left(s Sighting, queue *Queue, reason Reason, now time.Duration) {
	if s.serial >= 0 && l.record(s.serial).seen&rolledBack != 0 {
		reason = l.record(s.serial).reason
	}
	if l.Found(s, queue, true, reason, now); s.serial >= 0 {
		l.addCopy(l.record(s.serial), s.serial)
	}
}

// Astray notes that an application was handed a message that it had not asked for.
func (l *Ledger) Astray(s Sighting) {
	if s.serial >= 0 {
		l.record(s.serial).seen |= misdelivered
	}
}

// Owe has a message count as lost unless it turns up, though no put of it was accepted.
func (l *Ledger) Owe(serial Serial) { l.record(serial).seen |= owed }

// AnsweredAgain is Answered for a put that may be a repeat. Nothing takes back that the message was accepted.
func (l *Ledger) AnsweredAgain(serial Serial, answer Answer, reason Reason) {
	if l.record(serial).answer != Accepted {
		l.Answered(serial, answer, reason)
	}
}

// Together notes messages whose commit is in doubt. If one of them turns up, all are owed.
func (l *Ledger) Together(serials []Serial) { l.units = append(l.units, serials) }

func (l *Ledger) closeUnits() {
	for _, unit := range l.units {
		var happened bool
		for _, serial := range unit {
			happened = happened || l.turnedUp(serial)
		}
		for _, serial := range unit {
			if happened {
				l.Owe(serial)
			}
		}
	}
}

func (l *Ledger) turnedUp(serial Serial) bool {
	for last := serial + l.copiesOf(serial); serial <= last; serial++ {
		if l.record(serial).seen&(delivered|deadLettered|stuck|expired) != 0 {
			return true
		}
	}
	return false
}
