package console

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/address"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/topologies"
)

// Serving is what serve is told, beside a topology.
type Serving struct {
	QMgr                           defs.Name
	Data, Archive, Listen, Metrics string
	Peers                          []string
	Adopt                          bool
	Credentials                    credentials.Folder
}

// Find finds the queue manager that a flag names.
func Find(t *topologies.Topology, flag string, name defs.Name) (topologies.ID, error) {
	id, found := t.Find(name)
	if !found {
		return 0, fmt.Errorf("--%s: %s is no queue manager%s", flag, source.Quote(string(name)), new(source.Report).Hint(string(name), t.Names()))
	}
	return id, nil
}

func parseAddress(flag, text string) (parsed string, err error) {
	if parsed, err = address.Parse(text); err != nil && text != "" {
		return "", fmt.Errorf("--%s: %s %w", flag, source.Quote(text), err)
	}
	return parsed, nil
}

// Config has all but the log and Ready.
func (s *Serving) Config(t *topologies.Topology) (host.Config, error) {
	c := host.Config{Name: s.QMgr, Data: s.Data, Archive: s.Archive, Adopt: s.Adopt, Listen: map[defs.Adapter]string{}}
	id, err := Find(t, "qmgr", s.QMgr)
	if err != nil {
		return c, err
	}
	own := t.QMgrs[id]
	c.IsIBM = func(name defs.Name) bool {
		other, found := t.Find(name)
		return found && t.QMgrs[other].Defs.IBM != nil
	}
	for _, q := range t.Tables() {
		if q.Defs.Server != nil {
			return c, source.Problems{{Position: q.Defs.At, Message: `serve cannot use a certificate server; "mqesim credentials" takes its place`}}
		}
	}
	if s.Data == "" {
		return c, errors.New("--data needs a folder")
	}
	if c.Table, c.Archive = own.Table(), cmp.Or(s.Archive, own.Site.Archive); s.Archive == "" && c.Archive != "" && !filepath.IsAbs(c.Archive) {
		c.Archive = filepath.Join(s.Data, c.Archive)
	}
	listen, badListen := parseAddress("listen", s.Listen)
	for adapter := range defs.Adapter(len(defs.AdapterWords)) {
		c.Listen[adapter] = cmp.Or(listen, own.Address(adapter))
	}
	var badMetrics, badPeer error
	c.Metrics, badMetrics = parseAddress("metrics", s.Metrics)
	c.Find, badPeer = s.finder(t, id)
	if err = errors.Join(badListen, badMetrics, badPeer); err == nil {
		c.Credentials, err = s.Credentials.Load(s.QMgr)
	}
	return c, err
}

// finder keeps to the topology's links, as the simulator does.
func (s *Serving) finder(t *topologies.Topology, own topologies.ID) (func(defs.Name, defs.Adapter) (defs.Name, string), error) {
	moved := map[topologies.ID]string{}
	for _, peer := range s.Peers {
		name, where, _ := strings.Cut(peer, "=")
		id, err := Find(t, "peer", defs.Name(name))
		if err == nil {
			moved[id], err = parseAddress("peer", cmp.Or(where, peer))
		}
		if err != nil {
			return nil, err
		}
	}
	return func(name defs.Name, adapter defs.Adapter) (defs.Name, string) {
		switch id, found := t.Host(name); {
		case !found:
			return "", ""
		case !t.MayDial(own, id) || t.QMgrs[id].Defs.Role == defs.Client:
			return t.QMgrs[id].Name, ""
		default:
			return t.QMgrs[id].Name, cmp.Or(moved[id], t.QMgrs[id].Address(adapter))
		}
	}, nil
}
