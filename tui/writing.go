package tui

import (
	"context"
	"errors"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/room"
)

// draftDelay is how long after a key its draft is on disk.
const draftDelay = 500 * time.Millisecond

// typed is called when the field's text may have changed.
func (m *model) typed() {
	if !m.saving {
		m.saving = true
		m.after(draftDelay, func() {
			m.saving = false
			m.keepDraft()
		})
	}
}

func (m *model) keepDraft() {
	if m.space != nil && m.editing.ID.IsZero() {
		m.saveDraft(m.here(), m.field.Text())
	}
}

func (m *model) saveDraft(place api.Place, text string) {
	if m.drafts[place] == text {
		return
	}
	m.drafts[place] = text
	client := m.client()
	if strings.HasPrefix(text, "/") {
		text = "" // a command may hold an invite's secret
	}
	m.link.queue(func(ctx context.Context) later {
		_, _ = api.KeepDraft.Call(ctx, client, api.Draft{Place: place, Text: text}) // the field still has it
		return nil
	})
}

func (m *model) loadDrafts() {
	client, team := m.quietly(), m.overview.Team.ID
	m.link.queue(func(ctx context.Context) later {
		saved, _ := api.Drafts.List(ctx, client, api.None{})
		return func() {
			for _, d := range saved {
				if _, newer := m.drafts[d.Place]; !newer && team == m.overview.Team.ID {
					m.drafts[d.Place] = d.Text
					if d.Place == m.here() {
						m.field.SetText(d.Text + m.field.Text())
					}
				}
			}
		}
	})
}

// send takes what is in the field: an edit, a command or a message.
func (m *model) send() {
	words := m.field.Text()
	if m.space == nil || m.field.Continue() || strings.TrimSpace(words) == "" && m.editing.ID.IsZero() {
		return
	}
	if strings.TrimSpace(words) == "" {
		m.complain(errors.New("an edit cannot be empty; esc, then tab and d, deletes the message"))
		return
	}
	if err := room.CheckText(words); err != nil {
		m.complain(err)
		return
	}
	if id := m.editing.ID; !id.IsZero() {
		changed := words != m.editing.Text
		if m.stopEditing(); changed {
			deliver(m, words, api.Edit, api.EditInput{MessageInput: api.MessageInput{ID: id.String()}, Text: words})
		}
		return
	}
	m.field.SetText("")
	if !m.runSlash(words) {
		m.active().Follow()
		m.active().ForgetNew()
		deliver(m, words, api.Say, api.SayInput{Text: words})
	}
	m.keepDraft()
}

// deliver runs a command in its turn. If it fails, the words go back to the field.
func deliver[In, Out any](m *model, words string, cmd api.Command[In, Out], in In) {
	client, release := m.client(), m.link.hold(words)
	m.link.queue(func(ctx context.Context) later {
		var hint string
		client.Hint = func(h string) { hint = h }
		_, err := cmd.Call(ctx, client, in)
		if err == nil {
			release()
		}
		return func() {
			if err != nil {
				m.complain(err)
				m.giveBack(client.Here, words)
				release()
			} else if hint != "" {
				m.tell(hint)
			}
		}
	})
}

// giveBack puts words that were not taken before a conversation's draft.
func (m *model) giveBack(place api.Place, words string) {
	before := func(draft string) string {
		if words == "" || draft == "" {
			return words + draft
		}
		return words + "\n" + draft
	}
	if place == m.here() && m.editing.ID.IsZero() {
		m.field.SetText(before(m.field.Text()))
		m.typed()
	} else {
		m.saveDraft(place, before(m.drafts[place]))
	}
}

func (m *model) startEditing(message api.Message) {
	if message.Author != m.overview.Team.You || message.Deleted {
		m.complain(errors.New("you can edit only your own messages"))
		return
	}
	m.keepDraft()
	m.toField()
	m.field.SetText(message.Text)
	// As the field holds it, so that an edit with no change is seen to be none.
	m.editing, m.editing.Text = message, m.field.Text()
}

func (m *model) stopEditing() {
	m.editing = api.Message{}
	m.field.SetText(m.drafts[m.here()])
}
