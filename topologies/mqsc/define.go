package mqsc

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
)

func (s *script) define(c *command) error {
	if err := c.settleKind(); err != nil {
		return err
	}
	old := s.objects.get(c.kind, c.name)
	if c.kind == clientChannel {
		if old == nil && c.value("CHLTYPE") != "CLNTCONN" { // those have names of their own
			s.objects.put(&object{kind: clientChannel, name: c.name, at: s.at})
		}
		return errSkipped
	}
	template, missing := s.template(c.kind), error(nil)
	if like := defs.Name(c.value("LIKE")); like != "" {
		template, missing = s.existing(c.kind, like)
	}
	o, err := s.changed(template, c)
	switch {
	case err != nil:
		return err
	case missing != nil:
		return missing
	case old == nil || old.isUntouched() && old.kind != o.kind && replaces(c, old): // z/OS has other types for some of IBM's own
		o.channel.Stopped, o.channel.Inactive = false, false
	case old.kind != o.kind:
		return errOtherType(old)
	case !replaces(c, old):
		return errExists(old)
	default:
		o.channel.Stopped, o.channel.Inactive = old.channel.Stopped, old.channel.Inactive
	}
	s.inCluster = s.inCluster || o.kind == clusterReceiver && !defs.IsSystem(o.name)
	s.objects.put(o)
	return nil
}

// replaces allows for z/OS, where scripts define IBM's own objects, and a group's beside their copies.
func replaces(c *command, old *object) bool {
	disposition := c.value("QSGDISP")
	return c.has("REPLACE") || disposition != "" && (old.isUntouched() || disposition != "QMGR")
}

func (s *script) alter(c *command) error {
	if err := c.settleKind(); err != nil {
		return err
	}
	if c.kind == clientChannel {
		return errSkipped
	}
	old, missing := s.existing(c.kind, c.name)
	o, err := s.changed(old, c)
	switch {
	case err != nil:
		return err
	case missing != nil && c.kind&(listener|process) != 0, missing != nil && c.kind == subscription && isOwnSubscription(c.name):
		return errSkipped
	case missing != nil:
		return missing
	case o.kind == qmgr && !s.effective:
		return errSkipped
	}
	s.objects.put(o)
	return nil
}

// settleKind reads a channel's CHLTYPE.
func (c *command) settleKind() error {
	if c.kind != channels {
		return nil
	}
	p, given := c.find("CHLTYPE")
	if !given {
		return fmt.Errorf("%s CHANNEL needs a CHLTYPE", c.verb)
	}
	place, err := parseWord(p.value, channelTypes)
	if err != nil {
		return fmt.Errorf("%s %w", source.Quote(p.String()), err)
	}
	c.kind = min(sender<<place, clientChannel)
	return nil
}

// isSupplied knows the names of the objects that come with IBM MQ, or with its developer image.
func isSupplied(name defs.Name) bool {
	return defs.IsSystem(name) || strings.HasPrefix(string(name), "DEV.")
}

// existing finds the object to alter or copy. With its error it returns a stand-in, so that the
// command's syntax can be judged first.
func (s *script) existing(k kind, name defs.Name) (*object, error) {
	switch o := s.objects.get(k, name); {
	case o == nil && isSupplied(name):
		return s.template(k), nil
	case o == nil:
		return s.template(k), s.errMissing(k, name)
	case o.kind != k:
		return s.template(k), errOtherType(o)
	default:
		return o, nil
	}
}

func (s *script) errMissing(k kind, name defs.Name) error {
	hint := s.network.spelling.Hint(string(name), func(yield func(string) bool) {
		for o := range s.objects.all(k.family()) {
			if !yield(string(o.name)) {
				return
			}
		}
	})
	return failure{fmt.Sprintf("no earlier command defines %s%s", name, hint), "Correct the name, or add the script that defines it, ahead of this one."}
}

func errOtherType(old *object) error {
	return failure{fmt.Sprintf("%s is a %v%s", old.name, old.kind, old.where()), "Give the right type, or DELETE the object first."}
}

func errExists(old *object) error {
	return failure{fmt.Sprintf("%s exists already%s, and stays as it was", old.name, old.where()), "Add REPLACE, or use ALTER, or remove the command."}
}

func (o *object) where() string {
	if o.isUntouched() {
		return " (every queue manager has it)"
	}
	return " (" + o.at.String() + ")"
}

// changed is a copy of an object, with a command's name and attributes.
func (s *script) changed(template *object, c *command) (*object, error) {
	o, known := template.copy(), attributesOf(template.kind)
	o.name, o.at, s.effective = c.name, s.at, false
	for _, p := range c.parameters {
		a := known[p.keyword]
		switch {
		case a != nil && a.kinds&o.kind != 0:
			if err := s.set(o, a, p); err != nil {
				return nil, fmt.Errorf("%s %w", source.Quote(p.String()), err)
			}
		case !s.generated:
			if err := s.foreign(p, o); err != nil {
				return nil, err
			}
		case a == nil:
			s.noteUse(newAttributes, p.keyword+" on "+o.title(), s.at)
		}
	}
	if o.cluster != "" && o.clusterList != "" {
		return nil, errors.New("it leaves both a cluster and a namelist of clusters set, but one must be blank")
	}
	return o, nil
}

func (s *script) set(o *object, a *attribute, p parameter) error {
	switch {
	case s.given[a.number] == s.sequence:
		return errors.New("gives an attribute for the second time")
	case a.flag && p.hasValue:
		return errors.New("takes no value")
	case !a.flag && !p.hasValue:
		return errors.New("needs a value, in parentheses")
	}
	s.given[a.number] = s.sequence
	if a.set != nil {
		s.effective = true
		return a.set(o, p.value)
	}
	if p.keyword == "DESCR" && !s.generated {
		_, err := single(p.value)
		return err
	}
	return nil
}
