package api

import (
	"strings"

	"teamroom/internal/base/text"
)

// The most of a message that a reply quotes.
const (
	quotedLines = 8
	quotedBytes = 600
)

// Quotation returns the start of the message as a Markdown quotation under its writer's name, to go before a reply.
// Every line of it is marked, so an @name in it notifies nobody and wakes no agent.
func (m Message) Quotation() string {
	// Cleaning leaves no other character that a message box would take for the end of a line.
	whole := strings.TrimRight(strings.TrimLeft(text.Clean(m.Text), "\n"), " \t\n")
	lines := strings.Split(text.Head(whole, quotedBytes), "\n")
	words := strings.Join(lines[:min(len(lines), quotedLines)], "\n")
	if words != whole {
		words = strings.TrimRight(words, " \t\n") + " …"
	}
	for _, file := range m.Listed() {
		words = strings.TrimLeft(words+"\n📎 "+text.Line(file.Name), "\n")
	}
	return "> " + strings.ReplaceAll("**"+text.Line(m.Author)+"**:\n"+words, "\n", "\n> ") + "\n\n"
}
