package mqsc

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/topic"
)

// The queues that take events.
const (
	performanceEvents defs.Name = "SYSTEM.ADMIN.PERFM.EVENT"
	channelEvents     defs.Name = "SYSTEM.ADMIN.CHANNEL.EVENT"
)

func (v vocabulary) addServices() {
	v.add("BOTHRESH", storing, number(0, mostCount, func(o *object, n int64) { o.queue.BackoutThreshold = n }))
	v.add("BOQNAME", storing, name(func(o *object) *defs.Name { return &o.queue.BackoutQueue }))
	v.add("QDEPTHHI", storing, number(0, 100, func(o *object, n int64) { o.queue.Events.High = n }))
	v.add("QDEPTHLO", storing, number(0, 100, func(o *object, n int64) { o.queue.Events.Low = n }))
	for event, keyword := range [...]string{defs.DepthHigh: "QDPHIEV", defs.DepthLow: "QDPLOEV", defs.Full: "QDPMAXEV"} {
		v.add(keyword, storing, word("DISABLED ENABLED", func(o *object, n int) {
			o.queue.Events.Enabled = o.queue.Events.Enabled&^defs.Event(event).Set() | defs.Events(n<<event)
		}))
	}
	v.add("DEFTYPE", storing, word("PREDEFINED TEMPDYN PERMDYN SHAREDYN", func(o *object, n int) { o.queue.Lifetime = min(defs.Lifetime(n), defs.Permanent) }))
	v.add("PERFMEV", qmgr, word("DISABLED ENABLED", func(o *object, n int) { o.manager.Services.QueueEvents = [...]defs.Name{"", performanceEvents}[n] }))
	v.add("CHLEV", qmgr, word("DISABLED EXCEPTION ENABLED", func(o *object, n int) { o.manager.Services.ChannelEvents = [...]defs.Name{"", "", channelEvents}[n] }))
	v.add("PARENT", qmgr, name(func(o *object) *defs.Name { return &o.manager.Services.Parent }))
}

// subject is what only a TOPIC or a SUB has.
type subject struct {
	text                   string // TOPICSTR
	persistent, publishing defs.Setting
	base                   defs.Name // TOPICOBJ
	to                     defs.Address
	selector               string
	// options are the attributes that are not modelled, and are not as by default.
	options []string
}

// subjectAttributes are apart, because they share keywords with queues and not their values.
var subjectAttributes = sync.OnceValue(func() vocabulary {
	v := vocabulary{}
	v.add("TOPICSTR", subjects, upTo(topic.MaxLength, func(o *object, s string) { o.subject.text = s }))
	v.add("DEFPSIST", topicObject, word("ASPARENT NO YES", func(o *object, n int) { o.subject.persistent = defs.Setting(n) }))
	v.add("PUB", topicObject, word("ASPARENT DISABLED ENABLED", func(o *object, n int) { o.subject.publishing = defs.Setting(n) }))
	v.add("TOPICOBJ", subscription, name(func(o *object) *defs.Name { return &o.subject.base }))
	v.add("DEST", subscription, name(func(o *object) *defs.Name { return &o.subject.to.Queue }))
	v.add("DESTQMGR", subscription, name(func(o *object) *defs.Name { return &o.subject.to.QMgr }))
	v.add("SELECTOR", subscription, upTo(topic.MaxLength, func(o *object, s string) { o.subject.selector = s }))
	for _, option := range []struct {
		kinds kind
		words string // the keyword, and its harmless values
	}{
		{topicObject, "CLUSTER"}, {topicObject, "SUB ASPARENT ENABLED"}, {topicObject, "DURSUB ASPARENT YES"}, {topicObject, "DEFPRTY ASPARENT 0"},
		{topicObject, "PMSGDLV ASPARENT ALLDUR"}, {topicObject, "NPMSGDLV ASPARENT ALLAVAIL"}, {topicObject, "USEDLQ ASPARENT YES"},
		{topicObject, "PUBSCOPE ASPARENT ALL"}, {subjects, "SUBSCOPE ASPARENT ALL"}, {topicObject, "WILDCARD PASSTHRU"},
		{topicObject, "PROXYSUB FIRSTUSE"}, {topicObject, "MCAST ASPARENT DISABLED"}, {topicObject, "DEFPRESP ASPARENT SYNC"},
		{topicObject, "CAPEXPRY ASPARENT NOLIMIT"}, {topicObject, "CUSTOM"}, {subscription, "EXPIRY UNLIMITED"}, {subscription, "REQONLY NO"},
		{subscription, "SUBLEVEL 1"}, {subscription, "WSCHEMA TOPIC"}, {subscription, "PUBPRTY ASPUB"},
	} {
		words := strings.Fields(option.words)
		v.add(words[0], option.kinds, text(func(o *object, value string) {
			o.subject.options = slices.DeleteFunc(slices.Clone(o.subject.options), func(other string) bool { return other == words[0] })
			if value = strings.TrimSpace(value); value != "" && !slices.Contains(words[1:], strings.ToUpper(value)) {
				o.subject.options = append(o.subject.options, words[0])
			}
		}))
	}
	v.addFlag("REPLACE", subjects, nil, nil)
	for keyword := range strings.FieldsSeq(`DESCR LIKE IGNSTATE ALTDATE ALTTIME CRDATE CRTIME QSGDISP CMDSCOPE TYPE CLROUTE COMMINFO MDURMDL MNDURMDL
		DESTCLAS DESTCORL PSPROP PUBACCT PUBAPPID USERDATA VARUSER SUBID DURABLE SUBTYPE SUBUSER SELTYPE DISTYPE`) {
		v.add(keyword, subjects, nil)
	}
	return v
})

