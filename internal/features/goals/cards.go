package goals

import (
	"cmp"
	"fmt"
	"strings"

	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The most steps and spaces that one card offers.
const (
	maxRetryActions = 7
	maxSpaceActions = 8
)

// The most characters that a card shows of each sort of text.
const (
	maxStepTitle = 60
	maxProposal  = 300
	maxRequest   = 500
)

func (d Deps) registerCards(r *serve.Registry) {
	r.Cards.AddAt(30, "requests to move", func() []room.Card { return store.ReadOr(d.Store, nil, moveCards) })
	r.Cards.AddAt(40, "huddles", d.Huddles.Cards)
	d.Huddles.AddCard(huddle.Goal, boardCard)
	d.Huddles.AddCard(huddle.Decision, tieCard)
}

// boardCard shows how a goal's steps stand.
func boardCard(tx *store.Tx, h huddle.Huddle, online map[room.DeviceID]bool) (room.Card, bool) {
	if h.Over {
		return room.Card{}, false
	}
	g := goal.Fold(h)
	if _, waits := g.OpenPlan(tx); waits && h.Ask.Person == tx.Me().ID {
		return room.Card{}, false // the asker has the plan's own card
	}
	if piece, hasGoal := g.AsWork(tx); hasGoal && (piece.Branch.Commit != g.Tip || piece.State != work.Ready || piece.Comments > 0) {
		return room.Card{}, false // the card of the thread's work has what is newer
	}
	var steps []string
	for _, step := range g.Steps {
		title := text.Clip(step.Title, maxStepTitle)
		steps = append(steps, fmt.Sprintf("%s %d %s\n    %s", step.State.Mark(), step.Number, title, step.Doing(tx.Rules())))
	}
	return room.Card{
		ID:      "goal " + h.Ask.ID.String(),
		Space:   h.Ask.Stream.Space,
		Thread:  h.Ask.Root(),
		Title:   "Goal · " + string(g.Stage()),
		Body:    cmp.Or(strings.Join(steps, "\n"), g.Plan.Question, g.Title()),
		Note:    g.Holds(tx.Rules(), online),
		Whole:   true,
		Prose:   true,
		Waiting: g.WaitsForOwner(tx),
		Actions: boardActions(tx, g),
	}, true
}

func boardActions(tx *store.Tx, g goal.Goal) []room.Action {
	var actions []room.Action
	for _, step := range g.Steps {
		if step.State == goal.Stuck && g.MayRetry(tx.Me().ID) && len(actions) < maxRetryActions {
			retry := api.Retry.Action(api.StepInput{Step: g.StepID(step.Number)})
			actions = append(actions, retry.Labelled(fmt.Sprint("Retry step ", step.Number)))
		}
	}

	stopLabel := "Stop it"
	if g.Ready {
		stopLabel = "Dismiss"
		result := api.ThreadInput{ID: g.Result.String()}
		diff := api.OpenReview(g.Result).Labelled("See the diff")
		diff.Declines = true
		actions = append(actions, diff)
		if workspace.Folder(tx, g.Ask.Stream.Space) != "" {
			actions = append(actions, api.Land.Action(api.LandInput{ThreadInput: result}).Labelled("Land it"))
			actions = append(actions, api.PullRequest.Action(api.PullRequestInput{ThreadInput: result}).Labelled("Open a pull request"))
		}
	}
	if g.MayStop(tx, tx.Me().ID) {
		actions = append(actions, api.Stop.Action(api.ThreadInput{ID: g.Ask.ID.String()}).Labelled(stopLabel))
	}
	return actions
}

// tieCard has the asker of a decision pick among the proposals that are tied.
func tieCard(tx *store.Tx, h huddle.Huddle, _ map[room.DeviceID]bool) (room.Card, bool) {
	if h.Over || h.Ask.Person != tx.Me().ID {
		return room.Card{}, false
	}
	decision := decide.Fold(tx, h)
	tied := decision.Winners()
	if len(tied) < 2 {
		return room.Card{}, false
	}
	card := room.Card{
		ID:      "tie " + h.Ask.ID.Short(),
		Space:   h.Ask.Stream.Space,
		Thread:  h.Ask.Root(),
		Title:   "A tie, for you to settle",
		Waiting: true,
	}
	for _, agent := range tied {
		name := roster.NameOf(tx.Rules(), agent)
		card.Body += name + ": " + text.Clip(decision.ProposalOf(tx, agent), maxProposal) + "\n"
		pick := api.Pick.Action(api.PickInput{Name: name, ThreadInput: api.ThreadInput{ID: h.Ask.ID.String()}})
		card.Actions = append(card.Actions, pick.Labelled("Pick "+name))
	}
	return card, true
}

func moveCards(tx *store.Tx) []room.Card {
	var cards []room.Card
	for _, request := range goal.Unmoved(tx) {
		cards = append(cards, moveCard(tx, request))
	}
	return cards
}

// moveCard asks in which project's space a request is to become a goal.
func moveCard(tx *store.Tx, request talk.Message) room.Card {
	card := room.Card{
		ID:      "move " + request.ID.Short(),
		Space:   request.Stream.Space,
		Thread:  request.Root(),
		Title:   "Make it a goal?",
		Body:    text.Clip(request.Text, maxRequest),
		Note:    "Everyone in that space will read it.",
		Waiting: true,
	}
	projects := workspace.ProjectSpaces(tx)
	for _, space := range projects[:min(len(projects), maxSpaceActions)] {
		promote := api.Promote.Action(api.PromoteInput{ID: request.ID.String(), Space: space.ID.String()})
		card.Actions = append(card.Actions, promote.Labelled("In #"+space.Name))
	}
	decline := api.Promote.Action(api.PromoteInput{ID: request.ID.String(), Space: nowhere}).Labelled("No")
	decline.Declines = true
	card.Actions = append(card.Actions, decline)
	return card
}
