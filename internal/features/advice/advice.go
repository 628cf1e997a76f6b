// Package advice takes a newcomer to the next step. It says whether a TUI is to show the welcome, and makes the cards
// of advice. Each goes by itself once its step is taken, and any can be hidden for good. A feature adds its own to
// the registry's Advice.
package advice

import (
	"errors"
	"time"

	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/named"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// newcomerFor is how long the inviter is told that someone has joined.
const newcomerFor = 24 * time.Hour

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
	welcome := &firstRun{store: d.Store}
	serve.Do(r, api.Dismiss, func(_ *serve.Request, in api.DismissInput) error {
		if in.Card == api.WelcomeCard {
			return welcome.end()
		}
		return d.hide(in.Card)
	})
	r.Guards.Add("first run", welcome.endAtFirstCommand)
	r.Overview.Add("first run", serve.Section(welcome.fillOverview))
	r.Overview.AddAt(20, "advice", d.section(&r.Advice))

	r.Advice.AddAt(8, "newcomers", func(*serve.Request) serve.Adviser { return d.announceNewcomers })
	r.Advice.AddAt(10, "folders", d.offerFolders)
	r.Advice.AddAt(20, "agents left off", func(*serve.Request) serve.Adviser { return d.adviseOnAgents })
	r.Advice.AddAt(40, "a team of one", func(*serve.Request) serve.Adviser { return d.adviseIfAlone })
}

func (d Deps) hide(card string) error {
	return d.Store.Update(func(tx *store.Tx) error {
		hidden.Put(tx, []byte(card), true)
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
			ID:      "off " + problem.Error(),
			Advice:  true,
			Title:   titleOf(problem),
			Note:    text.Sentence(problem.Error()),
			Actions: []room.Action{api.Agents.Action(api.None{}).Labelled("Check again")},
		})
	}
	return cards, nil
}

func titleOf(problem error) string {
	if signedOut, found := errors.AsType[roster.SignedOutError](problem); found {
		return text.Capital(signedOut.Agent) + " is not signed in"
	}
	return "One of your agents does not start"
}

// announceNewcomers tells of those whom the owner has let in, for a day, or until something is said in the home space.
func (d Deps) announceNewcomers(overview api.Overview) ([]room.Card, error) {
	return store.Read(d.Store, func(tx *store.Tx) []room.Card {
		var cards []room.Card
		for _, person := range tx.Rules().People() {
			isRecent := tx.Now().Sub(time.UnixMicro(int64(person.Since))) < newcomerFor
			if person.InvitedBy != tx.Me().ID || person.ID == tx.Me().ID || !isRecent || spokenSince(tx, overview.Home, person.Since) {
				continue
			}
			cards = append(cards, room.Card{
				ID:      "joined " + room.ID(person.ID).String(),
				Advice:  true,
				Title:   person.Handle + " joined " + tx.Rules().Name,
				Note:    "They used your invite, signed in to Tailscale as " + person.Login + ".",
				Actions: []room.Action{api.TypeText("@" + person.Handle + " ").Labelled("Say hello")},
			})
		}
		return cards
	})
}

func spokenSince(tx *store.Tx, space room.SpaceID, since room.Clock) bool {
	newest, found := talk.Newest(tx, talk.Where{Space: space})
	return found && newest.Clock() > since
}

func (d Deps) adviseIfAlone(overview api.Overview) ([]room.Card, error) {
	if len(d.Store.Rules().People()) != 1 || !d.Store.Me().In() {
		return nil, nil
	}
	card := room.Card{
		ID:      "alone",
		Advice:  true,
		Title:   "Invite a teammate, or join a team",
		Note:    "It is just you here so far. /team invite makes a code for someone, and /team join takes one.",
		Actions: []room.Action{rows.InviteAction().Labelled("Invite someone"), rows.JoinAction().Labelled("Join a team")},
	}
	if overview.Problem != "" {
		card.Note = text.Sentence(overview.Problem) + "\n" + card.Note
	}
	return []room.Card{card}, nil
}
