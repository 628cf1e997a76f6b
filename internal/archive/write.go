package archive

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/internal/slack"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// destinations holds, by a channel's id, the space that an import made for it.
var destinations = store.NewTable[room.SpaceID]("slack.spaces")

// write stores some of a conversation's messages in one transaction.
func (ci *channelImport) write(batch []post) error {
	if len(batch) == 0 {
		return nil
	}
	before := ci.Counts
	err := ci.store.UpdateBulk(func(tx *store.Tx) error {
		var refusal error
		if ci.space.IsZero() {
			ci.space, refusal = ci.findSpace(tx, batch)
		}
		for _, p := range batch {
			why := refusal
			if why == nil {
				why = ci.writePost(tx, p)
			}
			if why != nil {
				ci.refuse(reasonOf(why))
			}
		}
		return nil
	})
	if err != nil {
		ci.Counts = before
	}
	return err
}

// reasonOf says why something was not written. A rule's advice is left out, as it is for one message and not for an import.
func reasonOf(err error) string {
	if refusal, ok := errors.AsType[rules.Refusal](err); ok {
		return refusal.Cause()
	}
	return err.Error()
}

// findSpace returns the space for the conversation, and makes one if it must. An open channel
// joins the open space of its name. A private one goes only where nobody else is.
func (ci *channelImport) findSpace(tx *store.Tx, first []post) (room.SpaceID, error) {
	c, me := ci.channel, tx.Me().ID
	made, found := destinations.Get(tx, []byte(c.ID))
	if found && !tx.Rules().Space(made).Closed && tx.Rules().MayRead(me, room.TalkIn(made)) {
		return made, nil
	}
	spaces := slices.DeleteFunc(tx.Rules().SpacesOf(me), func(s rules.Space) bool { return s.Closed || s.Private != c.Private })
	if c.Private {
		i := slices.IndexFunc(spaces, func(s rules.Space) bool { return s.Topic == ci.privateTopic() && s.Creator == me })
		if i >= 0 {
			return spaces[i].ID, nil
		}
		return ci.makeSpace(tx)
	}
	// An earlier import may have joined a space that has another name by now.
	for _, p := range []post{first[0], first[len(first)/2], first[len(first)-1]} {
		origin := originOf(c.ID, p.at, 0)
		for _, s := range spaces {
			if _, there := talk.Imported(tx, s.ID, origin); there {
				return s.ID, nil
			}
		}
	}
	i := slices.IndexFunc(spaces, func(s rules.Space) bool { return room.SameName(ci.names.Channels[c.ID], s.Name) })
	if i >= 0 {
		return spaces[i].ID, nil
	}
	return ci.makeSpace(tx)
}

// privateTopic lets your other machines find the space of a private conversation.
func (ci *channelImport) privateTopic() string { return "Imported from Slack, " + ci.channel.ID }

func (ci *channelImport) makeSpace(tx *store.Tx) (room.SpaceID, error) {
	c := ci.channel
	space, err := spaces.Create(tx, "", rules.NewSpace{Name: ci.names.Channels[c.ID], Private: c.Private})
	if err != nil {
		return room.SpaceID{}, err
	}
	ci.Spaces++
	destinations.Put(tx, []byte(c.ID), space)
	if c.Private {
		if err := store.WriteRule(tx, "", room.RulesOf(space), rules.TopicSet, rules.Topic{Text: ci.privateTopic()}); err != nil {
			return space, err
		}
	}
	purpose := text.Head(ci.names.Convert(c.Purpose.Value), rules.MaxTopic)
	if purpose == "" {
		return space, nil
	}
	return space, store.WriteRule(tx, "", room.RulesOf(space), rules.Purposed, rules.Purpose{Text: purpose})
}

var errThreadUnread = errors.New("replies whose thread may be in a file that was not read")

// writePost imports one message, in several parts if it is long, or says why it cannot.
func (ci *channelImport) writePost(tx *store.Tx, p post) error {
	for number, part := range splitText(p.text) {
		if strings.TrimSpace(part) == "" {
			continue
		}
		p.text = part
		id, err := ci.writePart(tx, p, originOf(ci.channel.ID, p.at, number))
		if err != nil {
			return err
		}
		if p.pinned || number == 0 && ci.pinned[p.at] {
			ci.pin(tx, id)
		}
		// These go with the first part alone.
		p.source.Reactions, p.files, p.pinned = nil, 0, false
	}
	return nil
}

