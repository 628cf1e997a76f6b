package mailbox

import (
	"time"

	"teamroom/room/rules"
	"teamroom/room/store"
)

// version changes with anything that bears on which letters should be in the mailbox: the rules, the mailbox's settings,
// the erasing of a queued event, and the hour.
type version struct {
	rules *rules.State
	count uint64
	hour  int64
}

func versionOf(tx *store.Tx) version {
	hour := tx.Now().Truncate(time.Hour).Unix()
	return version{rules: tx.Rules(), count: tx.View(queueName).Number([]byte("version")), hour: hour}
}

// nextVersion is called in the transaction that makes such a change. The count is in the queue's view, which is never rebuilt.
func nextVersion(tx *store.Tx) {
	tx.View(queueName).PutNumber([]byte("version"), versionOf(tx).count+1)
}
