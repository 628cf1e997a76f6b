package composer

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/status"
)

// Editor returns the command that edits a text, and a function to call after it for the result.
type Editor func(text string) (command tea.ExecCommand, result func() (string, error), err error)

// externalEditor hands the terminal to the person's editor.
type externalEditor struct {
	loop   *loop.Loop
	link   *link.Link
	notice *status.Notice
	// start is nil where no program may be run.
	start Editor
	// use takes the text that the editor has left.
	use func(edited string)
}

// open has a text changed in the person's editor. Input waits until that has its file.
func (e *externalEditor) open(written string) {
	if e.start == nil {
		e.notice.Fail(errors.New("there is no editor on this connection"))
		return
	}
	release := e.loop.HoldInput()
	e.link.Aside(func(context.Context) loop.Step {
		command, result, err := e.start(written)
		return func() {
			release()
			if err != nil {
				e.notice.Fail(err)
				return
			}
			e.loop.Run(tea.Exec(command, func(failure error) tea.Msg { return e.finish(failure, result) }))
		}
	})
}

// finish reads what the editor has left, and returns the step that uses it. It runs outside Update.
func (e *externalEditor) finish(failure error, result func() (string, error)) loop.Step {
	// The result is taken even after a failure, as that also removes its file.
	edited, err := result()
	if failure != nil {
		err = failure
	}
	return func() {
		if err != nil {
			e.notice.Fail(err)
			return
		}
		e.use(edited)
	}
}
