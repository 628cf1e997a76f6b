package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
)

// callBar is a line while this machine is in a call. What is cut off in a narrow pane is the least needed.
func (m *model) callBar() []string {
	th, call := m.kit.Theme, m.overview.Call
	if call == nil {
		return nil
	}
	state := th.Good.Paint("● mic on")
	if call.Muted {
		state = th.Bad.Paint("⊖ muted")
	} else if call.NoMicrophone {
		state = th.Bad.Paint("○ no mic")
	}
	parts := []string{state + " " + call.Lasted()}
	if len(call.Problems) > 0 {
		parts[0] += th.Waiting.Paint(" ◆")
	}
	if len(call.Hands) > 0 {
		parts[0] += " ✋"
	}
	for _, agent := range call.Reading {
		parts = append(parts, th.Accent.Paint("▶"+agent))
	}
	var silent []string
	for _, p := range call.People {
		switch name := text.Line(p.Name); {
		case p.Speaking:
			parts = append(parts, th.Accent.Paint("▶"+name))
		case p.Away:
			silent = append(silent, th.Dim.Paint(name+" (away)"))
		case p.Muted:
			silent = append(silent, th.Dim.Paint("⊖"+name))
		default:
			silent = append(silent, name)
		}
	}
	left, right := " "+strings.Join(slices.Concat(parts, silent, []string{th.Dim.Paint("in " + text.Line(call.Label))}), "  "), ""
	if m.width >= listFrom {
		right = m.kit.Keys.Hint(keymap.MuteCall) + th.Dim.Paint(" mute") + "  /call menu "
	} else if len(call.Hands) > 0 {
		right = "/call menu "
	}
	return []string{render.Spread(left, right, m.width)}
}

// callTitle begins the window's.
func (m *model) callTitle() string {
	call := m.overview.Call
	if call == nil {
		return ""
	}
	var names []string
	for _, p := range call.People {
		names = append(names, map[bool]string{true: "▶"}[p.Speaking]+p.Name)
	}
	return text.Line(cmp.Or(map[bool]string{true: "⊖ muted "}[call.Muted], "● mic on ")+call.Lasted()+" "+strings.Join(names, ", ")) + " · "
}

// followCall says why a call has ended by itself, and keeps the bar's time going.
func (m *model) followCall(before api.Overview) {
	if why := m.overview.Farewell; why != "" && why != before.Farewell && before.Team.ID == m.overview.Team.ID {
		m.tell(text.Capital(why) + ".")
	}
	if m.overview.Call != nil && !m.ticking {
		m.ticking = true
		m.after(time.Second-time.Since(m.overview.Call.Since)%time.Second, func() {
			m.ticking = false
			m.followCall(m.overview)
		})
	}
}

// showCall opens a call's thread, or its sheet if you were in it already.
func (m *model) showCall(call api.Call) {
	m.closeOverlays()
	if call.Team == m.overview.Team.ID {
		m.open(call.Place, room.ID{})
	}
	if call.Already {
		m.showSheet(api.CallSheet, "")
	}
}

// parting is what is said on leaving the TUI during a call.
func (m *model) parting() string {
	switch call := m.overview.Call; {
	case call == nil:
		return ""
	case call.Muted:
		return "You are still in the call in " + text.Line(call.Label) + ", muted. `teamroom call leave` hangs up.\n"
	default:
		return "Your microphone is still on, in the call in " + text.Line(call.Label) + ". `teamroom call mute` closes it, and `teamroom call leave` hangs up.\n"
	}
}
