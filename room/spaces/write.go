package spaces

import (
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Judge returns the verdict of today's rules on a message that this machine would write now.
// The agent is empty for the owner's own words.
func Judge(tx *store.Tx, where talk.Where, agent string) rules.Verdict {
	state := tx.Rules()
	header := room.Header{
		Team:   state.Team,
		Stream: room.TalkIn(where.Space),
		Thread: where.Thread,
		Device: tx.Device(),
		Person: tx.Me().ID,
		Agent:  agent,
		Wall:   tx.Now().UnixMicro(),
	}
	return JudgeAsMessage(state, header, rules.Now)
}

// JudgeAsMessage returns the verdict that an event would have at a clock if it were a message.
// It is for a feature's own events that only someone who may post there may write.
func JudgeAsMessage(state *rules.State, header room.Header, at room.Clock) rules.Verdict {
	header.Kind = room.Said.Kind()
	return state.JudgeAt(header, at)
}

// CheckMayWrite says why the owner may not write in a conversation, if they may not.
func CheckMayWrite(tx *store.Tx, where talk.Where) error {
	if err := tx.Rules().Departure(tx.Device()); err != nil {
		return err
	}
	return Judge(tx, where, "").Err()
}

// CheckMayReply is CheckMayWrite for any thread of a space. Replies are allowed even where only admins may post.
func CheckMayReply(tx *store.Tx, space room.SpaceID) error {
	anyThread := room.ID{1}
	return CheckMayWrite(tx, talk.Where{Space: space, Thread: anyThread})
}
