package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// maxOpening is the longest that the first frame waits for the first conversation.
const maxOpening = 100 * time.Millisecond

// opening is the root model until the first frame. Bubble Tea draws nothing during Init, and after that at most a frame a
// tick. So Init loads the conversation, which would otherwise wait a tick behind each frame of a room that is still empty.
type opening struct {
	*model
	program *tea.Program
	// known is what Bubble Tea will say of the terminal after Init, which the conversation needs to be laid out.
	known []tea.Msg
	// steps is how messages reach Init, until done is closed.
	steps chan tea.Msg
	done  chan struct{}
}

// send delivers a message to Init while that runs, and then to the program.
func (o *opening) send(msg tea.Msg) {
	select {
	case o.steps <- msg:
	case <-o.done:
		o.program.Send(msg)
	}
}

// Init implements tea.Model.
func (o *opening) Init() tea.Cmd {
	defer close(o.done)
	commands := []tea.Cmd{o.model.Init()}
	update := func(msg tea.Msg) {
		_, command := o.Update(msg)
		commands = append(commands, command)
	}
	for _, msg := range o.known {
		update(msg)
	}
	tooLate := time.After(maxOpening)
	for !o.loaded() && o.state.Offline == nil {
		select {
		case msg := <-o.steps:
			update(msg)
		case <-tooLate:
			return tea.Batch(commands...)
		}
	}
	return tea.Batch(commands...)
}
