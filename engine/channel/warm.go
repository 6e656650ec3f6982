package channel

import "github.com/mqesim/mqesim/internal/warm"

// Fetch is for package warm, before the channel receives.
func (c *Channel) Fetch() { warm.Until(c, &c.Connection) }

// Follow is for package warm.
func (c *Channel) Follow(b *warm.Batch) {
	(*sender)(c).Follow(b)
	if len(c.circuits) == 1 {
		b.Try(c.circuits[0].handler)
	}
}

// Sender is the channel as a warm.Target, before it sends.
func (c *Channel) Sender() warm.Target { return (*sender)(c) }

type sender Channel

func (s *sender) Fetch() { (*Channel)(s).Fetch() }

func (s *sender) Follow(b *warm.Batch) {
	if b.Try(s.socket); s.packets != nil {
		b.Add(s.packets)
	}
}

func (p *packets) Fetch() { warm.Until(p, &p.channel) }

func (p *packets) Follow(b *warm.Batch) {
	b.Try(p.timer)
	p.FetchFlight()
}
