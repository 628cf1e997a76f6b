package terminal

import (
	"slices"
	"strings"
)

// Env is the terminal's environment, as NAME=value.
type Env []string

// get returns the value of the first of some variables that is set and not empty.
func (e Env) get(names ...string) string {
	for _, name := range names {
		for _, variable := range slices.Backward(e) {
			value, found := strings.CutPrefix(variable, name+"=")
			if found && value != "" {
				return value
			}
		}
	}
	return ""
}

// Remote reports whether the terminal is at the far end of SSH.
func (e Env) Remote() bool { return e.get("SSH_CONNECTION", "SSH_TTY") != "" }

// InTmux reports whether the terminal is a pane of tmux.
func (e Env) InTmux() bool { return e.get("TMUX") != "" }

// IsAppleTerminal reports whether the terminal is macOS's Terminal.app, or a tmux that was started in that.
func (e Env) IsAppleTerminal() bool {
	return e.get("TERM_PROGRAM") == "Apple_Terminal" || e.InTmux() && e.get("__CFBundleIdentifier") == "com.apple.Terminal"
}

// lacksUnicode reports whether the terminal has said that it has no Unicode.
// With no locale at all, as in a container, it very likely has it.
func (e Env) lacksUnicode() bool {
	locale := strings.ToLower(e.get("LC_ALL", "LC_CTYPE", "LANG"))
	if locale != "" && !strings.Contains(locale, "utf") {
		return true
	}
	name := e.get("TERM")
	return name == "linux" || name == "dumb" || strings.HasPrefix(name, "vt")
}

// notifiesByOSC777 reports whether the terminal takes a notification as OSC 777, and not as OSC 9.
func (e Env) notifiesByOSC777() bool {
	name := e.get("TERM")
	return strings.HasPrefix(name, "foot") || strings.HasPrefix(name, "rxvt") || e.get("VTE_VERSION") != ""
}
