package ledger

import (
	"cmp"
	"time"

	"github.com/mqesim/mqesim/scenarios/result"
)

// A publication has a record, and after it one for its copy to each subscription that it matches.
// The copies have the fates. Whether one is owed is worked out at the end, from when it was made.

// Subscription is a subscriber's part of the ledger.
type Subscription struct {
	// Since says after when a source's publications are owed to it, if they ever are.
	Since func(*Source) (since time.Duration, ever bool)
	// Earlier, for one that is not durable, says whether a publication is owed to a life that has ended.
	Earlier func(source *Source, serial Serial, putAt time.Duration) bool
	// Private says that only its own consumer may get its copies.
	Private bool
	// Temporary says that what is on its queue goes with each life.
	Temporary bool
	// Lives is how often one that is not durable was asked for. Each life may be sent a retained publication.
	Lives int64
}

// Audience is the subscriptions that a source's like publications match.
type Audience struct {
	// Topic is set if the publications are retained.
	Topic string

	streams []*Stream
	places  map[*Subscription]Serial
	number  int32
}

// Add adds the stream from the source to one subscription.
func (a *Audience) Add(stream *Stream) {
	if a.places == nil {
		a.places = map[*Subscription]Serial{}
	}
	a.streams = append(a.streams, stream)
	a.places[stream.Subscription] = Serial(len(a.streams))
}

// Publish is Issue for a publication.
func (l *Ledger) Publish(stream *Stream, audience *Audience, due time.Duration) (Serial, error) {
	serial, err := l.Issue(stream, due)
	if err != nil {
		return 0, err
	}
	if audience.number == 0 {
		l.audiences = append(l.audiences, audience)
		audience.number = int32(len(l.audiences))
	}
	l.link(serial).audience = audience.number
	for _, to := range audience.streams {
		if err := l.enter(to, due); err != nil {
			return 0, err
		}
		l.link(l.count - 1).parent = serial + 1
	}
	return serial, nil
}

// audienceOf is nil for a message that is no publication.
func (l *Ledger) audienceOf(serial Serial) *Audience {
	if links := l.chunks[serial/chunkSize].links; links != nil && links[serial%chunkSize].audience != 0 {
		return l.audiences[links[serial%chunkSize].audience-1]
	}
	return nil
}

func (l *Ledger) copiesOf(serial Serial) Serial {
	if audience := l.audienceOf(serial); audience != nil {
		return Serial(len(audience.streams))
	}
	return 0
}

// original is the publication of which a record is a copy, or else the record itself.
func (l *Ledger) original(serial Serial) Serial {
	if l.streamOf(serial).Subscription != nil {
		return l.link(serial).parent - 1
	}
	return serial
}

// CopyFor makes a sighting of a publication one of its copy for a subscription. If there should be
// none it stays the publication's own, which belongs on no application's queue.
func (l *Ledger) CopyFor(s Sighting, subscription *Subscription) Sighting {
	if s.serial >= 0 && l.audienceOf(s.serial) != nil {
		s.serial += l.audienceOf(s.serial).places[subscription]
	}
	return s
}

// Claimed notes that a copy was got for good by the consumer that subscribed.
func (l *Ledger) Claimed(s Sighting) {
	if s.serial >= 0 {
		l.link(s.serial).claimed = true
	}
}

// Due is when a message's put first fell due.
func (l *Ledger) Due(serial Serial) time.Duration { return l.record(serial).due }

// Stamp is enough of a body to name what was sighted. It is valid until the next Stamp.
func (l *Ledger) Stamp(s Sighting) []byte { return AppendID(l.stamp[:MinBody/2], s.serial) }

// lastRetained is, for each topic that only one source retains publications on, its last.
func (l *Ledger) lastRetained() map[string]Serial {
	last, shared := map[string]Serial{}, map[string]bool{}
	for serial := Serial(0); serial < l.count && len(l.audiences) > 0; serial++ {
		if audience := l.audienceOf(serial); audience != nil && audience.Topic != "" && l.record(serial).answer != Refused {
			if before, known := last[audience.Topic]; known && l.streamOf(before) != l.streamOf(serial) {
				shared[audience.Topic] = true
			}
			last[audience.Topic] = serial
		}
	}
	for topic := range shared {
		delete(last, topic)
	}
	return last
}

// enterPublication enters a publication's answer, and its copies' fates.
func (l *Ledger) enterPublication(a *Account, serial Serial, lastRetained map[string]Serial) {
	r, audience := l.record(serial), l.audienceOf(serial)
	end := r.trail
	entered, happened := a.enterAnswer(r, end), r.answer == Accepted || r.seen&owed != 0 || l.turnedUp(serial)
	if r.seen&onLocal != 0 {
		a.note(result.Misdelivered, 1, r, end)
	}
	if !entered {
		a.enterUnwanted(r, end, 0)
	}
	last, lasts := lastRetained[audience.Topic]
	lasts = lasts && last == serial && end.stream.flow.Expiry == 0
	heard := false
	for i, stream := range audience.streams {
		c, copies := l.record(serial+1+Serial(i)), l.copies(serial+1+Serial(i))
		if !entered {
			a.enterUnwanted(c, c.trail, copies)
			continue
		}
		since, ever := stream.owedSince()
		putAt := l.putAt(serial)
		live := putAt > since
		if c.answer = InDoubt; happened && (ever && (live || lasts) || stream.owedEarlier(c, serial, putAt)) {
			c.answer = Accepted
		}
		if audience.Topic != "" && copies > 1 {
			copies = max(1, copies-max(0, stream.Subscription.Lives-1))
		}
		if audience.Topic != "" && (!ever || !live) {
			c.seen &^= reordered // it was replayed
		}
		if stream.Subscription.Private && l.takenByAnother(serial+1+Serial(i)) {
			c.seen |= misdelivered
		}
		at := c.trail
		if c.reason != 0 {
			a.Reasons[a.reasonWords[c.reason]]++
		}
		if heard = heard || c.answer == Accepted || c.seen != 0; c.answer == Accepted && at.parent == nil {
			// The copy was never made, so it shares the fate of the publication on its way there.
			c.seen, c.reason, c.stored, at = c.seen|r.seen&(deadLettered|stuck|expired), cmp.Or(c.reason, r.reason), r.stored, end
		}
		a.enterOutcome(c, at, copies)
	}
	if r.answer == Accepted && !heard {
		a.note(result.Unheard, 1, r, end)
	}
}

func (l *Ledger) takenByAnother(serial Serial) bool {
	return l.record(serial).seen&(onLocal|got) == onLocal|got && !l.link(serial).claimed
}

func (s *Stream) owedSince() (time.Duration, bool) {
	if s.owing == nil {
		s.owing = &owing{}
		s.owing.since, s.owing.ever = s.Subscription.Since(s.Source)
	}
	return s.owing.since, s.owing.ever
}

func (s *Stream) owedEarlier(c *record, publication Serial, putAt time.Duration) bool {
	to := s.Subscription
	if to.Earlier == nil || c.seen&delivered != 0 || to.Temporary && c.seen&landed != 0 {
		return false
	}
	return to.Earlier(s.Source, publication, putAt)
}

type owing struct {
	since time.Duration
	ever  bool
}
