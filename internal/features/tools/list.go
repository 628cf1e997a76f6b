package tools

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// list returns the spaces that the caller sees, and the people, agents and coding sessions of its own space.
func (d Deps) list(req *serve.Request, _ api.None) ([]api.Available, error) {
	allAgents, err := rows.Agents(d.Store, d.Agents)
	if err != nil {
		return nil, err
	}
	members, err := rows.Members(d.Store, d.Presence)
	if err != nil {
		return nil, err
	}
	own, available, err := d.listSpaces(req)
	if err != nil {
		return nil, err
	}

	state := d.Store.Rules()
	inSpace := state.Handles(state.PeopleIn(own))
	for _, member := range members {
		if slices.Contains(inSpace, member.Name) {
			available = append(available, api.Available{Kind: "person", Name: member.Name, About: string(member.Presence)})
		}
	}
	for _, agent := range allAgents {
		if slices.Contains(inSpace, agent.Owner) {
			about := agent.Terms + text.When(agent.State == api.AgentOffline, ", offline")
			available = append(available, api.Available{Kind: "agent", Name: agent.Name, About: about})
		}
	}
	for _, beat := range d.AtWork(own) {
		name := room.Speaker(state.Handle(beat.Person), beat.Agent)
		available = append(available, api.Available{Kind: "session", Name: name, About: beat.Doing})
	}
	return available, nil
}

// listSpaces returns the caller's own space, and a row for each that it sees. It fails if there is none.
func (d Deps) listSpaces(req *serve.Request) (own room.SpaceID, visible []api.Available, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		own = d.Access.OwnSpace(req, tx)
		for _, space := range d.Access.Visible(req, tx) {
			about := text.When(space.ID == own, "Yours. ") + space.Purpose
			visible = append(visible, api.Available{Kind: "space", Name: spaces.Name(tx.Rules(), space.ID, tx.Me().ID), About: about})
		}
		if len(visible) == 0 {
			return caller.ErrNoSpace
		}
		return nil
	})
	return own, visible, err
}
