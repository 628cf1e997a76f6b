package terminal

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/loop"
)

// maxCopyTime is how long the clipboard may take to accept a text.
const maxCopyTime = 3 * time.Second

// copy puts a text on the system's clipboard, or else asks the terminal to. The notice says which, after a preface.
func (d Desktop) copy(effect api.CopyEffect, preface string) {
	if d.Copy == nil || d.Env.Remote() {
		d.copyByTerminal(effect, preface, "")
		return
	}
	d.Link.Aside(func(ctx context.Context) loop.Step {
		ctx, cancel := context.WithTimeout(ctx, maxCopyTime)
		defer cancel()
		if err := d.Copy(ctx, effect.Text); err != nil {
			return func() { d.copyByTerminal(effect, preface, ", as "+err.Error()) }
		}
		return func() { d.Notice.Show(preface + "Copied" + text.When(effect.What != "", " "+effect.What) + ".") }
	})
}

// copyByTerminal sends OSC 52. No terminal answers that, and some ignore it, so the notice claims no more than the asking.
func (d Desktop) copyByTerminal(effect api.CopyEffect, preface, reason string) {
	d.Loop.Run(tea.SetClipboard(effect.Text))
	d.Notice.Show(preface + "Asked your terminal to copy " + cmp.Or(effect.What, "it") + reason + ".")
}
