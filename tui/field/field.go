// Package field is where messages are typed.
package field

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

const (
	// The text area would turn a tab into spaces, so it is given this instead.
	tabMark = "␉"
	// maxLines is the text area's own limit, past which it drops lines unsaid.
	maxLines = 10000
)

// Model is the field.
type Model struct {
	area textarea.Model
	// lines is the text area as it was last drawn.
	lines []string
}

// New returns an empty field.
func New() *Model {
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
	return &Model{area: area}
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
		return errors.New("the message box holds at most 10,000 lines; paste it in parts")
	}
	m.Insert(s)
	return nil
}

// Update takes a key that edits.
func (m *Model) Update(msg tea.Msg) {
	m.area, _ = m.area.Update(msg)
	m.lines = nil
}

// BeforeCursor is the line that the cursor is on, up to it.
func (m *Model) BeforeCursor() string {
	line := []rune(strings.Split(m.area.Value(), "\n")[m.area.Line()])
	return string(line[:min(len(line), m.area.Column())])
}

func (m *Model) erase(s string) {
	for range utf8.RuneCountInString(s) {
		m.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
}

// InCode reports whether the cursor is within a fenced block of code.
func (m *Model) InCode() bool {
	written := m.area.Value()
	if !strings.Contains(written, "```") {
		return false
	}
	above := strings.SplitAfter(written, "\n")[:m.area.Line()]
	return markup.InOpenFence(strings.Join(above, "") + m.BeforeCursor())
}

// Continue makes a new line where Enter asks for one: within code, and in place of a backslash before the cursor.
func (m *Model) Continue() bool {
	if m.InCode() {
		m.Insert("\n")
		return true
	}
	if !strings.HasSuffix(m.BeforeCursor(), `\`) {
		return false
	}
	m.erase(`\`)
	m.Insert("\n")
	return true
}

// Replace puts a text in place of what was typed just before the cursor.
func (m *Model) Replace(typed, with string) {
	m.erase(typed)
	m.Insert(with)
}

func (m *Model) step(code rune, times int) {
	for range times {
		m.Update(tea.KeyPressMsg{Code: code})
	}
}

var lastWord, restOfWord = regexp.MustCompile(`\S*$`), regexp.MustCompile(`^\S*`)

// Surround puts marks around the selection, or else the word at the cursor.
// With neither it leaves the cursor between them, and before them it steps over them.
func (m *Model) Surround(open, shut string) {
	line := strings.Split(m.area.Value(), "\n")[m.area.Line()]
	inner := m.area.SelectedText()
	switch {
	case inner != "":
		m.area.DeleteSelection()
	case strings.HasPrefix(line[len(m.BeforeCursor()):], shut):
		m.step(tea.KeyRight, len(shut))
		return
	default:
		m.step(tea.KeyRight, utf8.RuneCountInString(restOfWord.FindString(line[len(m.BeforeCursor()):])))
		inner = lastWord.FindString(m.BeforeCursor())
		m.erase(inner)
	}
	if strings.HasPrefix(open, "```") && strings.TrimSpace(m.BeforeCursor()) != "" {
		open = "\n" + open
	}
	m.Insert(open + inner + shut)
	if inner == "" {
		m.step(tea.KeyLeft, len(shut))
	} else if strings.HasSuffix(shut, "()") {
		m.step(tea.KeyLeft, 1)
	}
}

var listMark = regexp.MustCompile(`^(> |- |\d+\. )`)

// Begin gives the cursor's line the mark of a quote or a list, or takes it away.
func (m *Model) Begin(mark string) {
	lines := strings.Split(m.area.Value(), "\n")
	had, column := listMark.FindString(lines[m.area.Line()]), m.area.Column()
	numbered := func(s string) (n int, ok bool) {
		n, err := strconv.Atoi(strings.TrimSuffix(listMark.FindString(s), ". "))
		return n, err == nil
	}
	if _, was := numbered(had); had == mark || was && mark == "1. " {
		mark = ""
	} else if n, ok := numbered(lines[max(0, m.area.Line()-1)]); ok && mark == "1. " {
		mark = fmt.Sprint(n+1, ". ")
	}
	m.area.SetCursorColumn(len(had))
	m.Replace(had, mark)
	m.area.SetCursorColumn(max(0, column-len(had)) + len(mark))
}

// Resize sets the field's outer width, and the most lines of text that it shows.
func (m *Model) Resize(width, lines int) {
	if width = max(1, width-render.BoxMargin); width != m.area.Width() || lines != m.area.MaxHeight {
		m.area.MaxHeight = lines
		m.area.SetWidth(width)
		m.lines = nil
	}
}

// Height is the lines that the field takes, with its border.
func (m *Model) Height() int { return m.area.Height() + 2 }

// View draws the field, and says where in it the cursor is.
func (m *Model) View(th theme.Theme, placeholder, title string, focused bool) ([]string, *tea.Cursor) {
	width, border := m.area.Width()+render.BoxMargin, th.Border
	if focused {
		border = th.Focused
	}
	if m.lines == nil {
		m.lines = strings.Split(m.area.View(), "\n")
		for i, line := range m.lines {
			m.lines[i] = render.Inert(line)
		}
	}
	lines := m.lines
	if m.area.Value() == "" {
		lines = []string{th.Dim.Paint(text.Line(placeholder))}
	}
	box := render.Box(border, title, lines, width)
	if !focused {
		return box, nil
	}
	cursor := m.area.Cursor()
	cursor.X, cursor.Y = cursor.X+render.BoxMargin/2, cursor.Y+1
	return box, cursor
}
