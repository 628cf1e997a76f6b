// Package picker is a list with a filter, over the screen: jump, the palette,
// every sheet of the daemon's, and a question to type the answer to.
package picker

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/sahilm/fuzzy"

	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// Row is a choice, a fact or a heading.
type Row struct {
	Label, Detail string
	// Text is a second line, of which Marks is the bytes to stand out.
	Text           string
	Marks          [][2]int
	Heading, Fresh bool
	Do             func()
	// Stay keeps the picker open after Do.
	Stay bool
	// Fill, if set, is what Tab puts in the filter.
	Fill string
	// NeedsPick keeps Enter from taking the row until an arrow has gone to it.
	NeedsPick bool
}

// Model is an open picker.
type Model struct {
	Title, Note string
	// Source gives the rows for what is typed, and Closed is called at the end.
	Source func(query string) []Row
	Closed func()
	// Waiting says that the rows are on their way, so Enter waits for them.
	Waiting bool
	// Entered, if set, is called when an Enter begins to wait.
	Entered func()

	theme   theme.Theme
	keys    keymap.Map
	input   textinput.Model
	rows    []Row
	at, top int
	entered bool
	// moved says that the cursor has been moved since the filter last changed.
	moved bool
	// onLine is the row on each line of the last view, or -1.
	onLine []int
}

// New returns a picker. Its caller sets Source, and then calls Refresh.
func New(th theme.Theme, keys keymap.Map, title, prompt, typed string) *Model {
	input := textinput.New()
	input.Prompt = prompt
	input.KeyMap.Paste.SetEnabled(false)
	input.SetStyles(textinput.Styles{Cursor: textinput.CursorStyle{Shape: tea.CursorBar}})
	input.SetVirtualCursor(false)
	input.Focus()
	input.SetValue(typed)
	return &Model{Title: title, theme: th, keys: keys, input: input}
}

// Mask hides what is typed.
func (m *Model) Mask() { m.input.EchoMode = textinput.EchoPassword }

// Filter returns the rows that match a query: those whose label begins with it,
// then those that hold it, and if loose then those that hold its letters in order.
func Filter(rows []Row, query string, loose bool) []Row {
	if query = typable(strings.TrimSpace(query)); query == "" {
		return rows
	}
	var equal, begins, holds, rest []Row
	var labels []string
	for _, row := range rows {
		label := typable(row.Label)
		switch name, wanted := bareLabel(row), bareQuery(query); {
		case row.Heading:
		case name == wanted || numbering.ReplaceAllString(name, "") == wanted:
			equal = append(equal, row)
		case Begins(row, query):
			begins = append(begins, row)
		case strings.Contains(label+" "+typable(row.Detail+" "+row.Text), query):
			holds = append(holds, row)
		case loose:
			rest, labels = append(rest, row), append(labels, label)
		}
	}
	for _, match := range fuzzy.Find(query, labels) {
		holds = append(holds, rest[match.Index])
	}
	return slices.Concat(equal, begins, holds)
}

// Begins reports whether a row's label begins with a query.
func Begins(row Row, query string) bool { return strings.HasPrefix(bareLabel(row), bareQuery(query)) }

// numbering begins the label of a row that can also be chosen by its number.
var numbering = regexp.MustCompile(`^\d+\. `)

func bareLabel(row Row) string { return strings.TrimLeft(typable(row.Label), "#@/↳⊘✓ ") }

func bareQuery(query string) string {
	return strings.TrimLeft(typable(strings.TrimSpace(query)), "#@/ ")
}

func typable(s string) string { return strings.ReplaceAll(strings.ToLower(s), room.AgentMark, ".") }

// Refresh asks for the rows again, and keeps the place among them. It reports
// whether an Enter had been waiting for them.
func (m *Model) Refresh() (entered bool) {
	m.rows = m.Source(m.input.Value())
	if len(m.rows) == 0 && !m.Waiting {
		m.rows = []Row{{Label: "Close"}} // so that Enter always leads out
		if m.input.Value() != "" && m.Note == "" {
			m.rows[0].Detail = "nothing matches"
		}
	}
	m.at = max(0, min(m.at, len(m.rows)-1))
	if m.move(0); !m.Waiting {
		entered, m.entered = m.entered, false
	}
	return entered
}

// Unfilter shows all rows again, with the cursor on the same one.
func (m *Model) Unfilter() {
	if chosen := m.rows[m.at].Label; m.input.Value() != "" {
		m.input.SetValue("")
		m.Refresh()
		m.at = max(0, slices.IndexFunc(m.rows, func(r Row) bool { return r.Label == chosen && !r.Heading }))
	}
}

func (m *Model) move(by int) {
	for n := len(m.rows); n > 0; n, by = n-1, cmp.Or(by/max(by, -by, 1), 1) {
		if m.at = (m.at + by%len(m.rows) + len(m.rows)) % len(m.rows); !m.rows[m.at].Heading {
			return
		}
	}
}

// PickHint is shown while Enter would take no row.
const PickHint = "Pick a row with ↓, or type a command's name."

// unpicked reports whether the row under the cursor still waits to be picked.
func (m *Model) unpicked() bool { return len(m.rows) > 0 && m.rows[m.at].NeedsPick && !m.moved }

// pick moves the cursor for an arrow. The first step down goes to a row that waits to be picked.
func (m *Model) pick(by int) {
	if !m.unpicked() || by != 1 {
		m.move(by)
	}
	m.moved = true
}

// Choose takes the row under the cursor. One with nothing to do closes the picker.
func (m *Model) Choose() (closed bool, chosen func()) {
	m.entered = m.Waiting
	if m.Waiting && m.Entered != nil {
		m.Entered()
	}
	if m.Waiting || m.unpicked() {
		return false, nil
	}
	return !m.rows[m.at].Stay, m.rows[m.at].Do
}

