// Package picker is a list with a filter, over the screen: jump, the palette,
// every sheet of the daemon's, and a question to type the answer to.
package picker

import (
	"cmp"
	"slices"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"teamroom/keymap"
	"teamroom/tui/popup"
	"teamroom/tui/theme"
)

// Model is an open picker.
type Model struct {
	Title, Note string
	// Placeholder stands where nothing is typed yet.
	Placeholder string
	// Source gives the rows for what is typed, and Closed is called at the end.
	Source func(query string) []Row
	Closed func()
	// Waiting says that the rows are on their way, so Enter waits for them.
	Waiting bool
	// Entered, if set, is called when an Enter begins to wait.
	Entered func()

	theme   *theme.Theme
	keys    keymap.Map
	input   textinput.Model
	rows    []Row
	at, top int
	entered bool
	// moved says that the cursor has been moved since the filter last changed.
	moved bool
	// width is the most that its content has needed. It never shrinks, so that the box stays still under typing.
	width int
	// onLine is the row on each line of the last view, or -1.
	onLine []int
}

// New returns a picker. Its caller sets Source, and then calls Refresh.
func New(th *theme.Theme, keys keymap.Map, title, prompt, typed string) *Model {
	return &Model{Title: title, Placeholder: "Type to filter", theme: th, keys: keys, input: NewInput(prompt, typed)}
}

// Mask hides what is typed.
func (m *Model) Mask() { m.input.EchoMode = textinput.EchoPassword }

// Refresh asks for the rows again, and keeps the place among them. It reports
// whether an Enter had been waiting for them.
func (m *Model) Refresh() (entered bool) {
	m.rows = m.Source(m.input.Value())
	if popup.Closes(m.input.Value()) {
		m.rows = slices.Concat([]Row{{Label: "Close"}}, m.rows)
	}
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

// GoToCurrent puts the cursor on the row of the current value, if there is one.
func (m *Model) GoToCurrent() {
	m.at = max(m.at, slices.IndexFunc(m.rows, func(row Row) bool { return row.Current }))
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
	if m.at == 0 && popup.Closes(m.input.Value()) {
		return true, nil
	}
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
