package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// ErrNoName says that a name is neither a person's nor an agent's.
var ErrNoName = errors.New("no agent has that name; `teamroom agents` lists them")

// agentLike reports whether a word after a full stop is meant as an agent's
// name, if perhaps mistyped, and is not just the next word.
func agentLike(word string) bool {
	return slices.ContainsFunc([]string{"clau", "codex", "openco", "gemin"}, func(start string) bool { return strings.HasPrefix(strings.ToLower(word), start) })
}

// Resolve returns whom a name means. A name that is plainly meant for an agent
// but finds none is an error, since its writer would wait in vain.
func (a *Agents) Resolve(tx *store.Tx, name talk.Name) (room.Mention, error) {
	owner, isPerson := tx.Rules().PersonNamed(name.First)
	agent := name.Second
	switch {
	case isPerson && !owner.In() && agent != "" && (!name.Dotted || agentLike(agent)):
		return room.Mention{}, fmt.Errorf("%s is no longer in the team, and nor are their agents", owner.Handle)
	case isPerson && agent == "":
		return room.Mention{Person: owner.ID}, nil
	case agent == "":
		owner, agent = tx.Me(), name.First
	case !isPerson && name.Dotted && !agentLike(agent):
		return room.Mention{}, ErrNoName // such as @example.com
	case !isPerson:
		return room.Mention{}, fmt.Errorf("nobody in the team is called %s; `teamroom agents` lists the agents", name.First)
	}
	for _, m := range Roster(tx) {
		if m.Person == owner.ID && room.SameName(agent, m.Agent) {
			return m, nil
		}
	}
	if why := a.machine.whyOff(agent); why != nil && owner.ID == tx.Me().ID {
		return room.Mention{}, why
	}
	switch {
	case name.Second == "":
		return onlyOne(tx, agent)
	case name.Dotted && !agentLike(agent):
		return room.Mention{Person: owner.ID}, nil // such as "thanks @rin.Will look"
	}
	return room.Mention{}, fmt.Errorf("%s has no agent called %s, or it is signed out; `teamroom agents` lists those that can be asked",
		owner.Handle, agent)
}

// Address resolves the names in a message that is about to be written. A reply
// that names nobody asks the agent whose answer to its writer it follows.
func (a *Agents) Address(tx *store.Tx, w talk.Where, text string) (room.Message, error) {
	state, message := tx.Rules(), room.Message{Text: text}
	for _, name := range talk.Names(text) {
		named, err := a.named(tx, name)
		if crowd := room.Crowd(strings.ToLower(name.First)); (crowd == room.Here || crowd == room.Channel) && name.Second == "" {
			if err = state.May(tx.Me().ID, rules.Here, tx.Now()).Err(); message.Calls != room.Channel {
				message.Calls = crowd
			}
		}
		if err != nil {
			return message, err
		}
		for _, m := range named {
			if !slices.Contains(message.Mentions, m) {
				message.Mentions = append(message.Mentions, m)
			}
		}
		if len(message.Mentions) > room.MaxMentions {
			return message, fmt.Errorf("a message may name at most %d people and agents", room.MaxMentions)
		}
	}
	// In an agent's own conversation all is said to it, but for its owner's words to the person there.
	if space := state.Space(w.Space); space.Agent.Agent != "" && len(message.Mentions) == 0 && (space.Agent.Person != tx.Me().ID || len(space.Direct) == 1) {
		agent, err := a.Resolve(tx, talk.Name{First: state.Handle(space.Agent.Person), Second: space.Agent.Agent})
		if message.Mentions = []room.Mention{agent}; err != nil {
			return message, err
		}
	}
	if len(message.Mentions) == 0 && message.Calls == "" && !w.Thread.IsZero() {
		message.Mentions = slices.DeleteFunc(a.answered(tx, w), func(m room.Mention) bool { return MayAsk(tx, w.Space, m) != nil })
	}
	for _, m := range message.Mentions {
		if err := cmp.Or(MayAsk(tx, w.Space, m), reachable(tx, w.Space, m)); err != nil {
			return message, err
		}
	}
	return message, nil
}

// named returns all whom a name means: a person, an agent, a group, or nobody.
func (a *Agents) named(tx *store.Tx, name talk.Name) (named []room.Mention, err error) {
	m, err := a.Resolve(tx, name)
	group, isGroup := tx.Rules().GroupNamed(name.First)
	// A specialist comes with a project's files, and must not take a group's name from it.
	if isGroup = isGroup && name.Second == ""; !errors.Is(err, ErrNoName) && (!isGroup || err == nil && (m.Agent == "" || a.machine.Drives(m.Agent))) {
		return []room.Mention{m}, err
	}
	if isGroup {
		for _, p := range group.People {
			if tx.Rules().Person(p).In() {
				named = append(named, room.Mention{Person: p})
			}
		}
	}
	return named, nil
}

// MayAsk says why you may not ask an agent in a conversation, if you may not.
func MayAsk(tx *store.Tx, space room.SpaceID, m room.Mention) error {
	state, me := tx.Rules(), tx.Me().ID
	switch {
	case m.Agent != "" && state.Restraint(m.Person, m.Agent).Paused():
		return fmt.Errorf("%s is paused; its owner or an admin can run `teamroom agent resume %[1]s`", NameOf(state, m))
	case m.Agent == "" || m.Person == me:
		return nil
	case !state.MayRead(m.Person, room.TalkIn(space)):
		return fmt.Errorf("%s is not in %s, so their agent cannot be asked there", state.Handle(m.Person), state.Label(space, me))
	}
	return cmp.Or(state.May(me, rules.Ask, tx.Now()), state.MayAsk(me, m.Person, m.Agent)).Err()
}

// answered returns the agent whose answer to you is the last word in a thread,
// or whose words are, while it is still at work for you.
// After a review, that is the one whose work was reviewed.
func (a *Agents) answered(tx *store.Tx, w talk.Where) []room.Mention {
	last, _ := talk.Page(tx, w, nil, 1)
	if len(last) == 0 {
		return nil
	}
	found := false
	for _, t := range slices.Backward(Turns(tx, last[0].Event)) {
		speaking := t.Started && t.Open() && t.Agent == room.Mention{Person: last[0].Person, Agent: last[0].Agent, Device: last[0].Device}
		mine := (t.Outcome == Answered || speaking) && t.Ask.Person == tx.Me().ID
		found = found || mine && (speaking || t.Said == last[0].ID)
		if found && mine && a.jobs[t.Task.Job].Kind == driver.Yours {
			// The agent may have moved to another machine since.
			return slices.DeleteFunc(Roster(tx), func(m room.Mention) bool { return m.Person != t.Agent.Person || m.Agent != t.Agent.Agent })
		}
	}
	return nil
}
