package acp

import (
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
)

var (
	// streamedError matches a chunk in which an agent gives its provider's error as if the model had said it.
	streamedError = lazyregexp.New(`^\s*\[?(API Error|Ran into this error): \S`)
	// modeUpdate matches a chunk in which Gemini CLI tells an editor of its mode.
	modeUpdate = lazyregexp.New(`^\[MODE_UPDATE\] \w+$`)
)

// leastEcho is the length from which an error's text is taken to be no coincidence in a message.
const leastEcho = 20

// speech gathers the chunks of an agent's messages into passages. The conversation's mu guards it.
type speech struct {
	host driver.Host
	// chunks is the passage so far, and message the id of the message that it is of.
	chunks  []string
	message string
	// spoke says that the newest thing in this prompt was words.
	spoke bool
	// providerError is an error that was streamed as a message, if nothing has followed it.
	providerError string
	// muted says that the agent's words are not for the thread.
	muted bool
}

func (s *speech) beginPrompt() {
	s.message, s.spoke, s.providerError = "", false, ""
}

// add takes a chunk of a message, whose id may be empty.
func (s *speech) add(message string, content sdk.ContentBlock) {
	if message != "" && s.message != "" && message != s.message {
		s.endPassage()
	}
	s.message = message
	switch {
	case content.Text != nil:
		s.addText(content.Text.Text)
	case content.ResourceLink != nil:
		s.addText(content.ResourceLink.Name)
	case content.Resource != nil && content.Resource.Resource.TextResourceContents != nil:
		s.addText("\n\n" + content.Resource.Resource.TextResourceContents.Text + "\n\n")
	default:
		s.host.Note("The agent also sent a picture, a sound or a file in its message, which is left out.")
	}
}

func (s *speech) addText(chunk string) {
	if modeUpdate.MatchString(chunk) {
		return
	}
	if streamedError.MatchString(chunk) {
		fmt.Fprintln(s.host, chunk)
		s.providerError = chunk
		return
	}
	if s.muted {
		return
	}
	if strings.TrimSpace(chunk) != "" {
		s.spoke, s.providerError = true, ""
	}
	s.chunks = append(s.chunks, chunk)
	s.host.Writing(chunk)
}

// restart drops the passage so far, as the model's stream broke and it is saying all of it again.
func (s *speech) restart() {
	s.chunks = nil
	s.host.Step(driver.Thinking)
}

// withholdEcho drops the last chunk if it only repeats the error that the prompt failed with.
func (s *speech) withholdEcho(failure string) {
	if len(s.chunks) == 0 {
		return
	}
	last := strings.TrimSpace(s.chunks[len(s.chunks)-1])
	if min(len(last), len(failure)) < leastEcho {
		return
	}
	if strings.Contains(failure, last) || strings.Contains(last, failure) {
		s.chunks = s.chunks[:len(s.chunks)-1]
	}
}

// beginCall ends the passage before a tool's call.
func (s *speech) beginCall() {
	s.endPassage()
	s.spoke, s.providerError = false, ""
}

func (s *speech) endPassage() {
	s.host.Said(strings.Join(s.chunks, ""))
	s.chunks = nil
}

func (c *conversation) endPassage() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.speech.endPassage()
}
