// Package keymap is the one source of what the TUI can do, the keys that do it
// and the words for it. Help, the palette and docs/keys.md are made from it.
package keymap

import (
	"slices"
	"strings"
)

// Action is something that a key or a row of the palette does. One that begins
// with a slash is a command.
type Action string

// Scope is where a binding holds.
type Scope string

// The scopes, by their titles in the help.
const (
	Anywhere   Scope = "Anywhere"
	Field      Scope = "In the message box"
	EmptyField Scope = "In an empty message box"
	Browsing   Scope = "In the messages or the sidebar"
	InHand     Scope = "On the selected message"
	InList     Scope = "In the sidebar"
	InPane     Scope = "In Unreads, Threads, Activity, DMs, Later and search results"
	OnBoard    Scope = "On the work board"
	InReview   Scope = "In a review"
	Filtering  Scope = "In a list with a filter"
)

// TakesOwnKeys reports whether the scope is that of something which looks up its keys itself, so that the palette has no rows for them.
func (s Scope) TakesOwnKeys() bool {
	return s == InPane || s == OnBoard || s == InReview || s == Filtering
}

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

// Continuing returns the bindings that go on from some keys, each with only the
// key that comes next. Those that go on further still are one with no action.
func (m Map) Continuing(begun string, scopes ...Scope) (next Map) {
	for _, b := range m {
		for _, key := range b.Keys {
			rest, ok := strings.CutPrefix(key, begun+" ")
			first, _, further := strings.Cut(rest, " ")
			if !ok || !slices.Contains(scopes, b.Scope) || slices.ContainsFunc(next, func(n Binding) bool { return n.Keys[0] == first }) {
				continue
			}
			if next = append(next, Binding{b.Scope, b.Action, []string{first}, b.Help}); further {
				next[len(next)-1].Action, next[len(next)-1].Help = "", b.Help+", and more…"
			}
			if b.Action == Row {
				break
			}
		}
	}
	return next
}

// In returns the bindings of a scope.
func (m Map) In(scope Scope) Map {
	return slices.DeleteFunc(slices.Clone(m), func(b Binding) bool { return b.Scope != scope })
}

// Scopes lists the scopes in the order of the help.
func (m Map) Scopes() (scopes []Scope) {
	for _, b := range m {
		if !slices.Contains(scopes, b.Scope) {
			scopes = append(scopes, b.Scope)
		}
	}
	return scopes
}

// Hint is the short name of an action's first key, for the hint bar.
func (m Map) Hint(action Action) string {
	for _, b := range m {
		if b.Action == action && len(b.Keys) > 0 {
			if rest, ok := strings.CutPrefix(b.Keys[0], "ctrl+"); ok {
				return "^" + strings.ToUpper(rest[:1]) + rest[1:]
			}
			return b.Keys[0]
		}
	}
	return ""
}
