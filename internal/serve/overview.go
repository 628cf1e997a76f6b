package serve

import (
	"cmp"
	"reflect"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
)

// A burst of changes is merged into one overview. The next waits overviewShare times what the last took to make,
// but at least minOverviewGap and at most maxOverviewGap.
const (
	overviewShare  = 20
	minOverviewGap = 25 * time.Millisecond
	maxOverviewGap = 250 * time.Millisecond
)

// overviewDelay is how long an overview follows its change. A new message is sent and drawn meanwhile,
// and would otherwise share the cores with the overview, and wait behind its frame.
const overviewDelay = 5 * time.Millisecond

// OverviewSection is called once for each client that watches. It returns the function that fills in one feature's part
// of that client's overview after each change, which can read what the sections before it filled in.
type OverviewSection func(*Request) func(*api.Overview) error

// Section returns an OverviewSection that keeps nothing for a client.
func Section(fill func(*Request, *api.Overview) error) OverviewSection {
	return func(req *Request) func(*api.Overview) error {
		return func(overview *api.Overview) error { return fill(req, overview) }
	}
}

// overviewWatch keeps one client's overview up to date.
type overviewWatch struct {
	req       *Request
	amendable bool
	give      func(api.Overview)

	team     *Team
	sections []func(*api.Overview) error
	// last is what the client has.
	last api.Overview
	// stale closes when more than streamed text has changed. It is nil before the first overview.
	stale <-chan struct{}
	// next is the earliest time for another whole one.
	next time.Time
}

func watchOverview(req *Request, in api.OverviewInput, give func(api.Overview)) error {
	w := overviewWatch{req: req, amendable: in.Amendable, give: give}
	return req.server.Changed.Streaming().Until(req.Context, func() (bool, error) {
		if !w.isStale() {
			w.sendStreamed()
		} else if err := w.sendWhole(); err != nil {
			return false, err
		}
		return false, req.Flush()
	})
}

func (w *overviewWatch) isStale() bool {
	select {
	case <-w.stale:
		return true
	default:
		return w.stale == nil
	}
}

// sendWhole makes the overview anew, and sends it if it differs.
func (w *overviewWatch) sendWhole() error {
	if isFirst := w.stale == nil; !isFirst {
		wake.Sleep(w.req.Context, max(overviewDelay, time.Until(w.next)))
	}
	began := time.Now()
	w.stale = w.req.server.Changed.Next()

	// Joining a team changes which is current, and a repair opens a team anew.
	current, err := w.req.server.Teams.Named(w.req.Team)
	if err != nil {
		return err
	}
	if current != w.team {
		w.team = current
		w.sections = nil
		for _, section := range current.Registry.Overview.All() {
			w.sections = append(w.sections, section(w.req))
		}
	}

	overview, err := makeOverview(w.team, w.sections)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(overview, w.last) {
		w.last = overview
		w.give(overview)
	}
	w.next = began.Add(max(minOverviewGap, min(overviewShare*time.Since(began), maxOverviewGap)))
	return nil
}

// sendStreamed sends the streamed text that has changed, and makes no section or card.
func (w *overviewWatch) sendStreamed() {
	var all, changes []api.Streamed
	for _, list := range w.team.Registry.Streamed.All() {
		all = append(all, list()...)
	}
	w.last, changes = w.last.Amended(all)
	switch {
	case len(changes) == 0:
	case w.amendable:
		w.give(api.Overview{Streamed: changes})
	default:
		w.give(w.last)
	}
}

func makeOverview(team *Team, sections []func(*api.Overview) error) (api.Overview, error) {
	overview := api.Overview{Cards: team.Registry.AllCards()}
	for _, extra := range team.Registry.AllExtras() {
		overview.Extras = append(overview.Extras, extra.Extra)
	}
	for _, fill := range sections {
		if err := fill(&overview); err != nil {
			return overview, err
		}
	}
	for i, card := range overview.Cards {
		overview.Cards[i].Space = cmp.Or(card.Space, overview.Home)
		if card.Waiting {
			overview.ForYou++
		}
	}
	return overview, team.Store.Rules().Outdated()
}
