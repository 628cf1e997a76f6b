package agents

import (
	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
)

// Cards returns a card for each approval and hand-off.
func (a *Agents) Cards() (cards []room.Card) {
	for _, p := range a.Approvals() {
		cards = append(cards, a.card(p))
	}
	handOffs, _ := store.Read(a.store, HandOffs)
	for _, h := range handOffs {
		cards = append(cards, h.card())
	}
	return cards
}

// Risk says what allowing a command comes to.
func (p Approval) Risk() string {
	if p.Title != driver.RunCommand {
		return p.Note
	}
	risk := map[driver.Sandbox]string{
		driver.NoSandbox: "The command runs as you, with no sandbox.",
		driver.Loose:     "It is shut out of your keys and teamroom's data, but may write elsewhere and use the network.",
		driver.Tight:     "It runs in a sandbox: shut out of your keys and teamroom's data, and writing only in the worktree.",
	}[p.Sandbox]
	if p.Unlanded {
		risk += " The tree holds others' commits that have not landed."
	}
	return risk
}

func (a *Agents) card(p Approval) room.Card {
	me, asker := a.store.Me(), a.store.Rules().Handle(p.Asker)
	card := room.Card{
		ID: p.ID, Space: p.Space, Thread: p.Thread, Waiting: true,
		Title: asker + " asks · " + p.Title, Body: p.Detail, Diff: len(p.Writes) > 0, Note: room.Speaker(me.Handle, p.Agent) + " waits for you.",
		Actions: []room.Action{
			{Label: "Allow", Command: "allow", Args: []string{p.ID}},
			{Label: "Deny", Command: "deny", Args: []string{p.ID}, Declines: true},
			{Label: "Deny, and say why", Command: "deny", Args: []string{p.ID}, Declines: true, Ask: "Why not?"},
		},
	}
	if p.Asker == me.ID {
		card.Title = "You asked · " + p.Title
	}
	switch {
	case p.Cut:
		card.Note, card.Actions = card.Note+" This is only its start, so it can be allowed only on the agent's own machine.", card.Actions[1:]
	case p.Title == driver.RunCommand:
		card.Note += " " + p.Risk() + " Always lets " + asker + " run code here unasked, as the agent can change what it runs."
		card.Actions = append(card.Actions, room.Action{Label: "Always, for " + asker + " here", Command: "allow", Args: []string{p.ID, "--always"}})
	case p.Note != "":
		card.Note = p.Note
	case p.InTree:
		card.Actions = append(card.Actions, room.Action{Label: "Allow all edits in this turn", Command: "allow", Args: []string{p.ID, "--edits"}})
	}
	return card
}
