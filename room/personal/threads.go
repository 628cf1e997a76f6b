package personal

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// noteReply moves a thread to the top of yours, if you began it, spoke in it
// or were named in it. Your agents count as you.
func noteReply(tx *store.Tx, e store.Stored, body room.Message) {
	newest, recent := tx.View(viewName).Sub([]byte("newest")), tx.View(viewName).Sub([]byte("recent"))
	key, me := talk.WhereOf(e.Header).Key(), tx.Me().ID
	was := store.ReadSeq(newest.Get(key))
	if was == 0 && !concerns(me, e.Event, body) {
		root, _ := tx.Event(e.Thread)
		if asked, ok := room.Said.Read(root.Event); !ok || !concerns(me, root.Event, asked) {
			return
		}
	}
	if e.Seq > was {
		recent.Delete(was.Key())
		recent.Put(e.Seq.Key(), key)
		newest.Put(key, e.Seq.Key())
	}
}

func concerns(me room.PersonID, e room.Event, body room.Message) bool {
	return e.Person == me || slices.ContainsFunc(body.Mentions, func(m room.Mention) bool { return m.Person == me })
}

// Threads returns up to limit of your threads, the last one written in first.
func Threads(tx *store.Tx, limit int) []talk.Where {
	var threads []talk.Where
	for _, key := range tx.View(viewName).Sub([]byte("recent")).Down(nil, nil) {
		if len(threads) == limit {
			break
		}
		threads = append(threads, talk.Where{Space: room.SpaceID(key[:32]), Thread: room.ID(key[32:])})
	}
	return threads
}
