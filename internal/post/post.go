// Package post sends the message of a command, and tells its caller what came of it.
// An Asker also waits for the answer of the agent that a message asks.
package post

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/presence"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/compose"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Sender sends the owner's messages in one team.
type Sender struct {
	Team     *serve.Team
	Teams    serve.Teams
	Places   caller.Places
	Files    *blob.Files
	Presence *presence.Presence
}

// Message is a message with the flags that say where it goes.
type Message struct {
	room.Message
	To api.Where
	// Steers lets the message go into an agent's running turn, or answer its question. Interrupts stops that turn first.
	Steers, Interrupts bool
	// Check, if set, may refuse the message once all else has passed.
	Check func(*store.Tx, talk.Where) error
}

// Prepare readies what a text names, such as an agent that was signed in a moment ago. Send does so by itself.
func (s Sender) Prepare(req *serve.Request, words string) error {
	return s.prepare(req, room.Message{Text: words})
}

func (s Sender) prepare(req *serve.Request, message room.Message) error {
	for _, prepare := range s.Team.Registry.BeforeSend.All() {
		if err := prepare(req, message); err != nil {
			return err
		}
	}
	return nil
}

// Send writes a message, once for the request's key, and tells the caller nothing.
func (s Sender) Send(req *serve.Request, message Message) (event room.Event, err error) {
	onlyFiles := strings.TrimSpace(message.Text) == "" && len(message.Files) > 0
	if err := room.CheckText(message.Text); err != nil && !onlyFiles {
		return event, err
	}
	addressed := room.Message{Text: "@" + room.Bare(message.To.To) + " " + message.Text, Request: message.Request}
	if err := s.prepare(req, addressed); err != nil {
		return event, err
	}
	defer s.Presence.Type(talk.Where{})
	err = s.Team.Store.Update(func(tx *store.Tx) error {
		event, err = s.write(req, tx, message)
		return err
	})
	return event, err
}

func (s Sender) write(req *serve.Request, tx *store.Tx, message Message) (room.Event, error) {
	if event, written := tx.Written(req.Key); written {
		return event, nil
	}
	where, err := s.Places.Destination(req, tx, message.To)
	if err != nil {
		return room.Event{}, err
	}
	if err := checkBroadcast(tx, where, message.Message); err != nil {
		return room.Event{}, err
	}
	out := compose.Outgoing{Where: where, Message: message.Message, Key: req.Key, Interrupts: message.Interrupts, InTUI: req.InTUI()}
	out.Message.Request.Steers = message.Steers
	if message.Steers && message.To.Thread != "" {
		// The flag may name any message of the thread. If that is a question, a number picks one of its options.
		pointedAt, _ := talk.Find(tx, message.To.Thread)
		out.Message.Request.Answers = pointedAt.ID
	}
	event, err := s.Team.Registry.Composer().Send(tx, out)
	if err != nil || message.Check == nil {
		return event, err
	}
	return event, message.Check(tx, where)
}

// checkBroadcast says why a message that is to show in its space too may not, if it may not.
func checkBroadcast(tx *store.Tx, where talk.Where, message room.Message) error {
	if !message.Broadcast {
		return nil
	}
	if where.Thread.IsZero() {
		return api.UsageError("--broadcast is for a reply; give --thread ID too")
	}
	return spaces.CheckMayWrite(tx, talk.Where{Space: where.Space})
}

// Post is Send with hints of where the message went. It removes the message's copies of files if they are not needed,
// because it was refused or had been sent before.
func (s Sender) Post(req *serve.Request, message Message) (api.Sent, error) {
	event, err := s.Send(req, message)
	written, _ := room.Said.Read(event)
	if err != nil || !slices.Equal(written.Files, message.Files) {
		s.Files.Remove(s.Team.Store.Device(), message.Files...)
	}
	if err != nil {
		return api.Sent{}, err
	}

	state := s.Team.Store.Rules()
	sent := rows.Sent(state, event)
	s.hintPlace(req, event, sent)
	if s.Team.Off() {
		req.Hint(text.Sentence(s.Team.Problem().Error()))
	}
	for _, mention := range written.Mentions {
		if mention.Agent == "" && !state.MayRead(mention.Person, event.Stream) {
			req.Hintf("%s is not in %s, and will not see this.", state.Handle(mention.Person), api.Label(sent.Space))
		}
	}
	for _, addTo := range s.Team.Registry.AfterSend.All() {
		addTo(req, event, &sent)
	}
	return sent, nil
}

// hintPlace says where a message went, unless the caller has that conversation open.
func (s Sender) hintPlace(req *serve.Request, message room.Event, sent api.Sent) {
	if talk.WhereOf(message.Header) == talk.Where(req.Here) {
		return
	}
	place := api.Label(sent.Space)
	if len(s.Teams.All()) > 1 {
		place += " of " + s.Team.Store.Rules().Name
	}
	if !message.Thread.IsZero() {
		place += ", in thread " + message.Thread.Short()
	}
	req.Hintf("Said in %s.", place)
}
