//go:build e2e && linux

package e2e

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
)

// faultsPerHandOver is how many kills and cut links the soak has between two calls of handOver.
const faultsPerHandOver = 12

// directMessage is one that say gave an id for.
type directMessage struct {
	from, to caller
	id, text string
}

func (s *soak) openMailbox() {
	s.all[0].Run("mailbox", "on")
	for _, c := range s.all {
		story.Await(c.Machine, func(box api.Mailbox) bool { return box.On && len(box.NoKey) == 0 }, "mailbox")
	}
}

// pair picks two people other than the mailbox's owner, whose conversations need no mail.
func (s *soak) pair(pick func(n int) int) (from, to caller) {
	others := s.all[1:]
	first := pick(len(others))
	second := (first + 1 + pick(len(others)-1)) % len(others)
	return others[first], others[second]
}

func (s *soak) sendDirect(from, to caller) (directMessage, bool) {
	text := uniqueWord()
	said := from.Try("say", "--to", to.Name, text)
	if said.Code != 0 {
		return directMessage{}, false
	}
	sent := directMessage{from: from, to: to, id: said.Out, text: text}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.direct = append(s.direct, sent)
	return sent, true
}

// handOver sends a direct message that only the mailbox can bring, and kills the mailbox's daemon while it holds the letter.
// The reader is cut off until the letter is left, and the writer from then until it is read.
func (s *soak) handOver(from, to caller) {
	to.Host.Cut()
	var sent directMessage
	await.That(s.t, from.Name+" to write", func() (ok bool) {
		sent, ok = s.sendDirect(from, to)
		return ok
	})
	isMailed := func(m api.Message) bool { return m.Text == sent.text && m.InMailbox }
	story.Await(from.Machine, isMailed, "read", "--to", to.Name)
	from.Host.Cut()
	s.all[0].Kill()
	s.all[0].Try("status") // starts it again, unless its own talk is just doing so
	to.Host.Heal()
	to.AwaitOutput(sent.text, "read", "--to", from.Name)
	from.Host.Heal()
	s.handedOver++
}

// checkDirect requires each direct message once at both its ends, and that no mail is left on its way.
func (s *soak) checkDirect() {
	for _, c := range s.all[1:] {
		story.Await(c.Machine, func(box api.Mailbox) bool { return len(box.Sent) == 0 }, "mailbox")
		ids := map[string][]string{}
		for _, m := range story.Rows[api.Message](c.Machine, "read", "--everywhere", "--all") {
			ids[m.Text] = append(ids[m.Text], m.ID.String())
		}
		for _, sent := range s.direct {
			var want []string
			if c.Name == sent.from.Name || c.Name == sent.to.Name {
				want = []string{sent.id}
			}
			if !slices.Equal(ids[sent.text], want) {
				s.t.Errorf("%s has %s's message to %s as %q, want %q", c.Name, sent.from.Name, sent.to.Name, ids[sent.text], want)
			}
		}
	}
	s.t.Logf("%d direct messages, %d of them between people who were not online together", len(s.direct), s.handedOver)
	if s.handedOver == 0 {
		s.t.Error("no message went by the mailbox")
	}
}
