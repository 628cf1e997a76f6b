package calls

import (
	"strings"

	"teamroom/agents/roster"
	"teamroom/calls"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// A call's card has the last shownLines of its transcript, each clipped to maxShownLine.
const shownLines, maxShownLine = 8, 300

// callStatus shows a team's calls in cards, in the overview and in `status`.
type callStatus struct {
	store *store.Store
	calls *calls.Calls
}

func (s callStatus) register(r *serve.Registry) {
	r.Cards.AddAt(10, "calls", s.cards)
	r.Overview.Add("calls", serve.Section(s.fillOverview))
	r.Status.AddAt(30, "calls", s.fillReport)
	r.Glance.Add("microphone", s.fillGlance)
}

// currentCall returns the call that this machine is in, of whichever team, or nil.
func currentCall(phone *calls.Phone) *api.Call {
	scene, inCall := phone.Scene()
	if !inCall {
		return nil
	}
	you := scene.People[0]
	row := &api.Call{
		Team:         scene.Team,
		Place:        api.Place{Space: scene.Space, Thread: scene.Thread},
		Label:        scene.Label,
		Since:        scene.Since,
		Muted:        you.Muted,
		NoMicrophone: you.NoMicrophone,
		Reading:      append([]string{}, scene.Reading...),
		Hands:        []string{},
		Problems:     append([]string{}, scene.Problems...),
	}
	for _, person := range scene.People {
		row.People = append(row.People, api.InCall{
			Name: person.Name, Speaking: person.Speaking, Muted: person.Muted, Away: person.Away, Written: person.Written, State: person.State(),
		})
	}
	for _, hand := range scene.Hands {
		row.Hands = append(row.Hands, hand.Agent+": "+hand.Why)
	}
	return row
}

func (s callStatus) fillOverview(_ *serve.Request, overview *api.Overview) error {
	overview.Call = currentCall(s.calls.Phone)
	overview.Farewell = s.calls.Farewell()
	for _, call := range s.calls.Going() {
		overview.Calling = append(overview.Calling, call.Space)
	}
	return nil
}

func (s callStatus) fillReport(_ *serve.Request, report *api.Report) error {
	report.Call = currentCall(s.calls.Phone)
	report.Calls = []string{}
	for _, call := range s.calls.Going() {
		if report.Call != nil && report.Call.Space == call.Space {
			continue
		}
		state := s.store.Rules()
		report.Calls = append(report.Calls, state.Label(call.Space, s.store.Me().ID)+", with "+strings.Join(call.Names(state), ", "))
	}
	return nil
}

func (s callStatus) fillGlance(glance *api.Glance) error {
	now := currentCall(s.calls.Phone)
	if now == nil || now.NoMicrophone {
		return nil
	}
	glance.Microphone = "on"
	if now.Muted {
		glance.Microphone = "muted"
	}
	return nil
}

// cards returns one for each call that is going on: to join it, or in its thread to show it.
func (s callStatus) cards() []room.Card {
	going := s.calls.Going()
	if len(going) == 0 {
		return nil
	}
	scene, inCall := s.calls.Scene()
	return store.ReadOr(s.store, nil, func(tx *store.Tx) []room.Card {
		var cards []room.Card
		for _, call := range going {
			if inCall && scene.Team == tx.Rules().Team && scene.Space == call.Space {
				cards = append(cards, inCallCard(tx, call, scene, s.calls.LastLines(tx, call, shownLines)))
			} else {
				cards = append(cards, invitationCard(tx, call))
			}
		}
		return cards
	})
}

func invitationCard(tx *store.Tx, call calls.Call) room.Card {
	state := tx.Rules()
	where := api.Where{Space: call.Space.String()}
	card := room.Card{
		ID:      "call " + call.ID.Short(),
		Space:   call.Space,
		Title:   "A call is going on",
		Body:    "In it: " + strings.Join(call.Names(state), ", "),
		Actions: []room.Action{api.JoinCall.Action(where).Labelled("Join")},
	}
	if !call.Rings(tx) {
		return card
	}

	card.Waiting = true
	card.Rings = true
	card.Note = "Joining opens your microphone."
	card.Title = state.Handle(call.Ever[0].Person) + " is calling"
	if state.Space(call.Space).Direct == nil {
		card.Title += " in " + spaces.Label(tx, call.Space)
	}
	decline := api.DeclineCall.Action(where).Labelled("Decline")
	decline.Declines = true
	card.Actions = append(card.Actions, decline)
	return card
}

func inCallCard(tx *store.Tx, call calls.Call, scene calls.Scene, said []calls.Line) room.Card {
	// In a low pane the card's end stays in sight, so the transcript comes first.
	var lines []string
	for _, line := range said {
		lines = append(lines, line.Speaker(tx)+": "+text.Clip(line.Text, maxShownLine))
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	for _, person := range scene.People {
		mark := "● "
		if person.Speaking {
			mark = "▶ "
		}
		lines = append(lines, mark+person.Name+"  "+person.State())
	}
	present := agentsIn(tx, call)
	if len(present) > 0 {
		lines = append(lines, "Agents: "+strings.Join(present, ", "))
	}
	for _, hand := range scene.Hands {
		lines = append(lines, "✋ "+hand.Agent+": "+hand.Why+" (say “go ahead”)")
	}

	card := room.Card{
		ID:     "in call " + call.ID.Short(),
		Space:  call.Space,
		Thread: call.Thread,
		Title:  "Call · /call menu",
		Whole:  true,
		Prose:  true,
		Body:   strings.Join(lines, "\n"),
	}
	for _, problem := range scene.Problems {
		card.Note += text.Capital(problem) + ". "
	}
	return card
}

// agentsIn names the agents of the machines that are in a call.
func agentsIn(tx *store.Tx, call calls.Call) []string {
	var names []string
	for _, agent := range roster.List(tx) {
		if call.Seated(agent.Device) {
			names = append(names, room.Speaker(tx.Rules().Handle(agent.Person), agent.Agent))
		}
	}
	return names
}
