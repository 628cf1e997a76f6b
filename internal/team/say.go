package team

import (
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Say writes a message of the owner's, once for a key.
func (t *Team) Say(tx *store.Tx, w talk.Where, m room.Message, key string) (room.Event, error) {
	return t.Registry().Composer().Send(tx, compose.Outgoing{Where: w, Message: m, Key: key})
}

func (t *Team) say(tx *store.Tx, w talk.Where, m room.Message, key string) (room.Event, error) {
	return t.sayAbout(tx, w, m, room.ID{}, key)
}

func (t *Team) sayAbout(tx *store.Tx, w talk.Where, m room.Message, about room.ID, key string) (room.Event, error) {
	return t.Registry().Composer().Send(tx, compose.Outgoing{Where: w, Message: m, Key: key, About: about, Generated: true})
}

// Tell is a word to the owner alone, once for a key.
func (t *Team) Tell(words, key string) error { return personal.Remind(t.Store, words, key) }
