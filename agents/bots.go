package agents

import (
	"strings"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// FindBot finds the webhook or the app with a typed name: one of the owner's, or anyone's that has posted.
func FindBot(tx *store.Tx, typed string, isOwn func(tx *store.Tx, name string) bool) (room.Mention, bool) {
	names := talk.Names("@" + strings.ToLower(room.Bare(typed)))
	if len(names) == 0 {
		return room.Mention{}, false
	}
	name := names[len(names)-1]
	bot := room.Mention{Person: tx.Me().ID, Agent: name.First}
	if name.Second != "" {
		owner, _ := tx.Rules().PersonNamed(name.First)
		bot = room.Mention{Person: owner.ID, Agent: name.Second}
	}
	hasPosted := bot.Agent != Speaker && Spoke(tx, bot.Person, bot.Agent)
	return bot, hasPosted || bot.Person == tx.Me().ID && isOwn(tx, bot.Agent)
}
