package personal

import (
	"slices"

	"teamroom/room/store"
	"teamroom/room/talk"
)

// UnreadMentions returns, for each conversation, the arrivals of the unread messages that name you, oldest first.
// It looks at the newest MaxUnread items of the inbox, so its cost does not grow with what is unread.
func UnreadMentions(tx *store.Tx) map[talk.Where][]store.Seq {
	mentions := map[talk.Where][]store.Seq{}
	for _, item := range slices.Backward(Inbox(tx, MaxUnread)) {
		if item.Reason == Mention && item.Fresh(tx) {
			mentions[item.Where] = append(mentions[item.Where], item.Seq)
		}
	}
	return mentions
}
