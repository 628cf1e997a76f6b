package personal

import (
	"bytes"
	"slices"

	"teamroom/room/store"
	"teamroom/room/talk"
)

// UnreadMentions returns, for each conversation, the arrivals of the unread messages that name you, oldest first.
// It looks at the newest MaxUnread mentions, however much else the inbox has.
func UnreadMentions(tx *store.Tx) map[talk.Where][]store.Seq {
	mentions := map[talk.Where][]store.Seq{}
	looked := 0
	for _, raw := range tx.View(inboxView).Down(nil, nil) {
		// An item has its reason as text, so most need not be decoded.
		if !bytes.Contains(raw, []byte(Mention)) {
			continue
		}
		item := itemOf(raw)
		if item.Reason == Mention && item.isListed(tx) && item.Fresh(tx) {
			mentions[item.Where] = append(mentions[item.Where], item.Seq)
		}
		looked++
		if looked == MaxUnread {
			break
		}
	}
	for _, arrivals := range mentions {
		slices.Reverse(arrivals)
	}
	return mentions
}
