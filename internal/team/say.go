package team

import (
	"teamroom/room/personal"
)

// Tell is a word to the owner alone, once for a key.
func (t *Team) Tell(words, key string) error { return personal.Remind(t.Store, words, key) }
