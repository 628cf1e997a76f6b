package agents

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
)

const (
	// AnswerFile holds an answer that is too long for a message, which has its start.
	AnswerFile = "answer.md"
	// maxAnswerStart is how many bytes that start has.
	maxAnswerStart = 4 << 10
)

// poster writes a turn's messages in its thread, as its agent and with their secrets masked.
type poster struct {
	request *request
	store   *store.Store
	files   *blob.Files
	masker  *masker
}

// postInterim posts words while the turn goes on, within the agent's rate. number counts such messages before it.
func (p *poster) postInterim(words string, number int, audience []room.Mention) (room.ID, error) {
	var posted room.Event
	err := p.store.Update(func(tx *store.Tx) error {
		if err := Spend(tx, p.request.agent()); err != nil {
			return err
		}
		draft, err := p.draft(tx, room.Message{Text: words, Mentions: audience}, "")
		if err != nil {
			return err
		}
		posted, err = tx.Write(draft.Keyed(p.request.writeKey(fmt.Sprint("interim ", number))))
		return err
	})
	return posted.ID, err
}

// postQuestion posts one of the turn's questions, which are numbered, for its asker. It needs no rate, as each waits for a person.
func (p *poster) postQuestion(message room.Message, number int) (posted room.Event, err error) {
	message.Question.Turn = p.request.Ask.ID
	message.Mentions = []room.Mention{{Person: p.request.asker}}
	err = p.store.Update(func(tx *store.Tx) error {
		draft, err := p.draft(tx, message, "")
		if err != nil {
			return err
		}
		posted, err = tx.Write(draft.Keyed(p.request.writeKey(fmt.Sprint("question ", number))))
		return err
	})
	return posted, err
}

// postWaiting posts the turn's one notice of what it waits for.
func (p *poster) postWaiting(words string) error {
	return p.store.Update(func(tx *store.Tx) error {
		draft, err := p.draft(tx, room.Message{Text: words, Notice: true}, "")
		if err != nil {
			return err
		}
		_, err = tx.Write(draft.Keyed(p.request.writeKey("waiting")))
		return err
	})
}

// postRemarks posts what the agent said before its answer, or before it failed. It notifies nobody.
func (p *poster) postRemarks(tx *store.Tx, remarks []string) error {
	if len(remarks) == 0 || p.request.quiet() {
		return nil
	}
	draft, err := p.draft(tx, room.Message{Text: paragraphs(remarks)}, "")
	if err != nil {
		return err
	}
	_, err = tx.Write(p.request.final(draft, "remarks"))
	return err
}

// postLast posts the turn's answer, or the notice in its place, with the commands that it ran.
func (p *poster) postLast(tx *store.Tx, message room.Message, footer string, ran []Ran) (room.ID, error) {
	for _, command := range ran {
		message.Log = append(message.Log, p.masker.mask(command.String()))
	}
	draft, err := p.draft(tx, message, footer)
	if err != nil {
		return room.ID{}, err
	}
	posted, err := tx.Write(p.request.final(draft, "said"))
	return posted.ID, err
}

// postPaused has the machine say why no words come from an agent whose own are held back.
func (p *poster) postPaused(tx *store.Tx, reason endReason) error {
	message := room.Message{Text: reason.notice(p.request), Mentions: []room.Mention{{Person: p.request.asker}}}
	_, err := Notice(tx, p.request.Ask.Event, p.request.writeKey("paused"), message)
	return err
}

// draft returns a message with a footer under its text. A text that is too long for a message goes in a file.
func (p *poster) draft(tx *store.Tx, message room.Message, footer string) (room.Draft, error) {
	said := p.masker.mask(strings.ToValidUTF8(message.Text, "�"))
	footer = p.masker.mask(strings.ToValidUTF8(footer, "�"))
	message.Text = said + footer
	if len(message.Text) > room.MaxText {
		whole, err := p.files.Add(tx.Device(), AnswerFile, strings.NewReader(said))
		if err != nil {
			return room.Draft{}, err
		}
		message.Text = text.Head(said, maxAnswerStart) + "…\n\nAll of it is in " + AnswerFile + "." + text.Tail(footer, room.MaxText/2)
		message.Files = append([]room.File{whole}, message.Files...)
	}
	header := p.request.Header()
	header.Target = room.ID{}
	return room.Said.Draft(header, message), nil
}
