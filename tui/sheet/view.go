package sheet

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/popup"
	"teamroom/tui/render"
)

// View draws the sheet, no higher than height. A long text scrolls, and says so.
func (m *Model) View(given, height int) ([]string, *tea.Cursor) {
	const borderAndGap = 3
	width := m.boxWidth(given)
	inner := width - render.BoxMargin
	foot := append(m.choiceLines(inner), m.theme.Dim.Paint(m.hint(given, inner)))

	lines, pinned, needed := m.content(inner, height-len(foot)-borderAndGap)
	m.visible = max(1, height-len(foot)-borderAndGap-len(pinned))
	if m.Follows && m.top >= m.end {
		m.top = len(lines)
	}
	m.end = max(0, len(lines)-m.visible)
	m.top = max(0, min(m.top, m.end))
	m.below = len(lines) - m.top - m.visible
	m.seen, m.needed = max(m.seen, m.top+m.visible), needed
	m.first = min(len(lines)-m.top, m.visible) + len(pinned) + 2
	lines = slices.Concat(lines[m.top:min(len(lines), m.top+m.visible)], []string{m.scrollHint(given)}, pinned, foot)

	title := text.When(!m.Asks || m.titleFits(inner), m.theme.Strong.Paint(text.Line(m.Title)))
	return render.Box(m.theme.Accent, title, lines, width), nil
}

// boxWidth returns how much of a width the sheet needs.
func (m *Model) boxWidth(given int) int {
	const choiceMargin = len(" 10 [x]   ")
	if m.Draw != nil || m.Wide() {
		return given
	}
	if m.longest == 0 {
		m.longest = popup.Longest(m.Intro, m.Body, m.Note)
	}
	needed := max(m.longest, ansi.StringWidth(m.Title)+popup.TitleMargin-render.BoxMargin)
	for _, choice := range m.Choices {
		needed = max(needed, choiceMargin+ansi.StringWidth(choice.Label+choice.Detail))
	}
	return popup.Width(needed, given)
}

func (m *Model) titleFits(inner int) bool {
	return ansi.StringWidth(m.Title) <= inner+render.BoxMargin-popup.TitleMargin
}

// hint says how to choose and how to leave. If both do not fit, it says how to leave.
func (m *Model) hint(given, inner int) string {
	leave := popup.CloseHint(given)
	how := m.howToChoose(given)
	if how == "" || ansi.StringWidth(how+" · "+leave) > inner {
		return leave
	}
	return how + " · " + leave
}

func (m *Model) howToChoose(given int) string {
	switch {
	case m.enterSendsChecked():
		return "enter sends those checked"
	case m.hasCheckboxes():
		return "numbers, then enter"
	case len(m.Choices) == 0:
		return text.When(len(m.files) > 1, "n next file · p previous file")
	case m.picked > 0:
		return "enter confirms"
	case !m.typing:
		return "number, then enter"
	case !popup.OnPhone(given):
		return "↑↓, then enter"
	case m.typed == "" || m.typed[0] == '/':
		return "/" + text.Line(firstWord(m.Choices[0].Label)) + ", then enter"
	}
	return "enter clears it"
}

// scrollHint says how much is out of sight, and which key shows it.
func (m *Model) scrollHint(given int) string {
	if m.below > 0 {
		key := "enter"
		if m.picked > 0 && !m.mustReadOn() {
			key = "space"
		}
		return m.theme.Waiting.Paint("↓ " + text.Count(m.below, "more line", "more lines") + ": " + key)
	}
	if m.top == 0 {
		return ""
	}
	key := ": pgup"
	if popup.OnPhone(given) {
		key = text.When(len(m.Choices) == 0, ": k")
	}
	return m.theme.Dim.Paint("↑ " + text.Count(m.top, "line", "lines") + " above" + key)
}
