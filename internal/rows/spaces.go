package rows

import (
	"cmp"
	"slices"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Space returns a space or a direct conversation as the owner sees it.
func Space(tx *store.Tx, space rules.Space) api.Space {
	state := tx.Rules()
	me := tx.Me().ID
	row := api.Space{
		ID:       space.ID,
		Name:     spaces.Name(state, space.ID, me),
		Private:  space.Private,
		Folder:   workspace.Folder(tx, space.ID),
		Joined:   !state.Left(me, space.ID),
		Archived: space.Archived,
		Purpose:  space.Purpose,
		Topic:    space.Topic,
		Goal:     space.Goal.Text,
		DoneWhen: space.Goal.DoneWhen,
		Met:      space.Goal.Met,
		Meeting:  space.Meeting,
		Muted:    personal.Muted.Holds(tx, space.ID),
		Starred:  personal.Starred.Get(tx, space.ID) != 0,
		Slow:     SlowMode(space),
		Posting:  Posting(space),
		People:   state.Handles(state.PeopleIn(space.ID)),
	}
	if row.Joined {
		row.Unread = personal.Unread(tx, talk.Where{Space: space.ID})
	}
	if err := spaces.CheckMayWrite(tx, talk.Where{Space: space.ID}); err != nil {
		row.Barred = err.Error()
	}
	return row
}

// ReadSpace is Space in a read of its own.
func ReadSpace(st *store.Store, id room.SpaceID) (api.Space, error) {
	return store.Read(st, func(tx *store.Tx) api.Space { return Space(tx, tx.Rules().Space(id)) })
}

// SlowMode words the least time between one person's messages in a space.
func SlowMode(space rules.Space) string {
	if space.Slow == 0 {
		return "off"
	}
	return room.Duration(space.Slow)
}

// Posting words who may post in a space.
func Posting(space rules.Space) string {
	if space.AdminsPost {
		return "admins"
	}
	return "everyone"
}

// Spaces returns the owner's spaces, without their direct conversations.
func Spaces(tx *store.Tx) []api.Space {
	var all []api.Space
	for _, space := range spaces.Mine(tx) {
		if space.Direct == nil {
			all = append(all, Space(tx, space))
		}
	}
	return all
}

// Directs returns the direct conversations that are listed, the most recent first.
func Directs(tx *store.Tx) []api.Space {
	var all []api.Space
	lastActive := map[room.SpaceID]room.Clock{}
	for _, space := range spaces.Mine(tx) {
		if space.Direct != nil && spaces.IsListed(tx, space) {
			lastActive[space.ID] = spaces.LastActive(tx, space)
			all = append(all, Space(tx, space))
		}
	}
	slices.SortFunc(all, func(a, b api.Space) int { return cmp.Compare(lastActive[b.ID], lastActive[a.ID]) })
	return all
}
