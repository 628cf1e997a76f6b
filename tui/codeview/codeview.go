// Package codeview shows a message's blocks of code on the whole screen, with no line wrapped.
package codeview

import (
	"context"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/render"
	"teamroom/tui/route"
	"teamroom/tui/state"
)

const (
	// frameLines is the title, the rule under it and the hints.
	frameLines = 3
	// sidewaysStep is how many columns one key scrolls.
	sidewaysStep = 8
)

// Opener opens the view.
type Opener struct {
	State    *state.State
	Link     *link.Link
	Router   *route.Router
	Overlays *overlay.Stack
}

// view is one message's code, a block at a time. Its lines have no gutter, so that the terminal can select them cleanly.
type view struct {
	Opener
	blocks []render.Code
	shown  int
	window viewport.Model
}

// Open shows the first of some blocks.
func (o Opener) Open(blocks []render.Code) {
	v := &view{Opener: o, blocks: blocks, window: viewport.New()}
	v.window.SetHorizontalStep(sidewaysStep)
	v.show(0)
	o.Overlays.Push(v)
}

// Describe names a block by its language and its length.
func Describe(block render.Code) string {
	length := text.Count(strings.Count(block.Text, "\n")+1, "line", "lines")
	return text.When(block.Language != "", block.Language+" · ") + length
}

// show turns to a block at once, and colours it when that has been worked out.
func (v *view) show(index int) {
	v.shown = index
	block := v.blocks[index]
	v.window.SetContentLines(block.Lines())
	v.window.SetXOffset(0)
	v.window.GotoTop()
	styles := v.State.Theme
	v.Link.Aside(func(context.Context) loop.Step {
		coloured := block.Coloured(&styles)
		return func() {
			if v.shown == index {
				v.window.SetContentLines(coloured)
			}
		}
	})
}

// Update implements overlay.Overlay.
func (v *view) Update(msg tea.Msg) (closed bool, chosen func()) {
	key, _ := msg.(tea.KeyPressMsg)
	switch key.String() {
	case "q", "esc", "enter", "ctrl+c":
		return true, nil
	case "c", "y":
		return false, func() { v.Router.Send(api.CopyEffect{Text: v.blocks[v.shown].Text}) }
	case "n":
		v.show((v.shown + 1) % len(v.blocks))
	case "p":
		v.show((v.shown + len(v.blocks) - 1) % len(v.blocks))
	default:
		v.window, _ = v.window.Update(msg)
	}
	return false, nil
}

// View implements overlay.Overlay.
func (v *view) View(width, height int) ([]string, *tea.Cursor) {
	styles := &v.State.Theme
	v.window.SetWidth(width)
	v.window.SetHeight(height - frameLines)

	title := " " + styles.Strong.Paint("Code") + "  " + styles.Dim.Paint(Describe(v.blocks[v.shown]))
	hints := " q " + styles.Dim.Paint("close") + "  y " + styles.Dim.Paint("copy") + "  h j k l " + styles.Dim.Paint("scroll")
	place := ""
	if v.window.HorizontalScrollPercent() < 1 {
		place = styles.Accent.Paint("more → ")
	}
	if len(v.blocks) > 1 {
		place += styles.Dim.Paint(fmt.Sprintf("block %d of %d ", v.shown+1, len(v.blocks)))
		hints += "  n " + styles.Dim.Paint("next")
	}
	lines := []string{render.Spread(title, place, width), styles.Border.Paint(strings.Repeat("─", width))}
	lines = append(lines, render.Block(strings.Split(v.window.View(), "\n"), width, height-frameLines)...)
	return append(lines, render.Fit(hints, width)), nil
}

// Click implements overlay.Overlay.
func (*view) Click(int) (closed bool, chosen func()) { return false, nil }

// Wide implements overlay.Overlay.
func (*view) Wide() bool { return true }

// Close implements overlay.Overlay.
func (*view) Close() {}

// TakesLetters implements overlay.Lettered.
func (*view) TakesLetters() {}
