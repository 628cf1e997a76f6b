package driver

import (
	"strings"

	"teamroom/internal/text"
)

// Held is what holds the turn's commands once they are allowed.
func (t Turn) Held() Sandbox {
	if t.Sandbox == nil {
		return NoSandbox
	}
	return Tight
}

// ExplainBlocked looks in a command's output for paths that the turn's sandbox hid from it. It
// tells the thread of them, and returns the same words for the agent, or "" if there are none.
func (t Turn) ExplainBlocked(host Host, output string) string {
	if t.Sandbox == nil {
		return ""
	}
	var sentences []string
	for _, path := range t.Sandbox.Blocked(output) {
		path = strings.ReplaceAll(text.Clip(path, 200), "`", "'")
		sentence := "The sandbox hid `" + path + "` from a command. The agent's owner can allow it with `teamroom space lend --path " + path + "`."
		host.Note(sentence)
		sentences = append(sentences, sentence)
	}
	return strings.Join(sentences, "\n")
}

// HostPermission is a command's request to connect to a host.
func HostPermission(host string) Permission {
	return Permission{Tool: "the network", Title: "Let its command connect to a host", Detail: host, Host: host}
}

// HostBlocked is the Note for a host that the owner has denied.
func HostBlocked(host string) string {
	return "The sandbox kept a command from `" + strings.ReplaceAll(text.Clip(host, 200), "`", "'") + "`. The agent's owner can allow it when it is asked for again."
}
