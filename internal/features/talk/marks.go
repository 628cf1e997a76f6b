package talk

import (
	"errors"
	"fmt"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) edit(req *serve.Request, in api.EditInput) error {
	return compose.Mark(d.Store, req.Key, in.ID, func(tx *store.Tx, message talk.Message, header room.Header) (room.Draft, error) {
		if message.Person != tx.Me().ID || message.Agent != "" || message.Imported() {
			return room.Draft{}, fmt.Errorf("that message is %s's; you can edit only what you wrote here yourself", message.Author(tx.Rules()))
		}
		if message.Notice {
			return room.Draft{}, errors.New("a notice records what was done, and cannot be edited; " +
				"delete it, or change a decision with `teamroom announce --key KEY --expect VERSION`")
		}
		return room.Edited.Draft(header, room.Edit{Text: in.Text}), room.CheckText(in.Text)
	})
}

func (d Deps) delete(req *serve.Request, in api.MessageInput) error {
	return compose.Mark(d.Store, req.Key, in.ID, func(tx *store.Tx, message talk.Message, header room.Header) (room.Draft, error) {
		if message.Person != tx.Me().ID {
			author := tx.Rules().Speaker(message.Header)
			return room.Draft{}, fmt.Errorf("that message is %s's; you can delete only your own and your agents'", author)
		}
		return room.Deleted.Draft(header, struct{}{}), nil
	})
}

func (d Deps) react(req *serve.Request, in api.ReactInput) error {
	emoji, err := text.Emoji(in.Emoji)
	if err != nil {
		return err
	}
	return compose.Mark(d.Store, req.Key, in.ID, func(tx *store.Tx, message talk.Message, header room.Header) (room.Draft, error) {
		hadReacted := slices.ContainsFunc(message.Reactions, func(reaction talk.Reaction) bool {
			return reaction.Emoji == emoji && slices.Contains(reaction.People, tx.Me().ID)
		})
		if hadReacted && !in.Remove {
			req.Hintf("You had reacted with %s already; --remove takes it back.", emoji)
		}
		return room.Reacted.Draft(header, room.Reaction{Emoji: emoji, Off: in.Remove}), nil
	})
}

func (d Deps) pin(req *serve.Request, in api.MarkInput) error {
	return compose.Mark(d.Store, req.Key, in.ID, func(_ *store.Tx, _ talk.Message, header room.Header) (room.Draft, error) {
		return room.Pinned.Draft(header, room.Pin{Off: in.Remove}), nil
	})
}

func (d Deps) listPins(req *serve.Request, in api.Where) (pins []api.Message, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		where, err := d.Places.Where(req, tx, in)
		if err != nil {
			return err
		}
		pins = rows.Messages(tx, talk.Pins(tx, where.Space))
		return nil
	})
	return pins, err
}

func (d Deps) save(_ *serve.Request, in api.MarkInput) error {
	return d.Store.Update(func(tx *store.Tx) error {
		message, err := talk.Find(tx, in.ID)
		if err != nil {
			return err
		}
		if in.Remove {
			return personal.Saved.Set(tx, message.ID, 0)
		}
		return personal.Saved.Set(tx, message.ID, tx.Now().Unix())
	})
}

func (d Deps) listSaved(*serve.Request, api.None) ([]api.Message, error) {
	return store.Read(d.Store, savedMessages)
}

func savedMessages(tx *store.Tx) []api.Message {
	var saved []api.Message
	for _, id := range personal.SavedMessages(tx) {
		message, found := talk.Get(tx, id)
		if found && !message.Erased() {
			saved = append(saved, rows.Message(tx, message))
		}
	}
	return saved
}
