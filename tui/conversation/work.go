package conversation

import (
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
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
