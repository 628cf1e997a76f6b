// Package field is where messages are typed.
package field

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

const (
	// The text area would turn a tab into spaces, so it is given this instead.
	tabMark = "␉"
	// maxLines is the text area's own limit, past which it drops lines unsaid.
	maxLines   = 10000
	maxOffered = 5
)

// Model is the field.
type Model struct {
	theme theme.Theme
	area  textarea.Model
	// Names is what may follow an @.
	Names []string
}

// New returns an empty field.
func New(th theme.Theme) *Model {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.CharLimit, area.MaxWidth = "", false, 0, 0
	area.DynamicHeight, area.MinHeight, area.MaxContentHeight = true, 1, 1<<30
	// The terminal pastes and copies; these would run programs to do so.
	area.KeyMap.Paste.SetEnabled(false)
	area.KeyMap.CopySelection.SetEnabled(false)
	look := textarea.StyleState{Placeholder: lipgloss.NewStyle().Faint(true), Selection: lipgloss.NewStyle().Reverse(true)}
	area.SetStyles(textarea.Styles{Focused: look, Blurred: look, Cursor: textarea.CursorStyle{Shape: tea.CursorBar}})
	area.SetVirtualCursor(false)
	area.Focus()
	return &Model{theme: th, area: area}
}

// Text is what was typed.
func (m *Model) Text() string { return strings.ReplaceAll(m.area.Value(), tabMark, "\t") }

// SetText replaces what was typed.
func (m *Model) SetText(s string) {
	m.area.Reset()
	m.Insert(s)
}

// Insert adds text at the cursor.
func (m *Model) Insert(s string) {
	m.Update(tea.PasteMsg{Content: strings.NewReplacer("\t", tabMark, "\r\n", "\n").Replace(s)})
}

// Paste is Insert for a text that may be too long to hold.
func (m *Model) Paste(s string) error {
	switch {
	case len(s) > 4*room.MaxText:
		return room.ErrTooLong
	case m.area.LineCount()+strings.Count(s, "\n")+strings.Count(s, "\r")-strings.Count(s, "\r\n") > maxLines:
		return errors.New("the field holds at most 10,000 lines; paste it in parts")
	}
	m.Insert(s)
	return nil
}

// Update takes a key that edits.
func (m *Model) Update(msg tea.Msg) { m.area, _ = m.area.Update(msg) }

func (m *Model) beforeCursor() string {
	line := []rune(strings.Split(m.area.Value(), "\n")[m.area.Line()])
	return string(line[:min(len(line), m.area.Column())])
}

func (m *Model) erase(s string) {
	for range utf8.RuneCountInString(s) {
		m.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
}

// Continue turns a backslash before the cursor into a new line, if there is one.
func (m *Model) Continue() bool {
	if !strings.HasSuffix(m.beforeCursor(), `\`) {
		return false
	}
	m.erase(`\`)
	m.Insert("\n")
	return true
}

var naming = regexp.MustCompile(`(?:^|[\s(])@([\pL\pN_·.-]*)$`)

// offers returns the name being typed and those that it may become.
func (m *Model) offers() (typed string, names []string) {
	match := naming.FindStringSubmatch(m.beforeCursor())
	if match == nil {
		return "", nil
	}
	begun := strings.ToLower(strings.ReplaceAll(match[1], ".", room.AgentMark))
	for _, name := range m.Names {
		lower := strings.ToLower(name)
		if len(names) < maxOffered && (strings.HasPrefix(lower, begun) || strings.Contains(lower, room.AgentMark+begun)) {
			names = append(names, name)
		}
	}
	return match[1], names
}

// Complete finishes the name being typed, if there is one.
func (m *Model) Complete() bool {
	typed, names := m.offers()
	if len(names) == 0 {
		return false
	}
	m.erase(typed)
	m.Insert(names[0] + " ")
	return true
}

// Resize sets the field's outer width, and the most lines of text that it shows.
func (m *Model) Resize(width, lines int) {
	if width = max(1, width-render.BoxMargin); width != m.area.Width() || lines != m.area.MaxHeight {
		m.area.MaxHeight = lines
		m.area.SetWidth(width)
	}
}

// View draws the field, and says where in it the cursor is.
func (m *Model) View(placeholder, title string, focused bool) ([]string, *tea.Cursor) {
	width, border := m.area.Width()+render.BoxMargin, m.theme.Dim
	if _, names := m.offers(); focused && len(names) > 0 {
		title = m.theme.Dim.Paint("tab ") + m.theme.Accent.Paint("@"+names[0])
		for _, name := range names[1:] {
			title += m.theme.Dim.Paint("  @" + name)
		}
	}
	lines := strings.Split(m.area.View(), "\n")
	for i, line := range lines {
		lines[i] = render.Inert(line)
	}
	if m.area.Value() == "" {
		lines = []string{m.theme.Dim.Paint(placeholder)}
	}
	box := render.Box(border, title, lines, width)
	if !focused {
		return box, nil
	}
	cursor := m.area.Cursor()
	cursor.X, cursor.Y = cursor.X+render.BoxMargin/2, cursor.Y+1
	return box, cursor
}
