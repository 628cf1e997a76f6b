package agents

import (
	"fmt"
	"strings"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/talk"
)

// cards returns one for each approval and hand-off that waits.
func (d Deps) cards() []room.Card {
	var cards []room.Card
	for _, waiting := range d.Agents.Approvals.Waiting() {
		cards = append(cards, approvalCard(d.Store.Rules(), d.Store.Me(), waiting))
	}
	for _, handOff := range d.Agents.HandOffs() {
		cards = append(cards, handOffCard(handOff))
	}
	return cards
}

func approvalCard(state *rules.State, owner rules.Person, waiting approval.Approval) room.Card {
	asker := state.Handle(waiting.FirstAsker())
	title := asker + " asks · " + waiting.Title
	if waiting.Asker == owner.ID {
		title = "You asked · " + waiting.Title
	}

	agent := room.Speaker(owner.Handle, waiting.Agent)
	space := state.Label(waiting.Space, owner.ID)
	intro := agent + " waits for you in " + space + "."
	if waiting.Request != "" {
		intro = "To " + agent + " in " + space + ": “" + talk.WithoutAddress(waiting.Request) + "”"
	}
	if waiting.TellsOfAccount {
		intro = approval.AccountNotice + "\n\n" + intro
	}
	return room.Card{
		ID:        waiting.ID,
		Space:     waiting.Space,
		Thread:    waiting.Thread,
		Waiting:   true,
		Title:     title,
		Intro:     intro,
		Body:      waiting.Detail,
		Diff:      len(waiting.Writes) > 0,
		Note:      approvalNote(waiting, asker),
		Skimmable: waiting.InTree || waiting.Contained(),
		Actions:   rows.ApprovalActions(state, owner.ID, waiting),
	}
}

// approvalNote says what the answers on an approval's card come to.
func approvalNote(waiting approval.Approval, asker string) string {
	sentences := []string{waiting.Risk()}
	switch {
	case waiting.Lent && waiting.Contained() && waiting.InTree:
		sentences = append(sentences, "Allowing the "+waiting.Scope.Noun()+" also lets it run commands in a sandbox: "+approval.SandboxTerms)
	case waiting.Title == driver.RunCommand && !waiting.Contained() && !waiting.Cut:
		sentences = append(sentences, "Always lets "+asker+" run code here unasked, as the agent can change what it runs.")
	}
	if waiting.Cut {
		sentences = append(sentences, "This is only its start, so this step alone can be allowed only on the agent's own machine.")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func handOffCard(handOff agents.HandOff) room.Card {
	id := handOff.ID.Short()
	action := func(label string, answer agents.HandOffAnswer) room.Action {
		action := api.HandOff.Action(api.HandOffInput{ApprovalInput: api.ApprovalInput{ID: id}, How: string(answer)}).Labelled(label)
		action.Declines = answer == agents.HandOffNo
		return action
	}
	note := "It is asked in your name, as a lent turn."
	if handOff.AtLimit {
		note = fmt.Sprintf("The agents have handed over %d times in a row. %s", agents.MaxHandOffs, note)
	}
	return room.Card{
		ID:      id,
		Space:   handOff.Stream.Space,
		Thread:  handOff.Thread,
		Waiting: true,
		Title:   handOff.From + " would hand over to " + handOff.To,
		Body:    handOff.Answer,
		Note:    note,
		Actions: []room.Action{
			action("Hand over", agents.HandOffOnce),
			action("Don't hand over", agents.HandOffNo),
			action("Always in this thread", agents.HandOffAlways),
		},
	}
}
