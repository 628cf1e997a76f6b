package agents

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// CheckFor brings the roster up to date for the names in a message that is about to be written: it looks
// again for specialists, or for agents that have been signed in, if a name may mean one of this machine's.
func (a *Agents) CheckFor(ctx context.Context, names []talk.Name) error {
	for _, name := range names {
		a.lookForSpecialist(name)
	}
	if slices.ContainsFunc(names, a.meansOwnDriver) {
		return a.Roster.Check(ctx)
	}
	return nil
}

func (a *Agents) lookForSpecialist(name talk.Name) {
	agent := cmp.Or(name.Second, name.First)
	if a.Staff == nil || a.machine.Drivers.Has(agent) {
		return
	}
	owner, isPerson := a.store.Rules().PersonNamed(name.First)
	if !isPerson || name.Second != "" && owner.ID == a.store.Me().ID {
		a.Staff.Look(room.SameName(agent, roster.Coordinator))
	}
}

func (a *Agents) meansOwnDriver(name talk.Name) bool {
	if name.Second == "" {
		return a.machine.Drivers.Has(name.First)
	}
	return a.machine.Drivers.Has(name.Second) && room.SameName(name.First, a.store.Me().Handle)
}

// Address resolves the names in a message that is about to be written. A reply
// that names nobody is for the agent that works for its writer in that thread, or has just answered them.
func (a *Agents) Address(tx *store.Tx, where talk.Where, text string) (room.Message, error) {
	message := room.Message{Text: text}
	for _, name := range talk.Names(text) {
		if err := a.addName(tx, &message, name); err != nil {
			return message, err
		}
	}
	space := tx.Rules().Space(where.Space)
	if len(message.Mentions) == 0 && speaksToAgent(space, tx.Me().ID) {
		agent, err := a.Roster.Resolve(tx, talk.Name{First: tx.Rules().Handle(space.Agent.Person), Second: space.Agent.Agent})
		message.Mentions = []room.Mention{agent}
		if err != nil {
			return message, err
		}
	}
	if len(message.Mentions) == 0 && message.Calls == "" {
		agent, found := a.repliedTo(tx, where)
		if found && roster.MayAsk(tx, where.Space, agent) == nil {
			message.Mentions = []room.Mention{agent}
		}
	}
	for _, named := range message.Mentions {
		if err := roster.MayAsk(tx, where.Space, named); err != nil {
			return message, err
		}
		if err := roster.CheckReachable(tx, where.Space, named); err != nil {
			return message, err
		}
	}
	return message, nil
}

// addName adds to a message whom one of its names means.
func (a *Agents) addName(tx *store.Tx, message *room.Message, name talk.Name) error {
	named, err := a.Roster.Expand(tx, name)
	crowd := room.Crowd(strings.ToLower(name.First))
	if name.Second == "" && (crowd == room.Here || crowd == room.Channel) {
		err = tx.Rules().May(tx.Me().ID, rules.Here, tx.Now()).Err()
		if message.Calls != room.Channel {
			message.Calls = crowd
		}
	}
	if err != nil {
		return err
	}
	for _, mention := range named {
		if !slices.Contains(message.Mentions, mention) {
			message.Mentions = append(message.Mentions, mention)
		}
	}
	if len(message.Mentions) > room.MaxMentions {
		return fmt.Errorf("a message may name at most %d people and agents", room.MaxMentions)
	}
	return nil
}

// speaksToAgent reports whether a space is an agent's own conversation, where all that a person writes is
// said to the agent. Its owner's words to another person there are not.
func speaksToAgent(space rules.Space, writer room.PersonID) bool {
	return space.Agent.Agent != "" && (space.Agent.Person != writer || len(space.Direct) == 1)
}
