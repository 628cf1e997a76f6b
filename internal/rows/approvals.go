package rows

import (
	"slices"
	"strings"

	"teamroom/agents/approval"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
)

// Approval returns a step that one of the owner's agents waits to be allowed, with the commands that answer it.
func Approval(state *rules.State, owner rules.Person, waiting approval.Approval) api.Approval {
	row := api.Approval{
		ID:      waiting.ID,
		Agent:   room.Speaker(owner.Handle, waiting.Agent),
		Asker:   state.Handle(waiting.Asker),
		Space:   spaces.Name(state, waiting.Space, owner.ID),
		Thread:  waiting.Thread,
		Tool:    waiting.Tool,
		Detail:  waiting.Detail,
		Risk:    waiting.Risk(),
		Request: waiting.Request,
		Host:    waiting.Host,
		Notice:  text.When(waiting.TellsOfAccount, approval.AccountNotice),
	}
	for _, action := range ApprovalActions(state, owner.ID, waiting) {
		if action.Ask == "" {
			row.Choices = append(row.Choices, api.Choice{Label: action.Label, Command: commandLine(action)})
		}
	}
	return row
}

// commandLine returns an answer to an approval as a person would type it: the id, and then the flags.
func commandLine(answer room.Action) string {
	separator := slices.Index(answer.Args, "--")
	flags := answer.Args[:separator]
	id := answer.Args[separator+1:]
	return strings.Join(slices.Concat([]string{"teamroom", answer.Command}, id, flags), " ")
}

// ApprovalActions lists the answers that the owner can give to an approval.
func ApprovalActions(state *rules.State, owner room.PersonID, waiting approval.Approval) []room.Action {
	space := state.Label(waiting.Space, owner)
	allow := func(label string, reach approval.Reach) []room.Action {
		if waiting.CheckReach(reach) != nil {
			return nil
		}
		return []room.Action{allowAction(waiting.ID, reach).Labelled(label)}
	}
	if waiting.Lent && waiting.Contained() {
		var trust []room.Action
		if waiting.Asker != owner && len(waiting.Scope.Askers) > 0 {
			trust = allow("Trust "+strings.Join(state.Handles(waiting.Scope.Askers), " and ")+" in "+space, approval.ThisAsker)
		}
		return slices.Concat(
			allow("Allow this "+waiting.Scope.Noun(), approval.ThisTask),
			allow("Allow only this step", approval.ThisOnce),
			trust,
			denyActions(waiting),
		)
	}
	always := "Always, for " + state.Handle(waiting.FirstAsker()) + " here"
	if waiting.Host != "" {
		always = "Always allow this host in " + space
	} else if waiting.InOwnTurn() {
		always = "Always allow this exact command"
	}
	return slices.Concat(
		allow("Allow", approval.ThisOnce),
		denyActions(waiting),
		allow(always, approval.ThisCommand),
		allow("Always allow "+strings.Join(waiting.Prefixes, " …, ")+" …", approval.ThisPrefix),
		allow("Allow all edits in this turn", approval.AllEdits),
	)
}

func allowAction(id string, reach approval.Reach) room.Action {
	return api.Allow.Action(api.AllowInput{
		ApprovalInput: api.ApprovalInput{ID: id},
		Turn:          reach == approval.ThisTask,
		Trust:         reach == approval.ThisAsker,
		Always:        reach == approval.ThisCommand,
		Prefix:        reach == approval.ThisPrefix,
		Edits:         reach == approval.AllEdits,
	})
}

func denyActions(waiting approval.Approval) []room.Action {
	id := api.ApprovalInput{ID: waiting.ID}
	withReason := api.Prompt{Question: "Why not?"}.For(api.Deny.Action(api.DenyInput{ApprovalInput: id, Reason: api.Asked}))
	actions := []room.Action{
		api.Deny.Action(api.DenyInput{ApprovalInput: id}).Labelled("Deny"),
		withReason.Labelled("Deny, and say why"),
	}
	if waiting.Scope.Goal {
		actions = append(actions, api.Deny.Action(api.DenyInput{ApprovalInput: id, Turn: true}).Labelled("Deny this goal"))
	}
	for i := range actions {
		actions[i].Declines = true
	}
	return actions
}
