package keymap

import (
	"regexp"
	"strings"
)

var needsRich = regexp.MustCompile(`super\+|ctrl\+(alt\+)?shift\+|^shift\+(enter|esc)`)

// secondKeyNames names the second key of a chord, where a letter stays as it is typed.
var secondKeyNames = strings.NewReplacer("ctrl+e", "Ctrl+E", "space", "Space", "enter", "Enter", "pgup", "PgUp", "pgdown", "PgDn",
	"up", "↑", "down", "↓")

// Labels names a binding's keys as people write them. Unless the terminal is rich,
// those that only such a terminal can pass are left out.
func (b Binding) Labels(rich bool) []string {
	var labels []string
	for _, key := range b.Keys {
		last := key[len(key)-1]
		switch {
		case needsRich.MatchString(key) && !rich && key != b.Keys[0]:
		case b.Action == Row && last != '1':
		case b.Action == Row:
			labels = append(labels, label(key)+"…9")
		case key == "ctrl+_": // how most terminals send Ctrl+/
			labels = append(labels, "Ctrl+/")
		case key != "ctrl+/":
			labels = append(labels, label(key))
		}
	}
	return labels
}

func label(key string) string {
	first, second, chord := strings.Cut(key, " ")
	if chord {
		return label(first) + " " + secondKeyNames.Replace(second)
	}
	if len(key) == 1 && key != strings.ToLower(key) {
		return "Shift+" + key
	}
	names := map[string]string{"up": "↑", "down": "↓", "pgup": "PgUp", "pgdown": "PgDn", "super": "⌘"}
	parts := strings.Split(key, "+")
	for i, part := range parts {
		if parts[i] = names[part]; parts[i] == "" {
			parts[i] = strings.ToUpper(part[:min(1, len(part))]) + part[min(1, len(part)):]
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "+"), "⌘+", "⌘")
}
