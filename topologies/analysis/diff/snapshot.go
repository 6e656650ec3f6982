package diff

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// Snapshot is the routes that the route command saved.
type Snapshot struct {
	scope analysis.Scope
	order []pair
	ends  map[pair][]analysis.Entry
	feeds []analysis.FeedEntry
	// feedEnds are apart from ends, which say what was examined.
	feedEnds map[pair][]analysis.Entry
	// qmgrs are those that some route is offered to.
	qmgrs map[defs.Name]bool
	// account is what the routes left out of their scripts, if there were any.
	account *mqsc.Account
}

// ReadSnapshot reads saved routes. Its error is a source.Problems.
func ReadSnapshot(saved *analysis.Saved) (*Snapshot, error) {
	var file struct {
		Format   int
		From, To string
		Routes   []analysis.Entry
		Feeds    []analysis.FeedEntry
		MQSC     *mqsc.Account
	}
	if err := saved.Decode(&file, &file.Format); err != nil {
		return nil, err
	}
	scope, err := analysis.ParseScope(file.From, file.To)
	if err != nil {
		return nil, saved.Problem("%v", err)
	} else if file.Routes == nil {
		return nil, saved.Problem(`there are no "routes" in it; save them with mqesim route TOPOLOGY --json FILE`)
	}
	s := &Snapshot{scope: scope, ends: map[pair][]analysis.Entry{}, qmgrs: map[defs.Name]bool{}, feeds: file.Feeds, feedEnds: map[pair][]analysis.Entry{}}
	s.account = file.MQSC
	for i, entry := range file.Routes {
		if key := lacks(entry); key != "" {
			return nil, saved.Problem("route %d has no sound %s; save the routes again", i+1, source.Quote(key))
		}
		s.add(entry)
	}
	for i, feed := range file.Feeds {
		if feed.Kind == "" || feed.From == "" || feed.To.Queue == "" || len(feed.Routes) == 0 || slices.ContainsFunc(feed.Routes, func(e analysis.Entry) bool { return lacks(e) != "" }) {
			return nil, saved.Problem("feed %d is not sound; save the routes again", i+1)
		}
		s.feedEnds[pair{feed.From, feed.To}] = feed.Routes
		s.notePassed(feed.Routes...)
	}
	return s, nil
}

func lacks(entry analysis.Entry) (key string) {
	switch {
	case entry.From == "":
		return "from"
	case entry.To.Queue == "":
		return "to"
	case !slices.Contains(analysis.Outcomes, entry.Outcome):
		return "outcome"
	case len(entry.Path) == 0:
		return "path"
	case entry.Stores == nil:
		return "stores"
	case len(entry.Steps) == 0:
		return "hops"
	}
	return ""
}

func (s *Snapshot) add(entry analysis.Entry) {
	key := pair{entry.From, entry.To}
	if s.ends[key] == nil {
		s.order = append(s.order, key)
	}
	s.ends[key] = append(s.ends[key], entry)
	s.notePassed(entry)
}

func (s *Snapshot) notePassed(entries ...analysis.Entry) {
	for _, entry := range entries {
		for _, step := range entry.Steps {
			s.qmgrs[step.QMgr] = true
		}
	}
}

func (s *Snapshot) endsOf(p pair) []analysis.Entry {
	if ends := s.ends[p]; ends != nil {
		return ends
	}
	return s.feedEnds[p]
}

// Since compares a topology with saved routes, within the scope that they were saved for.
func Since(snapshot *Snapshot, after *topologies.Topology) (*Result, error) {
	r := newResult(snapshot, after)
	r.MQSC = mqsc.Merge(r.MQSC, snapshot.account)
	unsaved, err := snapshot.unsaved(r.new.Walker)
	if err != nil {
		return nil, err
	}
	r.savedWays = map[pair]bool{}
	for _, p := range snapshot.order {
		r.savedWays[pair{p.from, defs.Address{QMgr: p.to.QMgr}}] = true
	}
	for _, p := range slices.Concat(snapshot.order, unsaved) {
		r.compare(p.alone(), fatesOf(snapshot.ends[p]), analysis.Fates(r.new.TraceFrom(p.from, p.to)))
	}
	r.compareFeeds(slices.Values(snapshot.feeds), snapshot.scope)
	return r.finish()
}

// unsaved are the pairs that are examined in a topology, and that the snapshot does not have.
func (s *Snapshot) unsaved(w *analysis.Walker) (pairs []pair, err error) {
	survey, err := analysis.NewSurvey(s.scope, w)
	if err != nil {
		return nil, err
	}
	var count int64
	survey.Visit(func(g *analysis.Group) {
		if count += g.Count(); count > analysis.MaxListed {
			return
		}
		for from, to := range g.All() {
			if s.ends[pair{from, to}] == nil {
				pairs = append(pairs, pair{from, to})
			}
		}
	})
	return pairs, analysis.TooManyToList(count, "routes")
}
