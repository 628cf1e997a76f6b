package room

import (
	"regexp"
	"strings"
)

// Invocation is a message that has the form of an agent's own slash command or skill, as "@claude /review the parser" has.
// It is one only if its Request says so, and otherwise text.
type Invocation struct {
	// Agent is the name before the command, without its @. It is empty if there is none.
	Agent string
	// Name has no slash.
	Name, Arguments string
}

// invocation matches no path, as a name has neither a slash nor a full stop.
var invocation = regexp.MustCompile(`^(?:@(\S+)\s+)?/(\pL[\pL\pN_:-]*)(\s|$)`)

// ReadInvocation reads a message's text as an Invocation, if it has that form.
func ReadInvocation(text string) (Invocation, bool) {
	match := invocation.FindStringSubmatch(text)
	if match == nil {
		return Invocation{}, false
	}
	return Invocation{Agent: match[1], Name: match[2], Arguments: strings.TrimSpace(text[len(match[0]):])}, true
}
