package term

import (
	"fmt"
	"strings"
)

var (
	modifierBits = map[string]int{"shift": 1, "alt": 2, "ctrl": 4, "super": 8}
	characters   = map[string]string{"enter": "\r", "tab": "\t", "esc": "\x1b", "space": " ", "backspace": "\x7f"}
	// sequences has each key's number and last byte.
	sequences = map[string]string{"up": "1A", "down": "1B", "right": "1C", "left": "1D", "end": "1F", "delete": "3~", "pgup": "5~", "pgdown": "6~"}
)

// Bytes returns what a terminal sends for keys that are named as Bubble Tea names
// them: the old form where there is one, and else that of kitty's protocol.
func Bytes(keys string) (raw string) {
	for key := range strings.FieldsSeq(keys) {
		parts, bits := strings.Split(key, "+"), 0
		for _, modifier := range parts[:len(parts)-1] {
			bits += modifierBits[modifier]
		}
		name := parts[len(parts)-1]
		if c, named := characters[name]; named {
			name = c
		}
		switch s := sequences[name]; {
		case s != "" && bits == 0:
			raw += "\x1b[" + strings.TrimPrefix(s, "1")
		case s != "":
			raw += fmt.Sprintf("\x1b[%s;%d%s", s[:1], bits+1, s[1:])
		case key == "shift+tab":
			raw += ShiftTab
		case bits == 0 && key != "esc":
			raw += name
		case bits == modifierBits["alt"]:
			raw += "\x1b" + name
		case bits == modifierBits["ctrl"] && name >= "_":
			raw += string(name[0] & 0x1f)
		default:
			raw += fmt.Sprintf("\x1b[%d;%du", name[0], bits+1)
		}
	}
	return raw
}
