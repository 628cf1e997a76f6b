// Package terminal is what the TUI knows of the terminal that it runs on.
//
// Terminal learns its size and abilities, applies the person's theme and keys, and
// makes each line fit for it. Desktop reaches what is around the TUI: the clipboard,
// notifications, the browser and other programs.
package terminal

import (
	"errors"
	"image/color"
	"reflect"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/loop"
	"teamroom/tui/render"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
	"teamroom/tui/theme"
)

// appleTerminalVersion is how Terminal.app answers a request for its secondary attributes.
var appleTerminalVersion = uv.SecondaryDeviceAttributesEvent{1, 95, 0}

// Deps is what a Terminal uses.
type Deps struct {
	State  *state.State
	Loop   *loop.Loop
	Router *route.Router
	Notice *status.Notice
	Env    Env
	// Redraw is called when what was drawn before would now be drawn otherwise.
	Redraw func()
}

// Terminal is the abilities of the terminal, and the settings that are in force on it.
type Terminal struct {
	Deps
	look api.Look
	// ascii says that nothing else may be drawn.
	ascii bool
	// richKeys says that it can pass ⌘ and Ctrl+Shift.
	richKeys bool
	// isApples says that it is macOS's Terminal.app.
	isApples bool
	// graphemes says that it measures a joined emoji as one.
	graphemes bool
	// colours says that it has enough of them for pictures.
	colours bool
	// background is its own, or nil if it has not said.
	background color.Color
}

// New returns a terminal of which nothing is known yet.
func New(deps Deps) *Terminal {
	t := &Terminal{Deps: deps, isApples: deps.Env.IsAppleTerminal()}
	t.Router.OnOverview(func(api.Overview) { t.applyLook(t.State.Overview.Look) })
	return t
}

// Update learns what a message tells of the terminal.
func (t *Terminal) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		t.State.Width, t.State.Height = msg.Width, msg.Height
		t.State.Phone = t.State.Narrow()
	case tea.FocusMsg:
		t.NoteInput()
		// The desktop may have changed between dark and light.
		t.AskBackground()
	case tea.BackgroundColorMsg:
		t.background = msg.Color
		t.chooseTheme()
	case tea.BlurMsg:
		t.State.Blurred = true
	case tea.KeyboardEnhancementsMsg:
		t.richKeys = msg.SupportsKeyDisambiguation()
	case uv.SecondaryDeviceAttributesEvent:
		if slices.Equal(msg, appleTerminalVersion) {
			t.isApples = true
			t.chooseKeys()
		}
	case tea.ColorProfileMsg:
		t.colours = msg.Profile >= colorprofile.ANSI256
		t.chooseTheme()
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && !msg.Value.IsNotRecognized() && !msg.Value.IsPermanentlyReset() {
			t.graphemes = true
			t.Redraw()
		}
	}
}

// NoteInput records that the person is at the terminal.
func (t *Terminal) NoteInput() {
	t.State.Blurred = false
	t.State.LastInput = time.Now()
}

// applyLook puts the person's settings in force, and reports what is wrong with them.
func (t *Terminal) applyLook(look api.Look) {
	if reflect.DeepEqual(look, t.look) {
		return
	}
	if len(look.Problems) > 0 {
		t.Notice.Fail(errors.New(look.Problems[0]))
	} else if len(t.look.Problems) > 0 {
		t.Notice.Show("Your settings are valid again, and apply now.")
	}
	t.look = look
	t.ascii = look.Glyphs == "ascii" || look.Glyphs == "auto" && t.Env.lacksUnicode()
	t.chooseKeys()
	t.chooseTheme()
	t.Redraw()
}

// chooseKeys sets the keys from the person's rules and from what the terminal can send.
func (t *Terminal) chooseKeys() {
	rules := t.look.Keys
	if t.isApples {
		rules = keymap.ForPlainArrows(rules)
	}
	// Rules that clash are among the look's problems, and the keys then stay as they were.
	if keys, err := keymap.Default().With(rules); err == nil {
		t.State.Keys = keys
	}
}

// chooseTheme sets the theme from the person's setting and from what is known of the terminal.
func (t *Terminal) chooseTheme() {
	chosen := theme.Named(t.look.Theme)
	switch {
	case t.Env.get("NO_COLOR") != "":
		chosen = theme.Named("mono")
	case t.look.Theme == "terminal" && t.colours && t.background != nil:
		chosen = theme.On(t.background)
	}
	if chosen != t.State.Theme {
		t.State.Theme = chosen
		t.Redraw()
	}
}

// AskBackground asks the terminal for its background, unless a theme has replaced that.
func (t *Terminal) AskBackground() {
	if t.State.Theme.Paper == nil {
		t.Loop.Run(tea.RequestBackgroundColor)
	}
}

// AskVersion asks a terminal at the far end of SSH what it is, as its variables do not come along.
func (t *Terminal) AskVersion() {
	if t.Env.Remote() {
		t.Loop.Run(tea.Raw(ansi.RequestSecondaryDeviceAttributes))
	}
}

// UsesMouse reports whether the person wants clicks and the wheel.
func (t *Terminal) UsesMouse() bool { return t.look.Mouse }

// HasRichKeys reports whether the terminal can pass ⌘ and Ctrl+Shift.
func (t *Terminal) HasRichKeys() bool { return t.richKeys }

// JoinsEmoji reports whether the terminal measures a joined emoji as one.
func (t *Terminal) JoinsEmoji() bool { return t.graphemes }

// ShowsPictures reports whether a picture can be drawn among the messages.
func (t *Terminal) ShowsPictures() bool { return t.colours && !t.ascii }

// Adapt makes a line fit for this terminal, at the same width.
func (t *Terminal) Adapt(line string) string {
	if !t.graphemes {
		line = render.Steady(line)
	}
	if t.ascii {
		line = render.ASCII(line)
	}
	return line
}
