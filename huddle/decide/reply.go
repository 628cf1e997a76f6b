package decide

import (
	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
)

var pickReply = lazyregexp.New(`(?i)^\s*pick\s+(\S+?)[.!]?\s*$`)

// PickHook is the send hook that takes "pick NAME", in a decision's thread, for a Pick.
func PickHook(tx *store.Tx, out *compose.Outgoing) error {
	match := pickReply.FindStringSubmatch(out.Message.Text)
	if match == nil {
		return nil
	}
	root, found := tx.Event(out.Where.Thread)
	if !found || len(Sort.In(tx, root.Event)) == 0 {
		return nil
	}
	out.Message.Mentions = nil // naming the winner asks nothing of it
	if !out.Generated {
		out.AfterWrite(func(reply room.Event) error { return Pick(tx, reply, match[1], reply.ID.String()) })
	}
	return nil
}
