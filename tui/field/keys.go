package field

import (
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// Update takes a key that edits, moves or selects. The keys are those of Readline.
func (m *Model) Update(key tea.KeyPressMsg) {
	name := key.String()
	if m.moveByRows(name) {
		return
	}
	m.wantedColumn = 0
	if m.move(name) || m.delete(name) {
		return
	}
	switch name {
	case "enter", "ctrl+m":
		m.Insert("\n")
	case "ctrl+t":
		m.transpose()
	case "alt+u":
		m.changeWord(strings.ToUpper)
	case "alt+l":
		m.changeWord(strings.ToLower)
	case "alt+c":
		m.changeWord(capitalize)
	default:
		if key.Text != "" {
			m.Insert(key.Text)
		}
	}
}

// moveByRows does a key that moves or selects up or down, and reports whether the key is one.
func (m *Model) moveByRows(key string) bool {
	switch key {
	case "up", "ctrl+p":
		m.moveTo(m.placeBelow(-1))
	case "down", "ctrl+n":
		m.moveTo(m.placeBelow(1))
	case "pgup":
		m.moveTo(m.placeBelow(-m.maxRows))
	case "pgdown":
		m.moveTo(m.placeBelow(m.maxRows))
	case "shift+up":
		m.selectTo(m.placeBelow(-1))
	case "shift+down":
		m.selectTo(m.placeBelow(1))
	default:
		return false
	}
	return true
}

// placeBelow returns the place that is some rows below the cursor, or above it. A short row on the way does not change the column.
func (m *Model) placeBelow(rows int) int {
	m.wantedColumn = max(m.wantedColumn, m.column())
	index := max(0, m.rowOf(m.cursor)+rows)
	return m.placeAt(m.countRows(index+1)-1, m.wantedColumn)
}

// move does a key that moves or selects along the text, and reports whether the key is one.
func (m *Model) move(key string) bool {
	switch key {
	case "left", "ctrl+b":
		m.moveTo(m.before(m.cursor))
	case "right", "ctrl+f":
		m.moveTo(m.after(m.cursor))
	case "alt+left", "ctrl+left", "alt+b":
		m.moveTo(m.wordStart(0))
	case "alt+right", "ctrl+right", "alt+f":
		m.moveTo(m.wordEnd(len(m.text)))
	case "home", "ctrl+a":
		m.moveTo(m.lineStart())
	case "end", "ctrl+e":
		m.moveTo(m.lineEnd())
	case "alt+<", "ctrl+home":
		m.moveTo(0)
	case "alt+>", "ctrl+end":
		m.moveTo(len(m.text))
	case "shift+left":
		m.selectTo(m.before(m.cursor))
	case "shift+right":
		m.selectTo(m.after(m.cursor))
	case "ctrl+shift+left", "alt+shift+left", "alt+shift+b":
		m.selectTo(m.wordStart(0))
	case "ctrl+shift+right", "alt+shift+right", "alt+shift+f":
		m.selectTo(m.wordEnd(len(m.text)))
	case "ctrl+g":
		m.moveTo(0)
		m.selectTo(len(m.text))
	default:
		return false
	}
	return true
}

// delete does a key that deletes, and reports whether the key is one. At a line's edge, each joins two lines.
func (m *Model) delete(key string) bool {
	switch key {
	case "backspace", "shift+backspace", "ctrl+h":
		m.deleteTo(m.backspaceStart(), m.cursor)
	case "delete", "ctrl+d":
		m.deleteTo(m.after(m.cursor), m.cursor)
	case "alt+backspace", "ctrl+backspace", "ctrl+w":
		m.deleteTo(m.wordStart(m.lineStart()), m.before(m.cursor))
	case "alt+delete", "ctrl+delete", "alt+d":
		m.deleteTo(m.wordEnd(m.lineEnd()), m.after(m.cursor))
	case "ctrl+u":
		m.deleteTo(m.lineStart(), m.before(m.cursor))
	case "ctrl+k":
		m.deleteTo(m.lineEnd(), m.after(m.cursor))
	default:
		return false
	}
	return true
}

func capitalize(word string) string {
	if word == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToTitle(first)) + word[size:]
}
