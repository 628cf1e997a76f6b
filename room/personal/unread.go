// Package personal keeps what is yours alone: what you have not read, the
// threads that you are in, and your drafts.
package personal

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// MaxUnread is where counting stops.
const MaxUnread = 999

const (
	viewName = "personal"
	// readMarks holds the newest arrival read in each conversation. Going by
	// arrival, a message that sorts into the past is not missed.
	readMarks store.Table[store.Seq] = "read"
)

// View indexes others' messages by arrival, and your threads by their newest.
func View() store.View {
	return store.View{Name: viewName, Version: 1, Kinds: []room.Kind{room.Said.Kind()}, Apply: apply}
}

func arrivals(tx *store.Tx, w talk.Where) (store.Index, []byte) {
	if w.Thread.IsZero() {
		return tx.View(viewName).Sub([]byte("roots"), w.Space[:]), nil
	}
	return tx.View(viewName).Sub([]byte("replies"), w.Space[:]), w.Thread[:]
}

func apply(tx *store.Tx, e store.Stored) {
	me := tx.Me()
	body, readable := room.Said.Read(e.Event)
	index, prefix := arrivals(tx, talk.WhereOf(e.Header))
	key := slices.Concat(prefix, e.Seq.Key())
	if !readable || !e.Shown() || e.Stream.Part != room.Talk {
		index.Delete(key)
		return
	}
	// What was said before you joined is history, not news.
	if (e.Person != me.ID || e.Agent != "") && e.Clock > me.Since {
		index.Put(key, nil)
	}
	if !e.Thread.IsZero() {
		noteReply(tx, e, body)
	}
}

// Unread counts the messages that came after a conversation was last read.
func Unread(tx *store.Tx, w talk.Where) (n int) {
	index, prefix := arrivals(tx, w)
	for range index.Up(slices.Concat(prefix, (ReadMark(tx, w)+1).Key()), store.Past(prefix)) {
		if n++; n == MaxUnread {
			break
		}
	}
	return n
}

// ReadMark is the newest arrival that was read in a conversation.
func ReadMark(tx *store.Tx, w talk.Where) store.Seq {
	mark, _ := readMarks.Get(tx, w.Key())
	return mark
}

// MarkRead marks a conversation read up to an arrival. It never goes back.
func MarkRead(tx *store.Tx, w talk.Where, upTo store.Seq) {
	readMarks.Put(tx, w.Key(), max(min(upTo, tx.Last()), ReadMark(tx, w)))
}
