package mqesim

import (
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/scenarios/spec"
)

// Situation is where and when a rule is asked.
type Situation struct {
	QMgr string
	// Now is the simulated time since the run began.
	Now time.Duration
	// Queue, its Depth and the message's Priority are for a QueueRule.
	Queue    string
	Depth    int64
	Priority int
}

// QueueRule has a say about the messages of a queue that stores. Its answers must depend only on
// its arguments: it may be asked the same again, and by several runs at once.
type QueueRule interface {
	// AllowPut is asked before a message is stored. One that it turns away is not_authorized.
	AllowPut(s Situation, m Message) bool
	// Delay is asked before the next message is sent on. If it is above 0 the message waits, with
	// those behind it, and it is asked again by then. A trigger sends them without asking.
	Delay(s Situation, m Message) time.Duration
}

// QMgrRule has a say about a queue manager as a whole. Its answers must depend only on its arguments.
type QMgrRule interface {
	// AllowChannel is asked when another queue manager dials. One that it turns away finds it unreachable.
	AllowChannel(s Situation, from string) bool
	// AllowCommand is asked about each admin message, such as "delete queue Orders".
	AllowCommand(s Situation, from, command string) bool
	// NextTrigger is how long it is until the queue manager is triggered, or 0 for never. It is asked
	// at each start, and after each trigger that it calls for.
	NextTrigger(s Situation) time.Duration
}

// DefaultRule is both kinds of rule, and changes nothing. Embed it, and write only the methods that differ.
type DefaultRule struct{}

// AllowPut allows it.
func (DefaultRule) AllowPut(Situation, Message) bool { return true }

// Delay is none.
func (DefaultRule) Delay(Situation, Message) time.Duration { return 0 }

// AllowChannel allows it.
func (DefaultRule) AllowChannel(Situation, string) bool { return true }

// AllowCommand allows it.
func (DefaultRule) AllowCommand(Situation, string, string) bool { return true }

// NextTrigger is never.
func (DefaultRule) NextTrigger(Situation) time.Duration { return 0 }

// SetQueueRule gives a rule to the queues that Name@Owner matches, in the place of any earlier one.
func (s *Scenario) SetQueueRule(queue string, rule QueueRule) error {
	return s.setRule(Keys{"queue": queue}, rule == nil, spec.Rule{
		At:       caller(),
		AllowPut: func(at spec.Situation, m spec.Message) bool { return rule.AllowPut(Situation(at), Message(m)) },
		Delay:    func(at spec.Situation, m spec.Message) time.Duration { return rule.Delay(Situation(at), Message(m)) },
	})
}

// SetQMgrRule gives a rule to the queue managers that a name or pattern matches, in the place of any earlier one.
func (s *Scenario) SetQMgrRule(qmgr string, rule QMgrRule) error {
	return s.setRule(Keys{"qmgr": qmgr}, rule == nil, spec.Rule{
		At:           caller(),
		AllowChannel: func(at spec.Situation, from string) bool { return rule.AllowChannel(Situation(at), from) },
		AllowCommand: func(at spec.Situation, from, command string) bool {
			return rule.AllowCommand(Situation(at), from, command)
		},
		NextTrigger: func(at spec.Situation) time.Duration { return rule.NextTrigger(Situation(at)) },
	})
}

func (s *Scenario) setRule(targets Keys, missing bool, rule spec.Rule) error {
	if err := s.loaded(); err != nil {
		return err
	}
	if missing {
		return fmt.Errorf("%s: there is no rule", rule.At)
	}
	var err error
	if rule.Targets, err = readKeys(targets, rule.At, s.spec.ReadRuleTargets); err != nil {
		return err
	}
	*s = *s.inGo()
	s.spec.Rules = append(slices.Clip(s.spec.Rules), rule)
	return nil
}
