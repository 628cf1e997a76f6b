package team

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/webhook"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A bot is a webhook or an app. It posts as an agent of its owner's does, under the same rules, and takes no requests.

// BotName checks a new one.
func (t *Team) BotName(tx *store.Tx, typed string) (string, error) {
	name, err := room.ParseName(strings.ToLower(typed))
	if roster.Reserved(name) || slices.ContainsFunc(roster.List(tx), func(m room.Mention) bool { return m.Person == tx.Me().ID && m.Agent == name }) {
		err = cmp.Or(err, fmt.Errorf("%s is an agent's name; choose another", name))
	}
	return name, err
}

// findHook implements webhook.Server's Find.
func (s *Set) findHook(id string) (webhook.Hook, func(string) error, error) {
	var failure error
	for _, t := range s.All() {
		all, err := store.Read(t.Store, webhook.Hooks.All)
		failure = errors.Join(failure, err)
		if i := slices.IndexFunc(all, func(h webhook.Hook) bool { return h.ID == id }); i >= 0 {
			return all[i], func(text string) error {
				return t.Store.Update(func(tx *store.Tx) error { return t.postBy(tx, all[i], text) })
			}, nil
		}
	}
	return webhook.Hook{}, nil, failure
}

// KeepHooks has the hooks' port open if any team has one, and else shut.
func (s *Set) KeepHooks() error {
	wanted, err := s.hasHooks()
	if err != nil {
		return err
	}
	return s.Hooks.Want(wanted)
}

// openHooks opens the hooks' port if any team has one. A backup has the hooks, but not their port.
func (s *Set) openHooks() error {
	wanted, err := s.hasHooks()
	if err != nil || !wanted {
		return err
	}
	return s.Hooks.Want(true)
}

func (s *Set) hasHooks() (bool, error) {
	for _, t := range s.All() {
		hooks, err := store.Read(t.Store, webhook.Hooks.All)
		if err != nil || len(hooks) > 0 {
			return len(hooks) > 0, err
		}
	}
	return false, nil
}

func (t *Team) postBy(tx *store.Tx, hook webhook.Hook, text string) error {
	state, me := tx.Rules(), tx.Me().ID
	h := room.Header{Team: state.Team, Stream: room.TalkIn(hook.Space), Device: tx.Device(), Person: me, Agent: hook.Name, Kind: room.Said.Kind(), Wall: tx.Now().UnixMicro()}
	switch space := state.Space(hook.Space); {
	case space.Closed || !state.Serves(tx.Device(), h.Stream):
		return webhook.ErrNoSpace
	case space.Archived:
		return webhook.ErrArchived
	case state.JudgeAt(h, rules.Now) != rules.Counts:
		return webhook.ErrProhibited
	}
	e, err := t.Agents.Post(tx, hook.Name, talk.Where{Space: hook.Space}, text, "")
	if errors.Is(err, agents.ErrRate) {
		return webhook.ErrFlood
	} else if err == nil && hook.Wakes {
		t.Agents.AskNamedAgent(tx, e)
	}
	return err
}
