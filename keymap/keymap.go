// Package keymap is the one source of what the TUI can do, the keys that do it
// and the words for it. Help, the palette and docs/keys.md are made from it.
package keymap

import (
	"slices"
	"strings"
)

// Action is something that a key or a row of the palette does.
type Action string

// The actions.
const (
	Jump       Action = "jump"
	Palette    Action = "palette"
	Previous   Action = "previous"
	Next       Action = "next"
	NextUnread Action = "next-unread"
	Row        Action = "row"
	ToList     Action = "list"
	Answer     Action = "answer"
	Close      Action = "close-thread"
	PageUp     Action = "page-up"
	PageDown   Action = "page-down"
	Keys       Action = "keys"
	Clear      Action = "clear"
	Quit       Action = "quit"

	Send     Action = "send"
	NewLine  Action = "new-line"
	Browse   Action = "browse"
	EditLast Action = "edit-last"
	Back     Action = "back"

	Up     Action = "up"
	Down   Action = "down"
	Open   Action = "open"
	React  Action = "react"
	Copy   Action = "copy"
	Edit   Action = "edit"
	Delete Action = "delete"
)

// Scope is where a binding holds.
type Scope string

// The scopes, by their titles in the help.
const (
	Anywhere   Scope = "Anywhere"
	Field      Scope = "In the field"
	EmptyField Scope = "In an empty field"
	Browsing   Scope = "Out of the field"
	InHand     Scope = "With a message in hand"
	InList     Scope = "In the list"
	Filtering  Scope = "In a list with a filter"
)

// Prefix begins the two-key bindings, which work in every terminal.
const Prefix = "ctrl+x"

// Binding ties keys to an action. Keys are named as Bubble Tea names them, and
// the first works in every terminal.
type Binding struct {
	Scope  Scope
	Action Action
	Keys   []string
	Help   string
}

// Map is a set of bindings.
type Map []Binding

func keys(list string) []string { return strings.Split(list, ", ") }

func digits(prefixes ...string) (all []string) {
	for _, prefix := range prefixes {
		for _, digit := range "123456789" {
			all = append(all, prefix+string(digit))
		}
	}
	return all
}

// Default returns teamroom's own keys.
func Default() Map {
	return Map{
		{Anywhere, Jump, keys("ctrl+k, ctrl+t, super+k, super+t"), "Jump to a space, thread, agent or team"},
		{Anywhere, Palette, keys("ctrl+p, shift+super+p"), "Commands"},
		{Anywhere, Answer, keys("ctrl+x y"), "Answer the oldest waiting card"},
		{Anywhere, Previous, keys("alt+up"), "Previous conversation"},
		{Anywhere, Next, keys("alt+down"), "Next conversation"},
		{Anywhere, NextUnread, keys("ctrl+n, alt+shift+down"), "Next unread conversation"},
		{Anywhere, Row, digits("ctrl+x ", "alt+", "super+"), "That space in the list"},
		{Anywhere, ToList, keys("ctrl+x h, shift+tab, super+h"), "Into the list"},
		{Anywhere, Close, keys("ctrl+x ., super+."), "Close the thread"},
		{Anywhere, PageUp, keys("pgup"), "Scroll up"},
		{Anywhere, PageDown, keys("pgdown"), "Scroll down"},
		{Anywhere, Keys, keys("ctrl+_, ctrl+/, super+/"), "All keys"},
		{Anywhere, Clear, keys("ctrl+c"), "Clear the field; twice, leave"},
		{Anywhere, Quit, keys("ctrl+x w, super+w"), "Leave; sync and agents go on"},

		{Field, Send, keys("enter"), "Send"},
		{Field, NewLine, keys("ctrl+j, alt+enter, shift+enter"), `New line, as does \ before Enter`},
		{Field, Browse, keys("tab"), "Complete a name, or go to the messages"},
		{Field, Back, keys("esc"), "Close what is open, or mark read"},
		{EmptyField, EditLast, keys("up"), "Edit your last message"},
		{EmptyField, Palette, keys("/"), "Commands"},
		{EmptyField, Keys, keys("?"), "All keys"},

		{Browsing, Down, keys("j, down"), "Down"},
		{Browsing, Up, keys("k, up"), "Up"},
		{Browsing, NextUnread, keys("n"), "Next unread conversation"},
		{Browsing, ToList, keys("h"), "Into the list"},
		{Browsing, Row, digits(""), "That space in the list"},
		{Browsing, Palette, keys("/"), "Commands"},
		{Browsing, Keys, keys("?"), "All keys"},
		{Browsing, Back, keys("esc, tab"), "Back to the field"},

		{InHand, Open, keys("t, enter"), "Open its thread, or a card's choices"},
		{InHand, React, keys("r"), "React"},
		{InHand, Copy, keys("c"), "Copy its text"},
		{InHand, Edit, keys("e"), "Edit"},
		{InHand, Delete, keys("d, delete, backspace"), "Delete, asked once"},
		{InList, Open, keys("enter, l"), "Open"},

		{Filtering, Down, keys("down, ctrl+n, tab, super+j"), "Down"},
		{Filtering, Up, keys("up, ctrl+p, shift+tab, super+k"), "Up"},
		{Filtering, Open, keys("enter"), "Choose"},
		{Filtering, Back, keys("esc, ctrl+c"), "Close"},
	}
}

// Find returns the action of a key in the first of the scopes that has one.
func (m Map) Find(key string, scopes ...Scope) (Action, bool) {
	for _, scope := range scopes {
		for _, b := range m {
			if b.Scope == scope && slices.Contains(b.Keys, key) {
				return b.Action, true
			}
		}
	}
	return "", false
}

// In returns the bindings of a scope.
func (m Map) In(scope Scope) Map {
	return slices.DeleteFunc(slices.Clone(m), func(b Binding) bool { return b.Scope != scope })
}

// Scopes lists the scopes in the order of the help.
func (m Map) Scopes() (scopes []Scope) {
	for _, b := range m {
		scopes = append(scopes, b.Scope)
	}
	return slices.Compact(scopes)
}

// Hint is the short name of an action's first key, for the hint bar.
func (m Map) Hint(action Action) string {
	for _, b := range m {
		if b.Action == action {
			if rest, ok := strings.CutPrefix(b.Keys[0], "ctrl+"); ok {
				return "^" + strings.ToUpper(rest[:1]) + rest[1:]
			}
			return b.Keys[0]
		}
	}
	return ""
}
