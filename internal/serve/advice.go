package serve

import (
	"path/filepath"
	"strings"

	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/store"
)

// dismissed holds the cards of advice that were put away.
const dismissed store.Table[bool] = "dismissed"

func dismiss(c *call, in api.DismissInput) error {
	return c.Store.Update(func(tx *store.Tx) error {
		dismissed.Put(tx, []byte(in.Card), true)
		return nil
	})
}

// advice returns the cards that take a newcomer to the next step. Each goes by
// itself once that is taken.
func (c *call) advice(tx *store.Tx, repo, unreachable string, off []error) (cards []room.Card) {
	add := func(card room.Card) {
		if _, gone := dismissed.Get(tx, []byte(card.ID)); !gone {
			card.Space = c.home(tx)
			card.Actions = append(card.Actions, room.Action{Label: "Hide this", Command: api.Dismiss.Name, Args: []string{card.ID}})
			cards = append(cards, card)
		}
	}
	if name := room.Slug(filepath.Base(repo)); name != "" && repo != "" && c.Agents.SpaceAt(tx, c.Dir).IsZero() {
		if space, exists := tx.Rules().SpaceNamed(name); !exists || agents.Folder(tx, space.ID) == "" {
			add(room.Card{
				ID: "folder " + repo, Title: "Use this repository for #" + name + "?", Body: repo,
				Note:    "The team can then ask your agents to work on it, in worktrees of their own. Your checkout stays as it is.",
				Actions: []room.Action{{Label: "Use it for #" + name, Command: api.SpaceAdd.Name, Args: []string{name, repo}}},
			})
		}
	}
	for _, why := range off {
		add(room.Card{ID: "off " + why.Error(), Title: "An agent is left off", Note: sentence(why.Error()) + " Then run /agents."})
	}
	if len(tx.Rules().People()) == 1 {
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

func sentence(s string) string { return strings.ToUpper(s[:1]) + s[1:] + "." }