func attributesOf(k kind) vocabulary {
	if k&subjects != 0 {
		return subjectAttributes()
	}
	return attributes()
}

// isOwnSubscription knows those that a queue manager makes for itself, which dumps show.
func isOwnSubscription(name defs.Name) bool {
	return defs.IsSystem(name) || strings.Contains(string(name), " SYSTEM.BROKER.")
}

// buildServices adds the topics and subscriptions to the definitions.
func (m *Manager) buildServices() {
	services := &m.Defs.Services
	services.ParentAt = m.Defs.At
	for o := range m.objects.all(topicObject) {
		if !slices.Contains(defaultNames[:], o.name) {
			m.Defs.Topics = append(m.Defs.Topics, defs.IBMTopic{Name: o.name, Topic: topic.Topic(o.subject.text), Persistent: o.subject.persistent, Publishing: o.subject.publishing})
		}
	}
	for o := range m.objects.all(subscription) {
		filter, simple := parseSelector(o.subject.selector)
		if isOwnSubscription(o.name) || !simple {
			continue
		}
		s := defs.Subscription{Name: o.name, Topic: m.topicOf(&o.subject), Filter: filter, To: o.subject.to, At: o.at}
		if s.To.Queue == "" { // DESTCLAS(MANAGED)
			s.To = defs.Address{Queue: defs.Name("SYSTEM.MANAGED.DURABLE." + strconv.Itoa(len(services.Subscriptions)+1))}
			managed := m.buildQueue(m.template(qlocal))
			managed.Name, managed.MaxDepth, managed.At = s.To.Queue, mostCount, o.at
			m.Defs.Queues = append(m.Defs.Queues, managed)
		}
		services.Subscriptions = append(services.Subscriptions, s)
	}
}

// topicOf joins the topic of a subscription's TOPICOBJ and its own.
func (m *Manager) topicOf(s *subject) topic.Pattern {
	base := cmp.Or(m.objects.get(topicObject, s.base), &object{}).subject.text
	if base != "" && s.text != "" {
		base += "/"
	}
	return topic.Pattern(base + s.text)
}

var comparison = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*([a-z_][\w.]*)\s*=\s*(?:'([^']*)'|(\d{1,18})|(true|false))\s*(?:$|\band\b)`)
})

// parseSelector reads a selector that only asks for fields to be equal to values.
func parseSelector(selector string) (filter message.Fields, simple bool) {
	values := map[string]message.Value{}
	for strings.TrimSpace(selector) != "" {
		parts := comparison().FindStringSubmatch(selector)
		if parts == nil || values[parts[1]].Type != 0 || strings.HasPrefix(parts[1], "JMS") || strings.HasPrefix(parts[1], "Root.") {
			return nil, false
		}
		values[parts[1]], selector = message.Text(parts[2]), selector[len(parts[0]):]
		if number, err := strconv.ParseInt(parts[3], 10, 64); err == nil {
			values[parts[1]] = message.Of(number)
		} else if parts[4] != "" {
			values[parts[1]] = message.Of(strings.EqualFold(parts[4], "true"))
		}
	}
	return message.NewFields(values), true
}

// subjectGap is what a TOPIC or a SUB has that is not modelled.
func (o *object) subjectGap() (f Feature, attribute string) {
	if _, simple := parseSelector(o.subject.selector); !simple {
		return selectors, "the whole of "
	}
	if len(o.subject.options) > 0 && !isOwnSubscription(o.name) {
		return topicOptions, o.subject.options[0] + " on "
	}
	return "", ""
}
