package media

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"teamroom/internal/api"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/state"
	"teamroom/tui/viewer"
)

const (
	// frameTime is long enough for the frame that clears a picture's place to be drawn.
	frameTime = 40 * time.Millisecond
	// viewerMargin is the lines of the viewer that are not the picture's.
	viewerMargin = 2
)

// Gallery opens the viewer, and fetches the picture that it shows.
type Gallery struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Overlays *overlay.Stack
	InTmux   bool
	// IsAppleTerminal says that the terminal is Terminal.app, which prints what it does not understand.
	IsAppleTerminal bool
	// TmuxShowsSixel reports whether the terminal around tmux has sixels. It is nil where tmux cannot be asked.
	TmuxShowsSixel func(context.Context) bool

	graphics viewer.Graphics
}

// Open shows a picture, and then finds the conversation's others to turn to.
func (g *Gallery) Open(ref api.PictureRef) {
	view := &viewer.Model{Theme: g.State.Theme, Pictures: []api.PictureRef{ref}, Turned: g.reload}
	view.Closed = func() { g.erase(view) }
	g.Overlays.Push(view)
	g.Loop.Run(tea.Raw(viewer.Query))
	g.reload()

	client := g.Link.Client()
	release := g.Loop.HoldInput()
	g.Link.Aside(func(ctx context.Context) loop.Step {
		all, err := api.Pictures.List(ctx, client, client.Here)
		slices.Reverse(all)
		return func() {
			release()
			// Without the list, the viewer still has the one picture.
			if err == nil && slices.Contains(all, ref) {
				view.Pictures = all
				view.At = slices.Index(all, ref)
			}
		}
	})
}

// Update fetches the picture again if a message changes the screen's size, or tells what graphics the terminal has.
func (g *Gallery) Update(msg tea.Msg) {
	attributes, isAttributes := msg.(uv.PrimaryDeviceAttributesEvent)
	if isAttributes && g.InTmux {
		g.checkTmux(attributes)
		return
	}
	if isAttributes && !g.IsAppleTerminal {
		g.Loop.Run(tea.Raw(viewer.KittyQuery(attributes)))
	}
	_, resized := msg.(tea.WindowSizeMsg)
	if resized || g.graphics.Learn(msg) {
		g.reload()
	}
}

// checkTmux finds out whether sixels would be seen. A tmux that was built with them claims them whatever
// its own terminal has, and draws a placeholder if that has none.
func (g *Gallery) checkTmux(attributes uv.PrimaryDeviceAttributesEvent) {
	if !viewer.ClaimsSixel(attributes) || g.TmuxShowsSixel == nil {
		return
	}
	g.Link.Aside(func(ctx context.Context) loop.Step {
		shows := g.TmuxShowsSixel(ctx)
		return func() {
			if shows != g.graphics.Sixel {
				g.graphics.Sixel = shows
				g.reload()
			}
		}
	})
}

// erase takes a picture off the screen that was drawn without the renderer's knowing.
func (g *Gallery) erase(view *viewer.Model) {
	if view.Drawing.Sequence != "" {
		g.Loop.Run(tea.Raw(g.graphics.Erase()))
		g.Loop.Run(tea.ClearScreen)
	}
	view.Drawing = viewer.Drawing{}
}

// wanted is the viewer's picture at the screen's size.
func (g *Gallery) wanted(view *viewer.Model) api.PictureInput {
	size := g.graphics.Pixels(g.State.Width, g.State.Height-viewerMargin)
	return api.PictureInput{PictureRef: view.Pictures[view.At], Width: size.X, Height: size.Y}
}

// reload fetches and draws the viewer's picture, if the viewer is in sight.
func (g *Gallery) reload() {
	view, open := g.Overlays.Top().(*viewer.Model)
	if !open {
		return
	}
	g.erase(view)
	view.Note = "Fetching…"
	in := g.wanted(view)
	graphics := g.graphics
	client := g.Link.Client()
	stillWanted := func() bool { return g.Overlays.Top() == view && g.wanted(view) == in && g.graphics == graphics }
	g.Link.Aside(func(ctx context.Context) loop.Step {
		var drawing viewer.Drawing
		picture, err := loadPicture(ctx, client, in)
		if err == nil {
			drawing, err = graphics.Draw(picture)
		}
		return func() {
			if !stillWanted() {
				return
			}
			view.Drawing = drawing
			view.Note = ""
			if err != nil {
				view.Note = "This cannot be shown: " + err.Error()
			}
			g.Loop.After(frameTime, func() {
				if stillWanted() && drawing.Sequence != "" {
					g.Loop.Run(tea.Raw(drawing.Sequence))
				}
			})
		}
	})
}
