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

// OverviewSection is called once for each client that watches. It returns the function that fills in one feature's part
// of that client's overview after each change, which can read what the sections before it filled in.
type OverviewSection func(*Request) func(*api.Overview) error

// Section returns an OverviewSection that keeps nothing for a client.
func Section(fill func(*Request, *api.Overview) error) OverviewSection {
	return func(req *Request) func(*api.Overview) error {
		return func(overview *api.Overview) error { return fill(req, overview) }
	}
}

func (s *Server) watchOverview(req *Request, _ api.None, give func(api.Overview)) error {
	var (
		team     *Team
		sections []func(*api.Overview) error
		last     api.Overview
		next     time.Time
	)
	return req.Watch(func() (bool, error) {
		wake.Sleep(req.Context, time.Until(next))
		began := time.Now()

		// Joining a team changes which is current, and a repair opens a team anew.
		current, err := s.Teams.Named(req.Team)
		if err != nil {
			return false, err
		}
		if current != team {
			team = current
			sections = nil
			for _, section := range team.Registry.Overview.All() {
				sections = append(sections, section(req))
			}
		}

		overview, err := makeOverview(team, sections)
		if err != nil {
			return false, err
		}
		if !reflect.DeepEqual(overview, last) {
			last = overview
			give(overview)
		}
		next = began.Add(max(minOverviewGap, min(overviewShare*time.Since(began), maxOverviewGap)))
		return false, nil
	})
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
