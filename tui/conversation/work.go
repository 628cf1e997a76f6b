package conversation

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// workCardID is that of the card which ends a thread whose work is ready. It is no card of the overview's.
const workCardID = "work"

// workCard returns what can be done with a thread's changes, if it has any and no agent is at work on them.
func (m *Model) workCard() []room.Card {
	root, work := m.Place.Thread, m.work
	restingStates := []api.WorkState{api.WorkReady, api.WorkPullRequest, api.WorkStopped, api.WorkFailed}
	if work == nil || work.Files == 0 || !slices.Contains(restingStates, work.State) {
		return nil
	}
	thread := api.ThreadInput{ID: root.String()}
	card := room.Card{
		ID: workCardID, Space: m.Place.Space, Thread: root, Title: work.Label(m.painter.you) + " · " + work.Changes(), Note: work.Reviews(),
		Actions: []room.Action{api.OpenReview(root).Labelled("Review")},
	}
	if work.Checks == api.ChecksFailed {
		card.Actions = append(card.Actions, api.Fix.Action(thread).Labelled("Send failures"+text.When(work.Comments > 0, " and comments")))
	} else if work.Comments > 0 {
		card.Actions = append(card.Actions, api.Fix.Action(thread).Labelled("Send comments"))
	}
	if work.CanLand {
		card.Actions = append(card.Actions, api.Land.Action(api.LandInput{ThreadInput: thread}).Labelled("Land"))
	}
	if work.CanLand && work.State != api.WorkPullRequest {
		card.Actions = append(card.Actions, api.PullRequest.Action(api.PullRequestInput{ThreadInput: thread}).Labelled("Pull request"))
	}
	return []room.Card{card}
}

// placeCards shows the overview's cards for the conversation, or with none that of its work.
// Cards follow the newest message, so a window on the past has none.
func (m *Model) placeCards() {
	switch {
	case m.newer:
		m.cards = nil
	case len(m.given) > 0:
		m.cards = m.given
	default:
		m.cards = m.workCard()
	}
}
