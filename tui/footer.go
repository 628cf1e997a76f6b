package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/render"
)

const noticeLines = 4

// footer is the hint bar, under the notice if there is one.
func (m *model) footer() []string {
	notice, style := m.notice, m.theme.Accent
	if notice == "" && m.offline != nil {
		notice = m.offline.Error()
	}
	if m.noticeIsError || m.notice == "" {
		style = m.theme.Bad
	}
	var lines []string
	for _, line := range render.Wrap(notice, m.width-2) {
		if len(lines) < noticeLines {
			lines = append(lines, " "+style.Paint(line))
		}
	}
	return append(lines, m.hintBar())
}

func (m *model) hintBar() string {
	state, hints := " "+m.state(), ""
	for _, hint := range m.hints() {
		key, what, _ := strings.Cut(hint, "\t")
		more := hints + "  " + key + " " + m.theme.Dim.Paint(what) + " "
		if ansi.StringWidth(state+more) < m.width {
			hints = more
		}
	}
	return render.Spread(state, hints, m.width)
}

// state is what most needs to be known: that something waits, or who is there.
func (m *model) state() string {
	th, o := m.theme, m.overview
	waiting, here, unread := 0, 0, 0
	for _, card := range o.Cards {
		if card.Waiting {
			waiting++
		}
	}
	for _, p := range o.People {
		if p.Presence != api.Offline {
			here++
		}
	}
	for _, e := range m.list.Entries() {
		unread += e.Unread
	}
	switch {
	case m.prefixed:
		return th.Accent.Paint("^X")
	case m.offline != nil:
		return th.Bad.Paint("○ no daemon")
	case waiting > 0:
		return th.Waiting.Paint(fmt.Sprintf("◆ %d waiting: %s", waiting, m.keys.Hint(keymap.Answer)))
	case unread > 0 && m.layout().list == 0:
		return th.Accent.Paint(fmt.Sprintf("● %d unread: %s", unread, m.keys.Hint(keymap.NextUnread)))
	case o.Problem != "" && here <= 1:
		return th.Dim.Paint("○ alone: /status")
	case len(o.People) <= 1:
		return th.Good.Paint("●") + " just you"
	}
	return th.Good.Paint("●") + fmt.Sprintf(" %d of %d connected", here, len(o.People))
}

// hints lists keys and what they do, the most needed first.
func (m *model) hints() []string {
	hint := func(a keymap.Action, what string) string { return m.keys.Hint(a) + "\t" + what }
	switch {
	case m.prefixed:
		return []string{"y\tanswer", "h\tlist", "w\tleave", ".\tclose thread", "1…9\tspace"}
	case m.focus == onMessages:
		return []string{hint(keymap.Open, "thread"), hint(keymap.React, "react"), hint(keymap.Edit, "edit"), hint(keymap.Delete, "delete"), "j k\tmove", "esc\tfield"}
	case m.focus == onList:
		return []string{"enter\topen", "j k\tmove", "esc\tfield"}
	}
	return []string{hint(keymap.Jump, "jump"), "?\tkeys", hint(keymap.Browse, "browse"), "/\tcommands"}
}
