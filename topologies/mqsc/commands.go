package mqsc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
)

// command is a verb, its object, and the other parameters.
type command struct {
	verb       string
	object     parameter // with its type spelt out
	kind       kind      // 0 for a type that is not kept; channels until CHLTYPE is known
	name       defs.Name
	parameters []parameter
}

func (c *command) find(keyword string) (parameter, bool) {
	for _, p := range c.parameters {
		if p.keyword == keyword {
			return p, true
		}
	}
	return parameter{}, false
}

func (c *command) has(keyword string) bool {
	_, found := c.find(keyword)
	return found
}

// value is "" if the keyword is not given.
func (c *command) value(keyword string) string {
	p, _ := c.find(keyword)
	text, _ := single(p.value)
	return text
}

func (c *command) String() string { return c.verb + " " + c.object.String() }

// errSkipped is for a sound command that changes nothing in the model.
var errSkipped = errors.New("skipped")

func (s *script) execute() error {
	c := command{verb: fullWord(s.parameters[0].keyword)}
	err := errSkipped
	switch {
	case slices.Contains(activeVerbs, c.verb):
		if err = s.identify(&c); err == nil {
			err = s.dispatch(&c)
		}
	case slices.Contains(lastVerbs, c.verb):
		s.ended = true
	case attributes()[c.verb] != nil:
		return fmt.Errorf("%s is an attribute, not a command; does the line before lack its +?", c.verb)
	case !slices.Contains(idleVerbs, c.verb):
		return errors.New("it begins with no MQSC command" + s.hint(c.verb, slices.Concat(activeVerbs, idleVerbs)))
	}
	if errors.Is(err, errSkipped) {
		s.skipped++
		return nil
	}
	if err == nil && s.network.Transcribe {
		s.transcribe(&c)
	}
	return err
}

func (s *script) hint(word string, known []string) string {
	return s.network.spelling.Hint(word, slices.Values(known))
}

func isType(p parameter) bool {
	word := fullWord(p.keyword)
	return slices.Contains(keptTypes, word) || slices.Contains(otherTypes, word)
}

// identify finds the command's object, which on z/OS may follow REPLACE or a disposition.
func (s *script) identify(c *command) (err error) {
	rest := s.parameters[1:]
	place := slices.IndexFunc(rest, func(p parameter) bool { return isType(p) || attributes()[p.keyword] == nil })
	switch {
	case place < 0:
		return fmt.Errorf("%s needs a type of object, such as QLOCAL", c.verb)
	case !isType(rest[place]):
		return fmt.Errorf("%s is no type of object%s", source.Quote(rest[place].keyword), s.hint(rest[place].keyword, slices.Concat(keptTypes, otherTypes)))
	}
	rest[0], rest[place] = rest[place], rest[0]
	c.object, c.parameters = rest[0], rest[1:]
	c.object.keyword = fullWord(c.object.keyword)
	if kept := slices.Index(keptTypes, c.object.keyword); kept >= 0 {
		c.kind = keptKinds[kept]
	}
	longest := maxName
	switch {
	case c.kind == qmgr && c.object.hasValue:
		return errors.New("QMGR takes no name")
	case c.kind == 0 || c.kind == qmgr || c.kind == listener && !c.object.hasValue && strings.HasPrefix(c.verb, "ST"):
		return nil
	case c.kind == channels:
		longest = maxChannelName
	case c.kind == subscription: // its name may be any text, or left out for its SUBID
		name, err := single(c.object.value)
		if c.name = defs.Name(strings.Clone(name)); name == "" {
			c.kind = 0
		}
		return err
	}
	if c.name, err = parseName(c.object.value, longest); err != nil {
		return fmt.Errorf("%s %w", source.Quote(c.object.value), err)
	}
	if c.name == "" {
		return fmt.Errorf("%s needs a name, in parentheses", c.object.keyword)
	}
	return nil
}

func (s *script) dispatch(c *command) error {
	switch verb := c.verb; {
	case c.kind == 0:
		return s.skip(c)
	case verb == "ALTER":
		return s.alter(c)
	case c.kind == qmgr && (verb == "SUSPEND" || verb == "RESUME"):
		return s.suspend(c)
	case c.kind&(qmgr|channels) != 0 && verb == "RESET", c.kind == qmgr && (verb == "START" || verb == "STOP"):
		return errSkipped
	case c.kind != qmgr && verb == "DEFINE":
		return s.define(c)
	case c.kind != qmgr && verb == "DELETE":
		return s.delete(c)
	case c.kind&(channels|listener) != 0 && (verb == "START" || verb == "STOP"):
		return s.startOrStop(c)
	}
	return fmt.Errorf("there is no command %s %s", c.verb, c.object.keyword)
}

