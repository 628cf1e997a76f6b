package handlers

import (
	"cmp"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// dismissed holds the cards of advice that were put away.
var dismissed = store.NewTable[bool]("dismissed")

func dismiss(c *call, in api.DismissInput) error {
	return c.Store.Update(func(tx *store.Tx) error {
		dismissed.Put(tx, []byte(in.Card), true)
		return nil
	})
}

// offers finds one client's checkouts of the team's projects. The search runs
// aside, and again only when the spaces that lack a folder change.
type offers struct {
	repo    string // that the client is in
	service bool   // could be installed
	sought  []rules.Space
	found   atomic.Pointer[map[room.SpaceID]string]
}

func (o *offers) checkouts(c *call) map[room.SpaceID]string {
	spaces := store.ReadOr(c.Store, nil, unfoldered)
	same := func(a, b rules.Space) bool { return a.ID == b.ID && reflect.DeepEqual(a.Project, b.Project) }
	if !slices.EqualFunc(spaces, o.sought, same) {
		o.sought = spaces
		go func(c call) {
			o.found.Store(new(c.checkouts(spaces)))
			c.teams.Changed.Fire()
		}(*c)
	}
	return *cmp.Or(o.found.Load(), new(map[room.SpaceID]string))
}

// advice returns the cards that take a newcomer to the next step. Each goes by
// itself once that is taken.
func (c *call) advice(tx *store.Tx, offers *offers, checkouts map[room.SpaceID]string, unreachable string, off []error) (cards []room.Card) {
	add := func(card room.Card) {
		if _, gone := dismissed.Get(tx, []byte(card.ID)); !gone {
			card.Space = cmp.Or(card.Space, c.home(tx))
			card.Actions = append(card.Actions, room.Action{Label: "Hide this", Command: api.Dismiss.Name, Args: []string{card.ID}})
			cards = append(cards, card)
		}
	}
	offer := func(space room.SpaceID, name, folder string) {
		add(room.Card{
			ID: "folder " + name + " " + folder, Space: space, Title: "Use this repository for #" + name + "?", Body: folder,
			Note:    "The team can then ask your agents to work on it, in worktrees of their own. Your checkout stays as it is.",
			Actions: []room.Action{{Label: "Use it for #" + name, Command: api.SpaceAdd.Name, Args: []string{name, folder}}},
		})
	}
	for _, space := range unfoldered(tx) {
		if folder := checkouts[space.ID]; folder != "" {
			offer(space.ID, space.Name, folder)
		}
	}
	repo := offers.repo
	name := room.Slug(filepath.Base(repo))
	if repo != "" && name != "" && c.Agents.Projects.SpaceAt(tx, c.Dir).IsZero() && !slices.Contains(slices.Collect(maps.Values(checkouts)), repo) {
		// A name alone is no reason to offer it for another project's space.
		space, exists := tx.Rules().SpaceNamed(name)
		if exists && workspace.Folder(tx, space.ID) == "" && len(space.Project.Roots) == 0 || !exists && tx.Rules().May(tx.Me().ID, rules.Create, tx.Now()) == rules.Counts {
			offer(room.SpaceID{}, name, repo)
		}
	}
	for _, why := range off {
		add(room.Card{ID: "off " + why.Error(), Title: "An agent is left off", Note: sentence(why.Error()) + " Then run /agents."})
	}
	if at := c.service(); offers.service && !at.Installed() {
		add(room.Card{
			ID: "service", Title: "Start teamroom when you log in?", Note: "Your messages then arrive, and your agents answer, before you have opened it.",
			Actions: []room.Action{{Label: "Start it at login", Command: api.InstallService.Name}},
		})
	}
	if len(tx.Rules().People()) == 1 && tx.Me().In() {
		card := room.Card{
			ID: "alone", Title: "You are a team of one",
			Note: "Invite someone with /team invite HANDLE, or join a team with /team join CODE.",
			Actions: []room.Action{
				{Label: "Invite someone", Command: api.Invite.Name, Ask: "Their handle"},
				{Label: "Join a team", Command: api.Join.Name, Ask: "The invite code"},
			},
		}
		if unreachable != "" {
			card.Note = sentence(unreachable) + "\n" + card.Note
		}
		add(card)
	}
	return cards
}
