package goal

import (
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func TestTheAskersReplyIsFoundInALongThread(t *testing.T) {
	const laterMessages = 150
	rin := crew.Found(t, "rin", talk.View())
	sam := rin.Admit("sam")
	ask := rin.Say("ship it", room.ID{})
	beforeQuestion := rin.Say("and soon", ask.ID)
	sam.Take(rin)
	sam.Say("the blue one, I think", ask.ID)
	rin.Take(sam)
	answer := rin.Say("the red one", ask.ID)
	for range laterMessages {
		rin.Say("more", ask.ID)
	}

	var goal Goal
	goal.Ask.Event = ask
	if got := crew.Look(rin, func(tx *store.Tx) room.ID { return goal.reply(tx, beforeQuestion.Clock) }); got != answer.ID {
		t.Errorf("the reply is %s, want %s", got.Short(), answer.ID.Short())
	}
}