// skip passes over a command on an object that is not kept, and notes it if it could matter.
func (s *script) skip(c *command) error {
	name, _ := single(c.object.value)
	var used Feature
	switch word := c.object.keyword; {
	case word == "CHLAUTH" && !isDefaultRule(c, name):
		used = channelRules
	case word == "POLICY" && c.verb == "SET":
		used = policies
	case word == "CLUSTER":
		used = clusterOrders
	case word == "CFSTRUCT" && c.verb == "DEFINE":
		used = sharingGroups
	case (word == "CHINIT" || word == "CHI") && c.verb == "STOP":
		used = stoppedParts
	default:
		return errSkipped
	}
	return s.leaveOut(c, used)
}

func (s *script) leaveOut(c *command, used Feature) error {
	s.noteUse(used, c.String(), s.at)
	if s.network.Transcribe {
		s.transcribe(c)
	}
	return errSkipped
}

// isDefaultRule knows the three rules that every queue manager has, and so every dump.
func isDefaultRule(c *command, profile string) bool {
	return profile == "SYSTEM.*" || profile == "SYSTEM.ADMIN.SVRCONN" || profile == "*" && c.value("USERLIST") == "*MQADMIN"
}

func (s *script) delete(c *command) error {
	old := s.objects.get(c.kind, c.name)
	switch {
	case old == nil || c.value("CHLTABLE") == "CLNTTBL":
		return errSkipped // scripts delete what an earlier version of them may have left
	case old.kind&c.kind == 0:
		return errOtherType(old)
	}
	s.objects.remove(old)
	return nil
}

func (s *script) startOrStop(c *command) error {
	old := s.objects.get(c.kind, c.name)
	switch {
	case old != nil && old.kind == clientChannel, old == nil && (c.kind == listener || isSupplied(c.name)):
		return errSkipped
	case old == nil && s.inCluster && c.verb == "START":
		return errSkipped
	case old == nil && s.inCluster:
		return s.leaveOut(c, clusterOrders)
	case old == nil:
		return s.errMissing(channels, c.name)
	}
	// One instance of a channel, picked by its partner, can be stopped only to INACTIVE.
	inactive := c.value("STATUS") == "INACTIVE" || !c.has("STATUS") && (c.has("CONNAME") || c.has("QMNAME"))
	o := old.copy()
	o.channel.Stopped, o.channel.Inactive = c.verb == "STOP" && !inactive, c.verb == "STOP" && inactive
	s.objects.put(o)
	if c.verb == "START" {
		s.enableGets(o.queue.XmitQ)
	}
	return nil
}

// enableGets undoes what stopping a channel did to its transmission queue, as a dump may show it.
func (s *script) enableGets(name defs.Name) {
	if old := s.objects.get(qlocal, name); old != nil && old.queue.Transmission {
		o := old.copy()
		o.queue.GetDisabled = false
		s.objects.put(o)
	}
}

func (s *script) suspend(c *command) error {
	clusters := s.clusters(defs.Name(c.value("CLUSTER")), defs.Name(c.value("CLUSNL")))
	if clusters == nil {
		return errSkipped
	}
	for _, cluster := range clusters {
		s.suspended[defs.Name(strings.Clone(string(cluster)))] = c.verb == "SUSPEND"
	}
	return nil
}

// transcribe writes a command on one line, without the attributes that have no effect.
func (s *script) transcribe(c *command) {
	s.transcript = append(s.transcript, c.String()...)
	for _, p := range c.parameters {
		a, defining := attributesOf(c.kind)[p.keyword], c.kind != 0 && (c.verb == "DEFINE" || c.verb == "ALTER")
		if !defining || p.keyword == "CHLTYPE" || p.keyword == "LIKE" || a != nil && a.set != nil && a.kinds&c.kind != 0 {
			s.transcript = append(append(s.transcript, ' '), p.String()...)
		}
	}
	if c.verb == "DEFINE" {
		s.transcript = append(s.transcript, " REPLACE"...)
	}
	s.transcript = append(s.transcript, '\n')
}
