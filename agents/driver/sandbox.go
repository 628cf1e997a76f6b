package driver

import (
	"strings"

	"teamroom/agents/sandbox"
	"teamroom/internal/base/text"
)

// Held is what holds the turn's commands once they are allowed.
func (t Turn) Held() Sandbox {
	if t.Sandbox == nil {
		return NoSandbox
	}
	return Tight
}

// TreeIsReadOnly reports whether the turn's sandbox keeps its commands from writing in its folder.
func (t Turn) TreeIsReadOnly() bool {
	return t.Sandbox != nil && sandbox.AccessTo(t.Sandbox.Policy.Rules(), t.Dir) != sandbox.Writable
}

// ExplainBlocked is ExplainHidden for what a command's output says it could not reach.
func (t Turn) ExplainBlocked(host Host, output string) string {
	if t.Sandbox == nil {
		return ""
	}
	return noteAll(host, t.Sandbox.ExplainOutput(output))
}

// ExplainHidden tells the thread which of some paths the turn's sandbox hides, and how
// to allow them. It returns the same words for the agent, or "" if there are none.
func (t Turn) ExplainHidden(host Host, paths ...string) string {
	if t.Sandbox == nil {
		return ""
	}
	return noteAll(host, t.Sandbox.Explain(paths...))
}

// noteAll gives the thread some sentences, and returns them as one text.
func noteAll(host Host, sentences []string) string {
	for _, sentence := range sentences {
		host.Note(sentence)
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
