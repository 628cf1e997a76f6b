package selection

import (
	"errors"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/codeview"
	"teamroom/tui/picker"
	"teamroom/tui/render"
)

var errNoCode = errors.New("that message has no code block")

func hasCode(message api.Message) bool { return len(render.CodeBlocks(message.Text)) > 0 }

func (a *Actions) viewCode(message api.Message) {
	blocks := render.CodeBlocks(message.Text)
	if len(blocks) == 0 {
		a.Notice.Fail(errNoCode)
		return
	}
	a.OpenCode(blocks)
}

// copyCode copies a message's one block at once, and otherwise asks which.
func (a *Actions) copyCode(message api.Message) {
	var rows []picker.Row
	for _, block := range render.CodeBlocks(message.Text) {
		rows = append(rows, picker.Row{
			Label:  text.Clip(text.Head(block.Text, maxPreviewed), maxQuoted),
			Detail: codeview.Describe(block),
			Do:     func() { a.Router.Send(api.CopyEffect{Text: block.Text}) },
		})
	}
	switch len(rows) {
	case 0:
		a.Notice.Fail(errNoCode)
	case 1:
		rows[0].Do()
	default:
		a.Overlays.PickFrom("Copy a code block", rows)
	}
}
