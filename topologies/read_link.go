package topologies

import (
	"errors"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
)

// The limits on a link's figures, which keep the simulator's arithmetic in range.
const (
	maxBandwidth units.Bandwidth = 10_000_000_000_000
	maxPackets   int64           = 1_000_000
)

// ChangeKeys are the keys that ReadChange asks for: profile, and then the LinkKeys in their order.
var ChangeKeys = []string{"profile", "latency", "jitter", "loss", "burst", "duplicate", "reorder", "corrupt", "bandwidth", "buffer"}

func (m *Matcher) readLinks(tables []*tomlfile.Table, overrides *tomlfile.Overrides) {
	var links []LinkTable
	var members [][]ID
	seen := tomlfile.Unique[string]{}
	pairs := tomlfile.Quota{Limit: MaxLinkPairs, Of: "linked pairs; with no [[link]] at all, every pair is joined"}
	for _, t := range tables {
		link, sides := m.readLink(t)
		if link.Name != "" {
			seen.Claim(t, link.Name)
		}
		m.doubts.linkNames = m.doubts.linkNames || !t.Sound("name")
		if !t.Sound("between") || !m.admit(t, link, sides, &pairs) {
			m.doubts.links, sides = true, Sides{}
		}
		links, members = append(links, link), append(members, sides[0].IDs, sides[1].IDs)
	}
	noteOverruled(tables, links, members, overrides)
	m.join(links, members)
}

func (m *Matcher) readLink(t *tomlfile.Table) (link LinkTable, sides Sides) {
	defer t.Close()
	tomlfile.Read(t, "name", &link.Name, tomlfile.Name)
	tomlfile.Need(t, "between", &sides, m.Between)
	tomlfile.Read(t, "opened_by", &link.OpenedBy, tomlfile.Pattern)
	link.Between, link.Change, link.At = [2]Side{sides[0].Side, sides[1].Side}, ReadChange(t), t.At
	return link, sides
}

// admit checks a table against the queue managers that it matches.
func (m *Matcher) admit(t *tomlfile.Table, link LinkTable, sides Sides, pairs *tomlfile.Quota) bool {
	a, b := sides[0].IDs, sides[1].IDs
	if err := m.spend(int64(len(a)+len(b)), linkSteps); err != nil {
		t.Reject("between", err)
		return false
	}
	both := int64(len(appendCommon(nil, a, b)))
	count := int64(len(a))*int64(len(b)) - both*(both+1)/2
	if count == 0 {
		t.Reject("between", m.doubts.excuse(errors.New("matches no pair of different queue managers")))
		return false
	}
	if link.OpenedBy != "" {
		m.checkOpener(t, link.OpenedBy, slices.Concat(a, b))
	}
	return pairs.Charge(t, "between", count, 1)
}

func (m *Matcher) checkOpener(t *tomlfile.Table, opener pattern.Pattern, ends []ID) {
	openers, err := m.qmgrs(opener)
	if err == nil && !slices.ContainsFunc(ends, func(id ID) bool { return holds(openers, id) }) {
		err = m.doubts.excuse(errors.New("matches neither end of the link"))
	}
	if err != nil {
		t.Reject("opened_by", err)
	}
}

// ReadChange reads a link's quality, from a [[link]] or a degrade fault.
func ReadChange(t *tomlfile.Table) (c LinkChange) {
	var profile Profile
	if tomlfile.Read(t, "profile", &profile, tomlfile.Word[Profile](ProfileWords)) {
		c = profile.Change()
	}
	note := func(key LinkKeys, given bool) {
		if given {
			c.Keys |= key
		}
	}
	q, chance := &c.Values, tomlfile.Quantity(units.ParseChance)
	bandwidth := tomlfile.AtMost(tomlfile.Positive(tomlfile.Quantity(units.ParseBandwidth)), maxBandwidth, "bit/s")
	note(LatencyKey, tomlfile.Read(t, "latency", &q.Latency, tomlfile.Duration))
	note(JitterKey, tomlfile.Read(t, "jitter", &q.Jitter, tomlfile.Duration))
	note(LossKey, tomlfile.Read(t, "loss", &q.Loss, chance))
	note(BurstKey, tomlfile.Read(t, "burst", &q.Burst, tomlfile.Quantity(parseBurst)))
	note(DuplicateKey, tomlfile.Read(t, "duplicate", &q.Duplicate, chance))
	note(ReorderKey, tomlfile.Read(t, "reorder", &q.Reorder, chance))
	note(CorruptKey, tomlfile.Read(t, "corrupt", &q.Corrupt, chance))
	note(BandwidthKey, tomlfile.Read(t, "bandwidth", &q.Bandwidth, bandwidth))
	note(BufferKey, tomlfile.Read(t, "buffer", &q.Buffer, tomlfile.Quantity(parseBuffer)))
	return c
}

var errPackets = errors.New("is outside the limits of 1 to 1,000,000 packets")

func parseBurst(text string) (Burst, error) {
	thousandths, err := units.ParseThousandths(text)
	if err == nil && (thousandths < 1000 || thousandths > 1000*maxPackets) {
		err = errPackets
	}
	return Burst(thousandths), err
}

func parseBuffer(text string) (b Buffer, err error) {
	number, inPackets := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "s"), "packet")
	if !inPackets {
		if b.Bytes, err = units.ParseSize(text); err == nil && b.Bytes == 0 {
			err = errors.New("must be above 0")
		}
	} else if b.Packets, err = units.ParseCount(number); err == nil && (b.Packets < 1 || b.Packets > maxPackets) {
		err = errPackets
	}
	return b, err
}
