package calls

import (
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// shownLines is how many of the transcript's last are on the call's card.
const shownLines = 8

// Cards returns one for each call that is going on: to join it, or in its thread to show it.
func (c *Calls) Cards() (cards []room.Card) {
	going, s := c.Going(), c.mine()
	if len(going) == 0 {
		return nil
	}
	var scene Scene
	if s != nil {
		scene = s.scene(s.Settings())
	}
	return store.ReadOr(c.Store, nil, func(tx *store.Tx) []room.Card {
		for _, call := range going {
			if s != nil && s.space == call.Space {
				cards = append(cards, c.card(tx, call, scene))
			} else {
				cards = append(cards, invitation(tx, call))
			}
		}
		return cards
	})
}

// Names lists those who have a seat.
func (c Call) Names(state *rules.State) (names []string) {
	for _, seat := range c.Seats {
		names = append(names, state.Handle(seat.Person))
	}
	return names
}

func invitation(tx *store.Tx, call Call) room.Card {
	state, in := tx.Rules(), "--space="+call.Space.String()
	card := room.Card{
		ID: "call " + call.ID.Short(), Space: call.Space, Title: "A call is going on", Body: "In it: " + strings.Join(call.Names(state), ", "),
		Actions: []room.Action{{Label: "Join", Command: "call join", Args: []string{in}}},
	}
	if call.Rings(tx) {
		card.Waiting, card.Rings, card.Title, card.Note = true, true, state.Handle(call.Ever[0].Person)+" is calling", "Joining opens your microphone."
		if state.Space(call.Space).Direct == nil {
			card.Title += " in " + state.Label(call.Space, tx.Me().ID)
		}
		card.Actions = append(card.Actions, room.Action{Label: "Decline", Command: "call decline", Args: []string{in}, Declines: true})
	}
	return card
}

// State says in words how someone is in the call.
func (p Person) State() string {
	state := "listening"
	switch {
	case p.Away:
		return "stepped away"
	case p.NoMicrophone:
		return "listening, with no microphone"
	case p.Muted:
		state = "muted"
	case p.Speaking:
		state = "speaking"
	}
	return state + map[bool]string{true: ", written down"}[p.Written]
}

func (c *Calls) card(tx *store.Tx, call Call, scene Scene) room.Card {
	// In a low pane its end stays in sight, so the transcript comes first.
	var lines, crew []string
	all := Transcript(tx, call)
	for _, l := range all[max(0, len(all)-shownLines):] {
		lines = append(lines, l.Speaker(tx)+": "+text.Clip(l.Text, 300))
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	for _, p := range scene.People {
		lines = append(lines, map[bool]string{true: "▶ ", false: "● "}[p.Speaking]+p.Name+"  "+p.State())
	}
	for _, agent := range c.Crew.Roster(tx) {
		if call.seated(agent.Device) {
			crew = append(crew, room.Speaker(tx.Rules().Handle(agent.Person), agent.Agent))
		}
	}
	if len(crew) > 0 {
		lines = append(lines, "Agents: "+strings.Join(crew, ", "))
	}
	for _, hand := range scene.Hands {
		lines = append(lines, "✋ "+hand.Agent+": "+hand.Why+" (say “go ahead”)")
	}
	card := room.Card{ID: "in call " + call.ID.Short(), Space: call.Space, Thread: call.Thread, Title: "Call · /call menu", Whole: true, Prose: true, Body: strings.Join(lines, "\n")}
	for _, problem := range scene.Problems {
		card.Note += text.Capital(problem) + ". "
	}
	return card
}
