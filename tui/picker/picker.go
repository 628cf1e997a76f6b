// Package picker is a list with a filter, over the screen: jump, the palette,
// emoji, and with no list a question to type the answer to.
package picker

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"teamroom/internal/text"
	"teamroom/keymap"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

const maxRows = 12

// Row is a choice.
type Row struct {
	Label, Detail string
	Do            func()
}

// Model is an open picker.
type Model struct {
	theme  theme.Theme
	keys   keymap.Map
	title  string
	source func(query string) []Row
	input  textinput.Model
	rows   []Row
	at     int
}

// New returns a picker whose rows come from what is typed.
func New(th theme.Theme, keys keymap.Map, title, prompt string, source func(query string) []Row) *Model {
	input := textinput.New()
	input.Prompt = prompt
	input.KeyMap.Paste.SetEnabled(false)
	input.SetStyles(textinput.Styles{Cursor: textinput.CursorStyle{Shape: tea.CursorBar}})
	input.SetVirtualCursor(false)
	input.Focus()
	return &Model{theme: th, keys: keys, title: title, source: source, input: input, rows: source("")}
}

// Filter returns the rows that match a query: those whose label begins with it,
// then those that hold it, and then those that hold its letters in order.
func Filter(rows []Row, query string) []Row {
	if query = strings.ToLower(strings.TrimSpace(query)); query == "" {
		return rows
	}
	var begins, holds, rest []Row
	var labels []string
	for _, row := range rows {
		switch label := strings.ToLower(row.Label); {
		case strings.HasPrefix(strings.TrimLeft(label, "#@/↳ "), strings.TrimLeft(query, "#@ ")):
			begins = append(begins, row)
		case strings.Contains(label+" "+strings.ToLower(row.Detail), query):
			holds = append(holds, row)
		default:
			rest, labels = append(rest, row), append(labels, label)
		}
	}
	for _, match := range fuzzy.Find(query, labels) {
		holds = append(holds, rest[match.Index])
	}
	return append(begins, holds...)
}

// Update takes a key or a paste. Once closed, it returns what was chosen, if anything.
func (m *Model) Update(msg tea.Msg) (closed bool, chosen func()) {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch action, _ := m.keys.Find(key.String(), keymap.Filtering); {
		case action == keymap.Back || key.Code == tea.KeyBackspace && m.input.Value() == "":
			return true, nil
		case action != "" && len(m.rows) == 0:
			return false, nil
		case action == keymap.Open:
			return true, m.rows[m.at].Do
		case action == keymap.Down:
			m.at = (m.at + 1) % len(m.rows)
			return false, nil
		case action == keymap.Up:
			m.at = (m.at + len(m.rows) - 1) % len(m.rows)
			return false, nil
		}
	}
	before := m.input.Value()
	if m.input, _ = m.input.Update(msg); m.input.Value() != before {
		m.rows, m.at = m.source(m.input.Value()), 0
	}
	return false, nil
}

// View draws the picker, no higher than height.
func (m *Model) View(width, height int) ([]string, *tea.Cursor) {
	inner := width - render.BoxMargin
	m.input.SetWidth(inner - len(m.input.Prompt) - 1)
	m.input.SetCursor(m.input.Position()) // scrolls to the new width
	lines := []string{render.Inert(m.input.View())}
	shown := max(1, min(maxRows, height-3))
	first := max(0, m.at+1-shown)
	for i := first; i < min(len(m.rows), first+shown); i++ {
		label, detail := text.Line(m.rows[i].Label), text.Line(m.rows[i].Detail)
		if i == m.at {
			lines = append(lines, m.theme.Chosen.Paint(render.Fit(label+"  "+detail, inner)))
		} else {
			lines = append(lines, label+"  "+m.theme.Dim.Paint(detail))
		}
	}
	cursor := m.input.Cursor()
	cursor.X, cursor.Y = min(cursor.X, inner-1)+render.BoxMargin/2, 1
	return render.Box(m.theme.Accent, m.theme.Strong.Paint(m.title), lines, width), cursor
}
