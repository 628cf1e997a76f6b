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
	message := room.Header{
		Team:   state.Team,
		Stream: room.TalkIn(where.Space),
		Thread: where.Thread,
		Device: tx.Device(),
		Person: tx.Me().ID,
		Agent:  agent,
		Kind:   room.Said.Kind(),
		Wall:   tx.Now().UnixMicro(),
	}
	return state.JudgeAt(message, rules.Now)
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
