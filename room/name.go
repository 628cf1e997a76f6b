package room

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// MaxName is the most characters in the name of a person, space or team.
const MaxName = 32

// AgentMark joins an owner's handle to their agent's name. A full stop may be
// typed for it, so no name holds one.
const AgentMark = "·"

// General is the space that every team begins with.
const General = "general"

// IsNameRune reports whether r may stand in a name.
func IsNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '-' || r == '_'
}

// Bare is a name as it was typed, without the @ or # before it.
func Bare(typed string) string {
	return norm.NFC.String(strings.TrimLeft(strings.TrimSpace(typed), "@#"))
}

// SameName reports whether what was typed means name.
func SameName(typed, name string) bool { return strings.EqualFold(Bare(typed), name) }

// Slug makes a name of any text. It is empty if the text has nothing usable.
func Slug(text string) string {
	words := strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool { return !IsNameRune(r) })
	name := []rune(strings.TrimLeft(strings.Join(words, "-"), "-"))
	return string(name[:min(len(name), MaxName)])
}

// ParseName checks a new name for a space or a team.
func ParseName(typed string) (string, error) {
	name := Bare(typed)
	if slug := Slug(name); slug == "" || slug != name {
		hint := ""
		if slug != "" {
			hint = fmt.Sprintf("; try %q", slug)
		}
		return "", fmt.Errorf("%.60q is not a valid name: use up to %d letters, digits, - and _%s", name, MaxName, hint)
	}
	return name, nil
}

// ParseHandle checks a new name for a person.
func ParseHandle(typed string) (string, error) {
	name, err := ParseName(typed)
	if slices.Contains([]string{"here", "channel", "everyone", "team", "agents"}, strings.ToLower(name)) {
		return "", fmt.Errorf("@%s is reserved for mentioning many people at once; choose another name", name)
	}
	return name, err
}

// Speaker is how a person, or one of their agents, is named in the room.
func Speaker(handle, agent string) string {
	if agent == "" {
		return handle
	}
	return handle + AgentMark + Slug(agent)
}
