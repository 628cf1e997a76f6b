package agents

import (
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
)

// Cards returns a card for each approval and hand-off.
func (a *Agents) Cards() (cards []room.Card) {
	for _, p := range a.Approvals() {
		cards = append(cards, a.Card(p))
	}
	for _, h := range a.HandOffs() {
		cards = append(cards, h.card())
	}
	return cards
}

// HandOffs lists those that wait for the owner. If the store cannot be read it logs that, as approvals can still be answered.
func (a *Agents) HandOffs() []HandOff {
	handOffs, err := store.Read(a.store, HandOffs)
	if err != nil {
		a.log.Warn("cannot read the hand-offs that wait", "why", err)
	}
	return handOffs
}

const sandboxTerms = "it can read the project and your toolchains, write only in its worktree, and reach no host unless you allow it."

// Risk says what allowing it comes to.
func (p Approval) Risk() string {
	switch {
	case p.Host != "":
		return "The command can send that host whatever it can read."
	case len(p.Writes) > 0 && !p.InTree && !p.Scope.ID.IsZero():
		return "It changes a file outside the worktree."
	case p.Title != driver.RunCommand && p.Sandbox == driver.NoSandbox:
		return p.Note
	case p.Unlanded:
		return p.commandRisk() + " The tree holds others' commits that have not landed."
	}
	return p.commandRisk()
}

func (p Approval) commandRisk() string {
	switch {
	case p.Sandbox == driver.NoSandbox:
		return "The command runs as you, with no sandbox."
	case p.Contained():
		return "The command runs in a sandbox: " + sandboxTerms
	}
	// This is the sandbox of a machine that runs v0.1.0.
	return "It is shut out of your keys and teamroom's data, but not out of the rest of its machine."
}

// Card returns the card of an approval.
func (a *Agents) Card(p Approval) room.Card {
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
		intro = AccountNotice + "\n\n" + intro
	}
	return room.Card{
		ID: p.ID, Space: p.Space, Thread: p.Thread, Waiting: true,
		Title: title, Intro: intro, Body: p.Detail, Diff: len(p.Writes) > 0, Note: p.cardNote(names),
		Skimmable: p.InTree || p.Contained(), Actions: p.actions(names),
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

func (p Approval) cardNote(names cardNames) string {
	sentences := []string{p.Risk()}
	switch {
	case p.Lent && p.Contained() && p.InTree:
		sentences = append(sentences, "Allowing the "+p.Scope.noun()+" also lets it run commands in a sandbox: "+sandboxTerms)
	case p.Title == driver.RunCommand && !p.Contained() && !p.Cut:
		sentences = append(sentences, "Always lets "+names.asker+" run code here unasked, as the agent can change what it runs.")
	}
	if p.Cut {
		sentences = append(sentences, "This is only its start, so this step alone can be allowed only on the agent's own machine.")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func (s Scope) noun() string {
	if s.Goal {
		return "goal"
	}
	return "task"
}

// actions lists the answers that the approval can be given.
func (p Approval) actions(names cardNames) []room.Action {
	allow := func(label string, reach Reach, flags ...string) []room.Action {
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
		yes := slices.Concat(allow("Allow this "+p.Scope.noun(), ThisTask, "--turn"), allow("Allow only this step", ThisOnce))
		if names.trusted != "" {
			yes = append(yes, allow("Trust "+names.trusted+" in "+names.space, ThisAsker, "--trust")...)
		}
		return append(yes, deny...)
	}
	always := "Always, for " + names.asker + " here"
	if p.Host != "" {
		always = "Always allow this host in " + names.space
	} else if p.inOwnTurn() {
		always = "Always allow this exact command"
	}
	return slices.Concat(
		allow("Allow", ThisOnce), deny,
		allow(always, ThisCommand, "--always"),
		allow("Always allow "+strings.Join(p.Prefixes, " …, ")+" …", ThisPrefix, "--prefix"),
		allow("Allow all edits in this turn", AllEdits, "--edits"),
	)
}
