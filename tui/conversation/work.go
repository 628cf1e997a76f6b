package conversation

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// threadLines tells of a message's thread: its replies, how its work stands, and the agents at work there.
func (m *Model) threadLines(message api.Message, width int) []string {
	styles := m.kit.Theme
	steps := m.stepsIn(message.ID)
	line := ""
	if message.Replies > 0 {
		line = styles.Accent.Paint("↳ " + text.Count(message.Replies, "reply", "replies"))
	}
	// An agent's step says more than the state, and a plain answer needs none.
	if work := message.Work; work != nil && len(steps) == 0 && work.State != api.WorkAnswered {
		line += text.When(line != "", styles.Dim.Paint(" · ")) + stateStyle(styles, work.State).Paint(work.Label(m.you))
		changes := styles.Dim.Paint(" · " + work.Changes())
		if work.Files > 0 && ansi.StringWidth(line+changes) <= width {
			line += changes
		}
	}
	if line == "" {
		return steps
	}
	return append([]string{line}, steps...)
}

// workCardID is that of the card which ends a thread whose work is ready. It is no card of the overview's.
const workCardID = "work"

// workCard returns what can be done with a thread's changes, if it has any and no agent is at work on them.
func (m *Model) workCard() []room.Card {
	root, work := m.Place.Thread, m.work
	restingStates := []api.WorkState{api.WorkReady, api.WorkPullRequest, api.WorkStopped, api.WorkFailed}
	if work == nil || work.Files == 0 || !slices.Contains(restingStates, work.State) || m.newer {
		return nil
	}
	thread := api.ThreadInput{ID: root.String()}
	card := room.Card{
		ID: workCardID, Space: m.Place.Space, Thread: root, Title: work.Label(m.you) + " · " + work.Changes(), Note: work.Reviews(),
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
func (m *Model) placeCards() {
	m.cards = m.given
	if len(m.cards) == 0 {
		m.cards = m.workCard()
	}
}

// drawWorkCard names the card's actions, with the key of its first.
func (m *Model) drawWorkCard(card room.Card, width int) []string {
	styles := m.kit.Theme
	inner := width - render.BoxMargin
	var labels []string
	for _, action := range card.Actions {
		labels = append(labels, action.Label)
	}
	lines := slices.Concat(render.Wrap(card.Note, inner), render.Painted(styles.Accent, packParts(labels, inner)))
	how := packParts([]string{m.kit.Keys.Hint(keymap.Diff) + " reviews", "tab, enter to choose"}, inner)
	return render.Box(styles.Dim, styles.Strong.Paint(card.Title), append(lines, render.Painted(styles.Dim, how)...), width)
}

func stateStyle(styles theme.Theme, state api.WorkState) theme.Style {
	switch state {
	case api.WorkReady, api.WorkPullRequest:
		return styles.Good
	case api.WorkWaiting:
		return styles.Waiting
	case api.WorkFailed:
		return styles.Bad
	default:
		return styles.Dim
	}
}
