package personal

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const threadView = "threads"

// noteThread keeps your threads in the order of their newest replies.
func noteThread(tx *store.Tx, e store.Stored) {
	if e.Kind == preferred.Kind() {
		p, _ := preferred.Read(e.Event)
		root, known := tx.Event(p.Of)
		if p.Pref != Follow || !known {
			return
		}
		e = root
	}
	view := tx.View(threadView)
	ties, newest, recent := view.Sub([]byte("ties")), view.Sub([]byte("newest")), view.Sub([]byte("recent"))
	w := talk.Where{Space: e.Stream.Space, Thread: e.Root()}
	if !e.Thread.IsZero() {
		if tie := slices.Concat(w.Key(), e.Seq.Key()); concerns(tx, e) {
			ties.Put(tie, nil)
		} else {
			ties.Delete(tie)
		}
	}
	if was := newest.Get(w.Key()); was != nil {
		recent.Delete(was)
		newest.Delete(w.Key())
	}
	if last, replied := talk.Newest(tx, w); replied && Follows(tx, w) {
		recent.Put(last[:], w.Key())
		newest.Put(w.Key(), last[:])
	}
}

// Follows reports whether a thread is yours: if you said so, or else if you
// began it, spoke in it or were named in it. Your agents count as you.
func Follows(tx *store.Tx, w talk.Where) bool {
	if said := Follow.Get(tx, w.Thread); said != 0 {
		return said > 0
	}
	for range tx.View(threadView).Sub([]byte("ties")).Under(w.Key()) {
		return true
	}
	root, _ := tx.Event(w.Thread)
	return root.Stream == room.TalkIn(w.Space) && root.Thread.IsZero() && concerns(tx, root)
}

func concerns(tx *store.Tx, e store.Stored) bool {
	body, ok := room.Said.Read(e.Event)
	me := tx.Me().ID
	return ok && e.Shown() && !e.Imported() && (e.Person == me || slices.ContainsFunc(body.Mentions, func(m room.Mention) bool { return m.Person == me }))
}

// Threads returns up to limit of your threads, the last one written in first.
func Threads(tx *store.Tx, limit int) []talk.Where {
	var threads []talk.Where
	for _, key := range tx.View(threadView).Sub([]byte("recent")).Down(nil, nil) {
		if len(threads) == limit {
			break
		}
		threads = append(threads, talk.Where{Space: room.SpaceID(key[:32]), Thread: room.ID(key[32:])})
	}
	return threads
}
