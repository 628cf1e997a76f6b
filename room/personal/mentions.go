package personal

import (
	"teamroom/room/store"
	"teamroom/room/talk"
)

// UnreadMentions counts, for each conversation or thread that has any, the unread messages that name you.
// It looks at the newest MaxUnread items of the inbox, so its cost does not grow with what is unread.
func UnreadMentions(tx *store.Tx) map[talk.Where]int {
	counts := map[talk.Where]int{}
	for _, item := range Inbox(tx, MaxUnread) {
		if item.Reason == Mention && item.Fresh(tx) {
			counts[item.Where]++
		}
	}
	return counts
}
