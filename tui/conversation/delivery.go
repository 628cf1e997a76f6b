package conversation

import (
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/tui/render"
)

const (
	// receiptTime is how long a new message shows no sign of waiting, so that nothing flickers when its receipt comes at once.
	receiptTime = 2 * time.Second
	waitingMark = "◌"
)

// isFresh reports whether a message waits, and for so short a time that its receipt may be on its way.
func isFresh(message api.Message) bool {
	return message.IsPending() && time.Since(message.Time).Abs() < receiptTime
}

// awaitReceipts has the conversation drawn again if any of some new messages still waits once it is no longer fresh.
func (m *Model) awaitReceipts(messages []api.Message) {
	for _, message := range messages {
		if !isFresh(message) {
			continue
		}
		m.kit.After(time.Until(message.Time.Add(receiptTime)), func() {
			if now, found := m.Find(message.ID); found && now.IsPending() {
				m.Redraw()
			}
		})
	}
}

// showsWaiting reports whether the last of some messages is marked as waiting. A fresh one is if it continues a run that is.
func showsWaiting(messages []api.Message) bool {
	for _, message := range slices.Backward(messages) {
		if !isFresh(message) {
			return message.IsPending()
		}
	}
	return false
}

// waitingSign returns how one of some messages shows that it waits: by words if it ends a run that waits alike, and else by a mark.
func waitingSign(messages []api.Message, i int) (words string, marked bool) {
	if !showsWaiting(messages[:i+1]) {
		return "", false
	}
	space := messages[i].Space
	words = messages[i].Words(space)
	if i+1 < len(messages) && messages[i+1].Words(space) == words {
		return "", true
	}
	return words, false
}

// delivery draws the words under a run of waiting messages.
func (p *painter) delivery(words string, width int) []string {
	if words == "" {
		return nil
	}
	lines := render.Wrap(words, width-2)
	for i, line := range lines {
		lines[i] = "  " + line
		if i == 0 {
			lines[i] = waitingMark + " " + line
		}
	}
	return render.Painted(p.kit.Theme.Dim, lines)
}
