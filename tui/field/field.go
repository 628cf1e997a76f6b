// Package field is where messages are typed.
//
// A key costs what is in sight, however long the text is: rows are wrapped only as far as they are needed, and
// an edit keeps those above it. Bubbles' text area, whose keys these are, wraps and styles all of its text for each key.
package field

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"teamroom/room"
)

// Model is the field.
type Model struct {
	buffer
	// maxRows is the most rows that are in sight, and top the index of the first.
	maxRows, top int
	// wantedColumn is the column that a run of moves up and down keeps to.
	wantedColumn int
	fence        fenceCheck
}

// New returns an empty field.
func New() *Model {
	// A field takes keys before it is first given a size.
	const width = 40
	return &Model{buffer: buffer{anchor: noAnchor, width: width}, maxRows: 1}
}

// Text is what was typed.
func (m *Model) Text() string { return m.text }

// BeforeCursor is the line that the cursor is on, up to it.
func (m *Model) BeforeCursor() string { return m.text[m.lineStart():m.cursor] }

// SetText replaces what was typed.
func (m *Model) SetText(s string) {
	m.top = 0
	m.replace(0, len(m.text), "")
	m.Insert(s)
}

// Insert adds text at the cursor.
func (m *Model) Insert(s string) {
	m.wantedColumn = 0
	m.insert(withoutControls(s))
}

// Paste is Insert for a text that may be too long to hold.
func (m *Model) Paste(s string) error {
	if len(s) > 4*room.MaxText {
		return room.ErrTooLong
	}
	m.Insert(s)
	return nil
}

// Replace puts a text in place of what was typed just before the cursor.
func (m *Model) Replace(typed, with string) {
	kept := strings.TrimSuffix(m.text[:m.cursor], typed)
	m.replace(len(kept), m.cursor, "")
	m.Insert(with)
}

// withoutControls makes every line break a line feed. It drops other controls but the tab, and what is no UTF-8.
func withoutControls(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r':
			return '\n'
		case r == utf8.RuneError || unicode.IsControl(r) && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}
