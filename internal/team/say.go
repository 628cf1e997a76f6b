package team

import (
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (t *Team) sayAbout(tx *store.Tx, w talk.Where, m room.Message, about room.ID, key string) (room.Event, error) {
	return t.Registry().Composer().Send(tx, compose.Outgoing{Where: w, Message: m, Key: key, About: about, Generated: true})
}

// Tell is a word to the owner alone, once for a key.
func (t *Team) Tell(words, key string) error { return personal.Remind(t.Store, words, key) }
