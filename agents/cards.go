package agents

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/room"
)

// Cards returns a card for each approval and hand-off.
func (a *Agents) Cards() (cards []room.Card) {
	for _, p := range a.Approvals.Waiting() {
		cards = append(cards, a.Card(p))
	}
	for _, h := range a.HandOffs() {
		cards = append(cards, handOffCard(h))
	}
	return cards
}

// Card returns the card of an approval.
func (a *Agents) Card(p approval.Approval) room.Card {
	state, me := a.store.Rules(), a.store.Me()
	names := cardNames{asker: state.Handle(p.Asker), space: state.Label(p.Space, me.ID)}
	if len(p.Scope.Askers) > 0 {
		names.asker = state.Handle(p.Scope.Askers[0])
		names.trusted = strings.Join(state.Handles(p.Scope.Askers), " and ")
	}
	title := names.asker + " asks · " + p.Title
	if p.Asker == me.ID {
		title, names.trusted = "You asked · "+p.Title, ""
	}
	intro := room.Speaker(me.Handle, p.Agent) + " waits for you in " + names.space + "."
	if p.Request != "" {
		intro = "To " + room.Speaker(me.Handle, p.Agent) + " in " + names.space + ": “" + withoutAddress(p.Request) + "”"
	}
	if p.TellsOfAccount {
		intro = approval.AccountNotice + "\n\n" + intro
	}
	return room.Card{
		ID: p.ID, Space: p.Space, Thread: p.Thread, Waiting: true,
		Title: title, Intro: intro, Body: p.Detail, Diff: len(p.Writes) > 0, Note: cardNote(p, names),
		Skimmable: p.InTree || p.Contained(), Actions: cardActions(p, names),
	}
}

// withoutAddress drops the mention that a request begins with.
func withoutAddress(request string) string {
	first, rest, found := strings.Cut(request, " ")
	if found && strings.HasPrefix(first, "@") {
		return rest
	}
	return request
}

// cardNames is how a card names people and its space. trusted is empty if the owner asked.
type cardNames struct{ asker, trusted, space string }

func cardNote(p approval.Approval, names cardNames) string {
	sentences := []string{p.Risk()}
	switch {
	case p.Lent && p.Contained() && p.InTree:
		sentences = append(sentences, "Allowing the "+scopeNoun(p.Scope)+" also lets it run commands in a sandbox: "+approval.SandboxTerms)
	case p.Title == driver.RunCommand && !p.Contained() && !p.Cut:
		sentences = append(sentences, "Always lets "+names.asker+" run code here unasked, as the agent can change what it runs.")
	}
	if p.Cut {
		sentences = append(sentences, "This is only its start, so this step alone can be allowed only on the agent's own machine.")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func scopeNoun(s approval.Scope) string {
	if s.Goal {
		return "goal"
	}
	return "task"
}

// cardActions lists the answers that the approval can be given.
func cardActions(p approval.Approval, names cardNames) []room.Action {
	allow := func(label string, reach approval.Reach, flags ...string) []room.Action {
		if p.CheckReach(reach) != nil {
			return nil
		}
		return []room.Action{{Label: label, Command: "allow", Args: append([]string{p.ID}, flags...)}}
	}
	deny := []room.Action{
		{Label: "Deny", Command: "deny", Args: []string{p.ID}, Declines: true},
		{Label: "Deny, and say why", Command: "deny", Args: []string{p.ID}, Declines: true, Ask: "Why not?"},
	}
	if p.Scope.Goal {
		deny = append(deny, room.Action{Label: "Deny this goal", Command: "deny", Args: []string{p.ID, "--turn"}, Declines: true})
	}
	if p.Lent && p.Contained() {
		yes := slices.Concat(
			allow("Allow this "+scopeNoun(p.Scope), approval.ThisTask, "--turn"),
			allow("Allow only this step", approval.ThisOnce),
		)
		if names.trusted != "" {
			yes = append(yes, allow("Trust "+names.trusted+" in "+names.space, approval.ThisAsker, "--trust")...)
		}
		return append(yes, deny...)
	}
	always := "Always, for " + names.asker + " here"
	if p.Host != "" {
		always = "Always allow this host in " + names.space
	} else if p.InOwnTurn() {
		always = "Always allow this exact command"
	}
	return slices.Concat(
		allow("Allow", approval.ThisOnce), deny,
		allow(always, approval.ThisCommand, "--always"),
		allow("Always allow "+strings.Join(p.Prefixes, " …, ")+" …", approval.ThisPrefix, "--prefix"),
		allow("Allow all edits in this turn", approval.AllEdits, "--edits"),
	)
}

func handOffCard(h HandOff) room.Card {
	id := h.ID.Short()
	note := "It is asked in your name, as a lent turn."
	if h.AtLimit {
		note = fmt.Sprintf("The agents have handed over %d times in a row. %s", MaxHandOffs, note)
	}
	return room.Card{
		ID: id, Space: h.Stream.Space, Thread: h.Thread, Waiting: true,
		Title: h.From + " would hand over to " + h.To, Body: h.Answer, Note: note,
		Actions: []room.Action{
			{Label: "Hand over", Command: "handoff", Args: []string{id, string(HandOffOnce)}},
			{Label: "Do not", Command: "handoff", Args: []string{id, string(HandOffNo)}, Declines: true},
			{Label: "Always in this thread", Command: "handoff", Args: []string{id, string(HandOffAlways)}},
		},
	}
}