// Update takes a key, a paste or the wheel, and returns what was chosen, if anything.
func (m *Model) Update(msg tea.Msg) (closed bool, chosen func()) {
	before := m.input.Value()
	key, _ := msg.(tea.KeyPressMsg)
	wheel, _ := msg.(tea.MouseWheelMsg)
	switch action, _ := m.keys.Find(key.String(), keymap.Filtering); {
	case action == keymap.Dismiss || key.Code == tea.KeyBackspace && before == "":
		return true, nil
	case action == keymap.Choose:
		return m.Choose()
	case key.String() == "tab" && len(m.rows) > 0 && m.rows[m.at].Fill != "":
		m.input.SetValue(m.rows[m.at].Fill)
		m.input.CursorEnd()
	case action == keymap.NextChoice || key.String() == "tab" || wheel.Button == tea.MouseWheelDown && m.at < len(m.rows)-1:
		m.pick(1)
	case action == keymap.PreviousChoice || key.String() == "shift+tab" || wheel.Button == tea.MouseWheelUp && m.at > 0:
		m.pick(-1)
	case key.Code == tea.KeyPgDown:
		m.pick(min(10, len(m.rows)-1-m.at))
	case key.Code == tea.KeyPgUp:
		m.pick(-min(10, m.at))
	default:
		m.input, _ = m.input.Update(msg)
	}
	if m.input.Value() != before {
		m.at, m.moved = 0, false
		m.Refresh()
	}
	return false, nil
}

// Click chooses the row on a line of the last view.
func (m *Model) Click(y int) (closed bool, chosen func()) {
	if y--; y < 0 || y >= len(m.onLine) || m.onLine[y] < 0 || m.onLine[y] >= len(m.rows) || m.rows[m.onLine[y]].Do == nil {
		return false, nil
	}
	m.at, m.moved = m.onLine[y], true
	return m.Choose()
}

// Wide reports false, as a picker never takes the whole screen.
func (*Model) Wide() bool { return false }

// Close tells the picker's owner that it has gone.
func (m *Model) Close() {
	if m.Closed != nil {
		m.Closed()
	}
}

// Draw returns a row's lines.
func Draw(th theme.Theme, row Row, chosen bool, width int) (lines []string) {
	label, detail, lead := text.Line(row.Label), text.Clip(row.Detail, max(width/2, width-ansi.StringWidth(row.Label)-4)), "  "
	if row.Fresh {
		lead = th.Accent.Paint("• ")
	}
	switch {
	case row.Heading:
		return []string{th.Accent.Paint(label)}
	case label == "":
		lines = render.Exact(row.Text, width-2)
		for i := range lines {
			lines[i] = lead + lines[i]
		}
		if chosen && len(lines) > 0 {
			lines[0] = "›" + lines[0][1:]
		}
		return lines
	case chosen:
		lines = []string{th.Chosen.Paint(render.Spread("› "+label, detail, width))}
	case row.Fresh || row.Text != "":
		lines = []string{render.Spread(lead+th.Strong.Paint(label), th.Dim.Paint(detail), width)}
	default:
		lines = []string{render.Spread(lead+label, th.Dim.Paint(detail), width)}
	}
	if row.Text == "" {
		return lines
	}
	flat := func(s string) string { return strings.NewReplacer("\n", " ", "\t", " ").Replace(text.Clean(s)) }
	second, done := "  ", 0
	for _, at := range row.Marks {
		if at[0] >= done && at[0] < at[1] && at[1] <= len(row.Text) {
			second, done = second+flat(row.Text[done:at[0]])+th.Match.Paint(flat(row.Text[at[0]:at[1]])), at[1]
		}
	}
	return append(lines, second+flat(row.Text[done:]))
}

// View draws the picker, no higher than height.
func (m *Model) View(width, height int) ([]string, *tea.Cursor) {
	th, inner := m.theme, width-render.BoxMargin
	m.input.SetWidth(inner - ansi.StringWidth(m.input.Prompt) - 1)
	m.input.SetCursor(m.input.Position()) // scrolls to the new width
	note := render.Painted(th.Dim, render.Wrap(cmp.Or(m.Note, text.When(m.unpicked(), PickHint)), inner))
	lines := append([]string{render.Inert(m.input.View())}, note[:min(len(note), height/3)]...)
	if m.input.Value()+m.input.Prompt == "" {
		lines[0] = th.Dim.Paint("type here")
	}
	m.onLine = slices.Repeat([]int{-1}, len(lines))
	space := height - 2 - len(lines)
	m.top = min(m.top, max(0, m.at-1))
	for used, i := 0, m.at; i >= m.top && i < len(m.rows); i-- {
		if used += len(Draw(th, m.rows[i], false, inner)); used > space {
			m.top = min(i+1, m.at)
		}
	}
	end := m.top
	for ; end < len(m.rows) && len(lines) < height-2; end++ {
		for _, line := range Draw(th, m.rows[end], end == m.at && !m.unpicked(), inner) {
			lines, m.onLine = append(lines, line), append(m.onLine, end)
		}
	}
	title := th.Strong.Paint(text.Line(m.Title))
	if m.top > 0 || end < len(m.rows) {
		title += th.Dim.Paint(fmt.Sprintf(" %d/%d", m.at+1, len(m.rows)))
	}
	cursor := m.input.Cursor()
	// The library counts characters, and an input method composes where this says.
	typed := string([]rune(m.input.Value())[:m.input.Position()])
	cursor.X, cursor.Y = min(ansi.StringWidth(m.input.Prompt+typed), inner-1)+render.BoxMargin/2, 1
	return render.Box(th.Accent, title, lines[:min(len(lines), max(1, height-2))], width), cursor
}
