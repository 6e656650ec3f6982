package ledger

// What a consumer puts is a message like any other, which descends from the one that it got. It is
// owed once that get is final, and must not turn up if the get is rolled back.

// link is what only some flows need to have kept for a message.
type link struct {
	// parent is 1 more than the serial of the message that it descends from, or 0.
	parent Serial
	// audience is a publication's place among the ledger's, from 1.
	audience int32
	reports  [reportKinds]uint8
	// claimed says that the application which waits for it has had its reply or, if it is a subscription's copy, itself.
	claimed bool
}

func (l *Ledger) link(serial Serial) *link {
	c := l.chunks[serial/chunkSize]
	if c.links == nil {
		c.links = new([chunkSize]link)
	}
	return &c.links[serial%chunkSize]
}

func (l *Ledger) streamOf(serial Serial) *Stream { return l.record(serial).trail.stream }

// Derive enters a message that is put because another was got. Its times count from when the first
// of its line fell due. One that has just been withdrawn is used again, so a poison message costs no memory.
func (l *Ledger) Derive(stream *Stream, parent Serial) (Serial, error) {
	if last := stream.derived - 1; last >= 0 && l.record(last).answer == Withdrawn && l.link(last).parent == parent+1 {
		return last, nil
	}
	serial, err := l.Issue(stream, l.record(parent).due)
	if err == nil {
		l.link(serial).parent, stream.derived = parent+1, serial+1
		if before := l.streamOf(parent); stream.forwarded() && before.forwarded() {
			connect(before.From, stream.From)
		}
		l.tellDerived(serial, parent)
	}
	return serial, err
}

func (s *Stream) forwarded() bool { return s.From != nil && !s.Replies }

// Circles reports whether a message was forwarded from a queue before, so that it would be for ever.
func (l *Ledger) Circles(serial Serial, queue *Queue) bool {
	s := l.streamOf(serial)
	if !s.forwarded() || !connect(s.From, queue).tangled {
		return false
	}
	for ; s.forwarded() && s.From.junction.tangled; s = l.streamOf(serial) {
		if s.From == queue {
			return true
		}
		serial = l.link(serial).parent - 1
	}
	return false
}
