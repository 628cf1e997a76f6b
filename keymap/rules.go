package keymap

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Rule is a line of keys.yaml: all the keys of an action, or of a /command.
type Rule struct {
	What string
	Keys []string
	Line int
}

var (
	// Modifiers stand in the order in which Bubble Tea names them.
	modifiers = []string{"ctrl", "alt", "shift", "super"}
	spellings = map[string]string{
		"control": "ctrl", "c": "ctrl", "option": "alt", "opt": "alt", "meta": "alt", "m": "alt", "cmd": "super", "command": "super",
	}
	keyNames = map[string]string{
		"escape": "esc", "return": "enter", "pageup": "pgup", "pagedown": "pgdown", "pgdn": "pgdown", "del": "delete",
		"↑": "up", "↓": "down", "←": "left", "→": "right",
	}
	namedKey = regexp.MustCompile(`^(enter|tab|esc|space|backspace|delete|insert|up|down|left|right|home|end|pgup|pgdown|f\d\d?|\S)$`)
	modified = regexp.MustCompile(`^([a-z]+)[+-](.+)$`)
	padded   = regexp.MustCompile(`(\w) *\+ *(\S)`)
	// reserved is what the field and the shell need.
	reserved = []string{"ctrl+a", "ctrl+e", "ctrl+w", "ctrl+u", "alt+b", "alt+f", "ctrl+z", "left", "right"}
)

// normal reads a key, or several in a row, as people write them.
func normal(typed string) (string, error) {
	var keys []string
	for key := range strings.FieldsSeq(padded.ReplaceAllString(strings.NewReplacer("⌘", "cmd+", "⌥", "alt+", "⇧", "shift+").Replace(strings.ToLower(typed)), "$1+$2")) {
		var held []string
		for m := modified.FindStringSubmatch(key); m != nil; m = modified.FindStringSubmatch(key) {
			held, key = append(held, cmp.Or(spellings[m[1]], m[1])), m[2]
		}
		ordered := slices.DeleteFunc(slices.Clone(modifiers), func(mod string) bool { return !slices.Contains(held, mod) })
		if key = cmp.Or(keyNames[key], key); len(ordered) != len(held) || !namedKey.MatchString(key) {
			return "", fmt.Errorf("%.40q is no key; write one as ctrl+o, alt+shift+up, f5 or ctrl+x d", typed)
		}
		if len(held) == 1 && held[0] == "shift" && len(key) == 1 {
			ordered, key = nil, strings.ToUpper(key)
		}
		keys = append(keys, strings.Join(append(ordered, key), "+"))
	}
	return strings.Join(keys, " "), nil
}

// types reports whether a key, or the first of several, would type something.
func types(key string) bool {
	first, _, _ := strings.Cut(key, " ")
	return utf8.RuneCountInString(first) == 1 || first == "space"
}

// With returns the map with some rules in force, or says which clashes.
func (m Map) With(rules []Rule) (Map, error) {
	m = slices.Clone(m)
	for _, r := range rules {
		if err := m.rebind(r); err != nil {
			return nil, fmt.Errorf("line %d: %w", r.Line, err)
		}
	}
	m.yieldKeys(rules)
	for _, r := range rules {
		if err := m.clash(r.action()); err != nil {
			return nil, fmt.Errorf("line %d: %w", r.Line, err)
		}
	}
	return m, nil
}

// yielding is the actions whose keys were free in v0.1.0, and so may be in use in someone's keys.yaml.
var yielding = []Action{Interrupt, Paste, OpenLog, Board, CopyCode, ViewCode, Write, Star, SortList, UnreadOnly, Broadcast, QuoteReply}

// yieldKeys takes from each yielding action that no rule names the keys that clash with another's.
func (m Map) yieldKeys(rules []Rule) {
	for i, binding := range m {
		hasRule := slices.ContainsFunc(rules, func(r Rule) bool { return r.action() == binding.Action })
		if hasRule || !slices.Contains(yielding, binding.Action) {
			continue
		}
		var free []string
		for _, key := range binding.Keys {
			m[i].Keys = []string{key}
			if m.clash(binding.Action) == nil {
				free = append(free, key)
			}
		}
		m[i].Keys = free
	}
}

func (r Rule) action() Action {
	if strings.HasPrefix(r.What, "/") {
		return Action(r.What)
	}
	return Action(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(r.What)))
}

func (m *Map) rebind(r Rule) error {
	action := r.action()
	if action != "" && action[0] == '/' {
		*m = append(*m, Binding{Scope: Anywhere, Action: action, Help: r.What})
	}
	first := slices.IndexFunc(*m, func(b Binding) bool { return b.Action == action })
	if first < 0 {
		return fmt.Errorf("there is no action %.40q; docs/keys.md names them, and a command begins with /", r.What)
	}
	for i, b := range *m {
		if b.Action == action {
			(*m)[i].Keys = nil
		}
	}
	for typed := range strings.SplitSeq(strings.Join(r.Keys, ", "), ", ") {
		key, err := normal(typed)
		b := (*m)[first]
		switch {
		case err != nil:
			return err
		case key == "":
			continue
		case slices.Contains(reserved, strings.Fields(key)[0]):
			return fmt.Errorf("%s is needed for editing in the message box", key)
		case types(key) && b.Scope == Filtering:
			return fmt.Errorf("%s clashes with typing in the filter", key)
		case types(key) && (b.Scope == Anywhere || b.Scope == Field || b.Scope == EmptyField):
			b.Scope = Browsing // letters always type in the field
		}
		i := slices.IndexFunc(*m, func(other Binding) bool { return other.Action == action && other.Scope == b.Scope })
		if i < 0 {
			i, *m = len(*m), append(*m, Binding{b.Scope, action, nil, b.Help})
		}
		switch {
		case action == Row && !strings.HasSuffix(key, "1"):
			return errors.New("give the key of the first row, such as alt+1")
		case action == Row:
			(*m)[i].Keys = append((*m)[i].Keys, digits(strings.TrimSuffix(key, "1"))...)
		case key == "ctrl+/":
			(*m)[i].Keys = append((*m)[i].Keys, "ctrl+_", key)
		default:
			(*m)[i].Keys = append((*m)[i].Keys, key)
		}
	}
	return nil
}

// The scopes in force in each state of the screen, nearest first.
var (
	InField      = []Scope{Field, Anywhere}
	InEmptyField = []Scope{EmptyField, Field, Anywhere}
	OnMessages   = []Scope{InHand, Browsing, Anywhere}
	OnList       = []Scope{InList, Browsing, Anywhere}
)

func together(a, b Scope) bool {
	return a == b || slices.ContainsFunc([][]Scope{InEmptyField, OnMessages, OnList}, func(active []Scope) bool {
		return slices.Contains(active, a) && slices.Contains(active, b)
	})
}

// clash finds a key of an action's that is another's too, or begins another's.
func (m Map) clash(action Action) error {
	for _, b := range m {
		for _, other := range m {
			if b.Action != action || other.Action == action || !together(b.Scope, other.Scope) {
				continue
			}
			for _, key := range b.Keys {
				if slices.ContainsFunc(other.Keys, func(k string) bool { return strings.HasPrefix(k+" ", key+" ") || strings.HasPrefix(key+" ", k+" ") }) {
					return fmt.Errorf("%s for %s clashes with %s; give that other keys too, or none with `%[3]s: []`", key, action, other.Action)
				}
			}
		}
	}
	return nil
}
