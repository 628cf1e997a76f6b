package api

import "teamroom/room"

// The commands that arrange a TUI's sidebar.
var (
	// Star stars a conversation or takes its star away, on all your machines.
	Star = Command[StarInput, None]{Spec{Name: "star", Hidden: true, Repeatable: true}}
	// Arrange keeps how the sidebar is arranged on this machine.
	Arrange = Command[Arrangement, None]{Spec{Name: "arrange", Hidden: true, Repeatable: true}}
)

// StarInput is a space, or a direct conversation that need not exist yet.
type StarInput struct {
	Space string `flag:"space"`
	To    string `flag:"to"`
	Off   bool   `flag:"off"`
}

// StarAction returns the action that stars a conversation, or takes away the star that it has.
func StarAction(space room.SpaceID, starred bool) room.Action {
	return Star.Action(StarInput{Space: space.String(), Off: starred})
}

// Order is how the conversations within each section of the sidebar are sorted.
type Order string

// The orders.
const (
	// ActiveFirst has those in use in an order that a new message does not change, and then the quiet ones by recency.
	ActiveFirst Order = ""
	ByRecency   Order = "recent"
	ByName      Order = "name"
)

// Arrangement is your choices about the sidebar.
type Arrangement struct {
	Order      Order
	UnreadOnly bool
	// Folded has the sections that you have folded or opened, by their names.
	Folded map[string]bool
}

// ListState is what the sidebar shows of a conversation besides its unread count, and sorts it by. Only a TUI is told it.
type ListState struct {
	// Mentions counts the unread messages that name you.
	Mentions int  `json:"mentions,omitempty"`
	HasDraft bool `json:"has_draft,omitempty"`
	// Recency is 1 for the conversation with the newest message, 2 for the next, and so on.
	Recency int `json:"recency,omitempty"`
	// Quiet says that nothing was written there in the past week. Imported messages do not count.
	Quiet bool `json:"quiet,omitempty"`
}
