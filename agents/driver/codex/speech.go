package codex

import (
	"strings"

	"teamroom/agents/driver"
)

// speech gathers the agent's messages into passages.
type speech struct {
	host driver.Host
	// answer is the parts of the answer so far.
	answer []string
}

func (s *speech) said(words item) {
	switch {
	case words.Delivery == "async":
		s.host.Said(words.Text)
		s.host.PostSaid()
	case words.Phase == "partial_answer" || words.Phase == "final_answer":
		s.answer = append(s.answer, words.Text)
	default:
		s.endAnswer()
		s.host.Said(words.Text)
	}
}

// endAnswer gives the host the parts of the answer, as one passage.
func (s *speech) endAnswer() {
	s.host.Said(strings.Join(s.answer, "\n\n"))
	s.answer = nil
}
