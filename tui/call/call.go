// Package call shows the call that this machine is in: as a bar in the footer, in
// the window's title, and in what is printed when the TUI is left.
package call

import (
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/render"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Deps is what a Bar uses.
type Deps struct {
	State    *state.State
	Loop     *loop.Loop
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
}

// Bar is the line of the footer that shows a call. It implements status.Bar.
type Bar struct {
	Deps
	// ticking says that the bar is due to be drawn again, for its time.
	ticking bool
}

// New returns the bar, which shows nothing until there is a call.
func New(deps Deps) *Bar {
	b := &Bar{Deps: deps}
	b.Router.Bind(keymap.MuteCall, func() { b.Router.Do(api.MuteCall.Action(api.MicrophoneInput{})) })
	route.Handle(b.Router, func(effect api.CallEffect) { b.open(effect.Call) })
	b.Router.OnOverview(func(previous api.Overview) {
		b.reportEnd(previous)
		b.tick()
	})
	return b
}

// open goes to a call's thread, and shows its sheet if you were in the call already.
func (b *Bar) open(call api.Call) {
	b.Overlays.CloseAll()
	if call.Team == b.State.Overview.Team.ID {
		b.Router.Send(api.GoEffect{Place: call.Place})
	}
	if call.Already {
		b.Click()
	}
}

// Click shows the call's sheet.
func (b *Bar) Click() { b.Router.Send(api.SheetEffect{Name: api.CallSheet}) }

// reportEnd says why a call has ended by itself.
func (b *Bar) reportEnd(previous api.Overview) {
	reason := b.State.Overview.Farewell
	if reason != "" && reason != previous.Farewell && previous.Team.ID == b.State.Overview.Team.ID {
		b.Notice.Show(text.Capital(reason) + ".")
	}
}

// tick has the screen drawn at each whole second of a call.
func (b *Bar) tick() {
	call := b.State.Overview.Call
	if call == nil || b.ticking {
		return
	}
	b.ticking = true
	b.Loop.After(time.Second-time.Since(call.Since)%time.Second, func() {
		b.ticking = false
		b.tick()
	})
}

// Line draws the bar. What a narrow screen cuts off is the least needed.
func (b *Bar) Line() string {
	call := b.State.Overview.Call
	if call == nil {
		return ""
	}
	styles := b.State.Theme
	parts := slices.Concat([]string{b.ownState(call)}, b.participants(call), []string{styles.Dim.Paint("in " + text.Line(call.Label))})
	hints := ""
	if !b.State.Narrow() {
		hints = b.State.Keys.Hint(keymap.MuteCall) + styles.Dim.Paint(" mute") + "  /call menu "
	} else if len(call.Hands) > 0 {
		hints = "/call menu "
	}
	return render.Spread(" "+strings.Join(parts, "  "), hints, b.State.Width)
}

// ownState draws the microphone, the call's length, and the signs of a problem and of a raised hand.
func (b *Bar) ownState(call *api.Call) string {
	styles := b.State.Theme
	drawn := styles.Good.Paint("● mic on")
	if call.Muted {
		drawn = styles.Bad.Paint("⊖ muted")
	} else if call.NoMicrophone {
		drawn = styles.Bad.Paint("○ no mic")
	}
	drawn += " " + call.Lasted()
	if len(call.Problems) > 0 {
		drawn += styles.Waiting.Paint(" ◆")
	}
	if len(call.Hands) > 0 {
		drawn += " ✋"
	}
	return drawn
}

// participants draws the names in a call, those who speak first.
func (b *Bar) participants(call *api.Call) []string {
	styles := b.State.Theme
	var speaking, silent []string
	for _, agent := range call.Reading {
		speaking = append(speaking, styles.Accent.Paint("▶"+agent))
	}
	for _, person := range call.People {
		name := text.Line(person.Name)
		switch {
		case person.Speaking:
			speaking = append(speaking, styles.Accent.Paint("▶"+name))
		case person.Away:
			silent = append(silent, styles.Dim.Paint(name+" (away)"))
		case person.Muted:
			silent = append(silent, styles.Dim.Paint("⊖"+name))
		default:
			silent = append(silent, name)
		}
	}
	return append(speaking, silent...)
}

// TitlePrefix is what the window's title begins with. It is empty if call is nil.
func TitlePrefix(call *api.Call) string {
	if call == nil {
		return ""
	}
	microphone := "● mic on "
	if call.Muted {
		microphone = "⊖ muted "
	}
	var names []string
	for _, person := range call.People {
		names = append(names, text.When(person.Speaking, "▶")+person.Name)
	}
	return text.Line(microphone+call.Lasted()+" "+strings.Join(names, ", ")) + " · "
}

// ExitWarning is what is printed when the TUI is left during a call. It is empty if call is nil.
func ExitWarning(call *api.Call) string {
	if call == nil {
		return ""
	}
	if call.Muted {
		return "You are still in the call in " + text.Line(call.Label) + ", muted. `teamroom call leave` hangs up.\n"
	}
	return "Your microphone is still on, in the call in " + text.Line(call.Label) +
		". `teamroom call mute` closes it, and `teamroom call leave` hangs up.\n"
}
