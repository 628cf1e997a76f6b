package personal

import (
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// UnreadInSpace returns the arrivals of all that is unread in a space, in order, for the space itself and for each of its threads.
func UnreadInSpace(tx *store.Tx, space room.SpaceID) map[talk.Where][]store.Seq {
	arrivals := map[talk.Where][]store.Seq{}
	roots := talk.Where{Space: space}
	for arrival := range unreadIn(tx, roots) {
		arrivals[roots] = append(arrivals[roots], arrival)
	}
	// The replies of all of a space's threads are in one index.
	replies, _ := unread(tx, talk.Where{Space: space, Thread: room.ID{1}})
	for key := range replies.Up(nil, nil) {
		thread := talk.Where{Space: space, Thread: room.ID(key)}
		arrivals[thread] = append(arrivals[thread], store.ReadSeq(key[len(thread.Thread):]))
	}
	return arrivals
}
