package personal

import (
	"strings"

	"teamroom/room"
	"teamroom/room/store"
)

// Remind writes words for the owner alone, once for a key. They stay in the inbox even if no notification reaches them.
func Remind(st *store.Store, words, key string) error {
	draft := Reminded.Draft(room.Header{Stream: room.OwnStream(st.Me().ID)}, strings.TrimSpace(words)).Keyed(key)
	draft.Insist = true
	_, err := st.Write(draft)
	return err
}