func (ci *channelImport) writePart(tx *store.Tx, p post, origin room.Origin) (room.ID, error) {
	if id, there := talk.Imported(tx, ci.space, origin); there {
		ci.Present++
		return id, ci.complete(tx, id, p)
	}
	h := room.Header{Stream: room.TalkIn(ci.space), Origin: origin}
	if p.thread != 0 {
		root, there := talk.Imported(tx, ci.space, originOf(ci.channel.ID, p.thread, 0))
		if !there && ci.gaps {
			return room.ID{}, errThreadUnread
		}
		h.Thread = root // a reply whose thread is not in the export stands by itself
	}
	e, err := tx.Write(room.Said.Draft(h, room.Message{Text: p.text, Source: &p.source}))
	if err != nil {
		return room.ID{}, err
	}
	ci.Messages++
	ci.Reactions += len(p.source.Reactions)
	ci.Files += p.files
	if !h.Thread.IsZero() {
		ci.Replies++
	}
	return e.ID, nil
}

// complete gives a message of an earlier conversion the words, the writer and the reactions that it missed.
// A message that was deleted here stays so, and an export from before an edit does not undo that.
func (ci *channelImport) complete(tx *store.Tx, id room.ID, p post) error {
	m, shown := talk.Get(tx, id)
	if !shown || m.Source == nil || m.Source.Conversion >= conversion || m.Source.Edited && !p.source.Edited {
		return nil
	}
	if m.Text == p.text && m.Source.Author == p.source.Author && maps.EqualFunc(m.Source.Reactions, p.source.Reactions, slices.Equal) {
		return nil
	}
	if m.Person != tx.Me().ID {
		ci.Skipped["messages that only the member who imported them can complete"]++
		return nil
	}
	h := room.Header{Stream: m.Stream, Thread: m.Thread, Target: m.ID}
	if _, err := tx.Write(room.Edited.Draft(h, room.Edit{Text: p.text, Source: &p.source})); err != nil {
		return err
	}
	ci.Completed++
	return nil
}

// pinsOf returns the times of the messages that a conversation's list says are pinned.
func pinsOf(c *channel) map[int64]bool {
	pinned := map[int64]bool{}
	for _, pin := range c.Pins {
		pinned[micros(slack.Scalar(pin.ID))] = true
	}
	return pinned
}

// pin pins a message once, so that a second run does not undo an unpinning.
func (ci *channelImport) pin(tx *store.Tx, id room.ID) {
	key := "slack.pin " + id.String()
	m, shown := talk.Get(tx, id)
	if _, done := tx.Written(key); done || !shown || m.Erased() || m.Pinned {
		return
	}
	h := room.Header{Stream: m.Stream, Thread: m.Thread, Target: m.ID}
	if _, err := tx.Write(room.Pinned.Draft(h, room.Pin{}).Keyed(key)); err != nil {
		ci.refuse("pins, as " + reasonOf(err))
		return
	}
	ci.Pins++
}

// archive archives the space of an archived channel, once, unless the team uses that space itself.
func (ci *channelImport) archive() error {
	if !ci.channel.Archived || ci.space.IsZero() {
		return nil
	}
	return ci.store.Update(func(tx *store.Tx) error {
		key := fmt.Sprintf("slack.archive %x", ci.space[:])
		if _, done := tx.Written(key); done || tx.Rules().Space(ci.space).Archived {
			return nil
		}
		made, _ := destinations.Get(tx, []byte(ci.channel.ID))
		if made != ci.space || hasOwnTalk(tx, ci.space) {
			ci.Skipped["archived channels left open, as the team uses their space"]++
			return nil
		}
		draft := rules.Archived.Draft(tx.Rules().On(room.RulesOf(ci.space)), rules.Archiving{On: true})
		if _, err := tx.Write(draft.Keyed(key)); err != nil {
			ci.refuse("archived channels left open, as " + reasonOf(err))
			return nil
		}
		ci.Archived++
		return nil
	})
}

// hasOwnTalk reports whether a space has a message that was not imported.
func hasOwnTalk(tx *store.Tx, space room.SpaceID) bool {
	for e := range tx.InOrder(room.TalkIn(space), nil) {
		if e.Kind == room.Said.Kind() && !e.Imported() {
			return true
		}
	}
	return false
}
