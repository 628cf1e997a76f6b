package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
)

const noticeLines = 4

// footer is the hint bar, under the notice and the call's bar if there are those.
func (m *model) footer() []string {
	notice, style := m.notice, m.kit.Theme.Accent
	if notice == "" && m.offline != nil {
		notice = m.offline.Error()
	}
	if m.noticeError != nil || m.notice == "" {
		style = m.kit.Theme.Bad
	}
	var lines []string
	for _, line := range render.Wrap(notice, m.width-2) {
		if len(lines) < noticeLines {
			lines = append(lines, " "+style.Paint(line))
		}
	}
	for _, card := range m.overview.Cards {
		if card.Rings {
			lines = append(lines, render.Spread(" "+m.kit.Theme.Waiting.Paint("◆ "+text.Line(card.Title)), m.kit.Keys.Hint(keymap.Answer)+" ", m.width))
			break
		}
	}
	return append(append(lines, m.callBar()...), m.hintBar())
}

func (m *model) hintBar() string {
	state, hints := " "+m.state(), ""
	for _, hint := range m.hints() {
		key, what, _ := strings.Cut(hint, "\t")
		more := hints + "  " + key + " " + m.kit.Theme.Dim.Paint(what) + " "
		if ansi.StringWidth(state+more) < m.width {
			hints = more
		}
	}
	return render.Spread(state, hints, m.width)
}

// state is what most needs to be known: that something waits, or who is there.
func (m *model) state() string {
	th, o := m.kit.Theme, m.overview
	waiting, here, unread := 0, 0, m.list.Unread()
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
	switch {
	case m.chord != "":
		return th.Accent.Paint(keymap.Binding{Keys: []string{m.chord}}.Labels(true)[0])
	case m.focus == onMessages:
		return th.Chosen.Paint(" MESSAGES ")
	case m.focus == onList:
		return th.Chosen.Paint(" LIST ")
	case m.offline != nil:
		return th.Bad.Paint("○ no daemon")
	case waiting > 0:
		return th.Waiting.Paint(fmt.Sprintf("◆ %d waiting: %s", waiting, m.kit.Keys.Hint(keymap.Answer)))
	case o.History != nil:
		return th.Accent.Paint("↓ " + api.Arriving(o.History))
	case unread > 0 && m.layout().list == 0:
		return th.Accent.Paint(fmt.Sprintf("● %d unread: %s", unread, m.kit.Keys.Hint(keymap.NextUnread)))
	case m.unreadElsewhere().Unread > 0:
		return th.Accent.Paint(fmt.Sprintf("● %d in %s: %s", m.unreadElsewhere().Unread, text.Clip(m.unreadElsewhere().Name, 16), m.kit.Keys.Hint(keymap.NextUnread)))
	case o.Problem != "" && here <= 1:
		return th.Dim.Paint("○ alone: /status")
	case len(o.People) <= 1:
		return th.Good.Paint("●") + " just you"
	}
	return th.Good.Paint("●") + fmt.Sprintf(" %d of %d connected", here, len(o.People))
}

// hints lists keys and what they do, the most needed first.
func (m *model) hints() []string {
	hint := func(a keymap.Action, what string) string { return m.kit.Keys.Hint(a) + "\t" + what }
	_, onPoll := m.pollInHand()
	switch {
	case m.chord != "" || m.top() != nil:
		return []string{"esc\tback"}
	case onPoll:
		return []string{"esc\tfield", hint(keymap.OpenLink, "vote"), hint(keymap.Menu, "menu"), hint(keymap.Thread, "thread"), hint(keymap.React, "react"), "j k\tmove"}
	case m.focus == onMessages:
		return []string{"esc\tfield", hint(keymap.Menu, "menu"), hint(keymap.Thread, "thread"), hint(keymap.React, "react"), "j k\tmove", hint(keymap.OpenLink, "open"), hint(keymap.Edit, "edit")}
	case m.focus == onList:
		return []string{"esc\tfield", hint(keymap.Enter, "open"), "j k\tmove", hint(keymap.Fold, "fold"), hint(keymap.About, "details")}
	}
	return []string{"/\tcommands", hint(keymap.Jump, "jump"), hint(keymap.Browse, "browse"), "?\tkeys"}
}

// chordChoices draws the keys that may follow those that have been pressed.
func (m *model) chordChoices() []string {
	if m.chord == "" {
		return nil
	}
	const narrowest = 30
	th, next := m.kit.Theme, m.kit.Keys.Continuing(m.chord, m.scopes()...)
	inner, most := m.width-render.BoxMargin, m.height-len(m.footer())-2
	across := max(1, min(inner/narrowest, 4), (len(next)+most-1)/most)
	lines := make([]string, (len(next)+across-1)/across)
	for i, b := range next {
		key := strings.NewReplacer("ctrl+e", "^E", "space", "Spc").Replace(b.Keys[0])
		help := b.Help
		if inner/across < narrowest/2 {
			help = cmp.Or(string(b.Action), "format")
		}
		lines[i%len(lines)] += render.Fit(th.Accent.Paint(key)+" "+text.Line(help), inner/across-1) + " "
	}
	return render.Box(th.Dim, "", lines, m.width)
}
