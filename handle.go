package mqesim

import (
	"fmt"

	"github.com/mqesim/mqesim/scenarios/spec"
)

// Handle has one of the scenario's consumers ask a function what to do with each message, for all
// later runs. That stands in for its keys forward, routes and reply. Its other keys still say where
// it runs, what it subscribes to, when it is started and how it commits.
//
// The function is called inside the unit of work. If it returns an error, the unit is rolled back.
// What it has put is judged as a flow with the consumer's name. It may be called again for the same
// message, and by several runs at once, so its answer must depend only on its argument.
func (s *Scenario) Handle(consumer string, handle func(*Delivery) error) error {
	at := caller()
	if err := s.loaded(); err != nil {
		return err
	}
	if handle == nil {
		return fmt.Errorf("%s: the consumer has no function", at)
	}
	own := s.inGo()
	err := own.spec.Delegate(consumer, at, func(d *spec.Delivery) error { return handle(&Delivery{d}) })
	if err == nil {
		*s = *own
	}
	return err
}

// Delivery is a message in a consumer's hands. It is valid only during the call.
type Delivery struct{ given *spec.Delivery }

// Field is the value of one of the message's fields: a string, an int64, a bool, or nil if it has none of that name.
func (d *Delivery) Field(name string) any { return d.given.Field(name) }

// Topic is that of a publication, or "".
func (d *Delivery) Topic() string { return string(d.given.Message.Topic) }

// Backouts is how often the message has been rolled back.
func (d *Delivery) Backouts() int { return int(d.given.Backouts) }

// Forward puts a copy to an address such as "Picking@North". Asking twice for one address puts one copy.
func (d *Delivery) Forward(address string) { d.given.Forward(address) }

// Reply answers a request. It does nothing for any other message.
func (d *Delivery) Reply() { d.given.Reply = true }
