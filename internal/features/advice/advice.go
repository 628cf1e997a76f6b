// Package advice shows the cards that take a newcomer to the next step. Each goes by itself once that step is taken,
// and any can be hidden for good. A feature adds its own to the registry's Advice.
package advice

import (
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/named"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
)

// hidden holds the ids of the cards that were put away.
var hidden = store.NewTable[bool]("dismissed")

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Git      git.Runner
	Projects *workspace.Projects
	// AgentProblems says why each of this machine's agents that is left off is so.
	AgentProblems func() []error
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.Dismiss, d.hide)
	r.Overview.AddAt(20, "advice", d.section(&r.Advice))

	r.Advice.AddAt(10, "folders", d.offerFolders)
	r.Advice.AddAt(20, "agents left off", func(*serve.Request) serve.Adviser { return d.adviseOnAgents })
	r.Advice.AddAt(40, "a team of one", func(*serve.Request) serve.Adviser { return d.adviseIfAlone })
}

func (d Deps) hide(_ *serve.Request, in api.DismissInput) error {
	return d.Store.Update(func(tx *store.Tx) error {
		hidden.Put(tx, []byte(in.Card), true)
		return nil
	})
}

// section adds to the overview the advice of every feature.
func (d Deps) section(advice *named.List[func(*serve.Request) serve.Adviser]) serve.OverviewSection {
	return func(req *serve.Request) func(*api.Overview) error {
		var advisers []serve.Adviser
		for _, begin := range advice.All() {
			advisers = append(advisers, begin(req))
		}
		return func(overview *api.Overview) error {
			var cards []room.Card
			for _, advise := range advisers {
				more, err := advise(*overview)
				if err != nil {
					return err
				}
				cards = append(cards, more...)
			}
			return d.addUnlessHidden(overview, cards)
		}
	}
}

func (d Deps) addUnlessHidden(overview *api.Overview, cards []room.Card) error {
	return d.Store.View(func(tx *store.Tx) error {
		for _, card := range cards {
			if _, isHidden := hidden.Get(tx, []byte(card.ID)); isHidden {
				continue
			}
			card.Actions = append(card.Actions, api.Dismiss.Action(api.DismissInput{Card: card.ID}).Labelled("Hide this"))
			overview.Cards = append(overview.Cards, card)
		}
		return nil
	})
}

func (d Deps) adviseOnAgents(api.Overview) ([]room.Card, error) {
	var cards []room.Card
	for _, problem := range d.AgentProblems() {
		cards = append(cards, room.Card{
			ID:    "off " + problem.Error(),
			Title: "An agent is left off",
			Note:  text.Sentence(problem.Error()) + " Then run /agents.",
		})
	}
	return cards, nil
}

func (d Deps) adviseIfAlone(overview api.Overview) ([]room.Card, error) {
	if len(d.Store.Rules().People()) != 1 || !d.Store.Me().In() {
		return nil, nil
	}
	card := room.Card{
		ID:      "alone",
		Title:   "You are a team of one",
		Note:    "Invite someone with /team invite HANDLE, or join a team with /team join CODE.",
		Actions: []room.Action{rows.InviteAction().Labelled("Invite someone"), rows.JoinAction().Labelled("Join a team")},
	}
	if overview.Problem != "" {
		card.Note = text.Sentence(overview.Problem) + "\n" + card.Note
	}
	return []room.Card{card}, nil
}
