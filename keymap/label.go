package keymap

import "strings"

// Labels names a binding's keys as people write them. Those with ⌘ are left out
// unless the terminal can pass it.
func (b Binding) Labels(command bool) []string {
	var labels []string
	for _, key := range b.Keys {
		last := key[len(key)-1]
		switch {
		case strings.Contains(key, "super+") && !command:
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
		return label(first) + " " + second
	}
	names := map[string]string{"up": "↑", "down": "↓", "pgup": "PgUp", "pgdown": "PgDn", "super": "⌘"}
	parts := strings.Split(key, "+")
	for i, part := range parts {
		if parts[i] = names[part]; parts[i] == "" {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "+"), "⌘+", "⌘")
}
