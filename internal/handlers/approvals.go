package handlers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func allow(c *call, in api.AllowInput) error {
	reach, err := reachOf(in)
	if err != nil {
		return err
	}
	return c.answer(approval.Verdict{ID: in.ID, Reach: reach})
}

func deny(c *call, in api.DenyInput) error {
	verdict := approval.Verdict{ID: in.ID, Denied: true, Reason: text.Clip(in.Reason, 4000)}
	if in.Turn {
		if in.Reason != "" {
			return api.UsageError("--turn ends the turn, so the agent would not hear a reason; say it in the thread")
		}
		verdict.Reach = approval.ThisTask
	}
	return c.answer(verdict)
}

func reachOf(in api.AllowInput) (approval.Reach, error) {
	var given []approval.Reach
	add := func(flag bool, reach approval.Reach) {
		if flag {
			given = append(given, reach)
		}
	}
	add(in.Turn, approval.ThisTask)
	add(in.Trust, approval.ThisAsker)
	add(in.Prefix, approval.ThisPrefix)
	add(in.Always && !in.Prefix, approval.ThisCommand)
	add(in.Edits && !in.Always, approval.AllEdits)
	switch len(given) {
	case 0:
		return approval.ThisOnce, nil
	case 1:
		return given[0], nil
	}
	return approval.ThisOnce, api.UsageError("give only one of --turn, --trust, --always, --prefix and --edits")
}

func (c *call) isApproval(id string) bool {
	return slices.ContainsFunc(c.Agents.Approvals.Waiting(), func(a approval.Approval) bool { return room.IDBegins(a.ID, id) })
}

// taskInThread returns the id of an approval of the one task that waits in a message's thread.
func (c *call) taskInThread(messageID string) (string, error) {
	var message talk.Message
	err := c.Store.View(func(tx *store.Tx) (err error) {
		message, err = talk.Find(tx, messageID)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("no approval with the id %.20q waits here, and %w", messageID, err)
	}
	waiting := slices.DeleteFunc(c.Agents.Approvals.Waiting(), func(a approval.Approval) bool { return a.Thread != message.Root() })
	if len(waiting) == 0 {
		return "", errors.New("no approval waits in that thread; `teamroom approvals` lists those that do")
	}
	if slices.ContainsFunc(waiting, func(a approval.Approval) bool { return a.Scope.ID != waiting[0].Scope.ID }) {
		return "", errors.New("several tasks wait in that thread; give the id of one from `teamroom approvals`")
	}
	// If none is contained, the first is refused with the reason.
	return waiting[max(0, slices.IndexFunc(waiting, approval.Approval.Contained))].ID, nil
}

func (c *call) answer(v approval.Verdict) error {
	if v.Reach == approval.ThisTask && !c.isApproval(v.ID) {
		id, err := c.taskInThread(v.ID)
		if err != nil {
			return err
		}
		v.ID = id
	}
	// `approvals` lists hand-offs too, so the id must fit only one of either sort.
	var ids []string
	for _, waiting := range c.Agents.Approvals.Waiting() {
		ids = append(ids, waiting.ID)
	}
	for _, handOff := range c.Agents.HandOffs() {
		ids = append(ids, handOff.ID.String())
	}
	missing := fmt.Errorf("no approval with the id %.20q waits here; `teamroom approvals` lists those that do", v.ID)
	id, err := room.FindByID(ids, v.ID, func(id string) string { return id }, missing)
	if err != nil {
		return err
	}
	if v.Reach == approval.ThisOnce && !c.isApproval(id) {
		how := agents.HandOffOnce
		if v.Denied {
			how = agents.HandOffNo
		}
		return c.Store.Update(func(tx *store.Tx) error { return agents.AnswerHandOff(tx, id, how) })
	}
	answered, err := c.Agents.Approvals.Answer(v)
	if err != nil {
		return err
	}
	c.hint("%s", c.verdictWords(answered, v))
	return nil
}

// verdictWords tells the owner what they have allowed or denied.
func (c *call) verdictWords(a approval.Approval, v approval.Verdict) string {
	state := c.Store.Rules()
	space := state.Label(a.Space, c.Store.Me().ID)
	firstLine, _, _ := strings.Cut(a.Detail, "\n")
	switch {
	case v.Denied && v.Reach == approval.ThisTask && a.Scope.Goal:
		return "Denied this goal. Its steps go to other machines."
	case v.Denied && v.Reach == approval.ThisTask && !a.Scope.ID.IsZero():
		return "Denied this task, and ended its turn."
	case v.Denied:
		return "Denied: " + text.Clip(firstLine, 70)
	case v.Reach == approval.ThisTask && a.Scope.Goal:
		return "Allowed this goal's edits and sandboxed commands."
	case v.Reach == approval.ThisTask:
		return "Allowed this task's edits and sandboxed commands."
	case v.Reach == approval.ThisAsker:
		return "You trust " + strings.Join(state.Handles(a.Scope.Askers), " and ") + " in " + space + ", until you run untrust."
	case v.Reach == approval.ThisPrefix:
		return "Always allowed in " + space + ": " + strings.Join(a.Prefixes, " …, ") + " …"
	case v.Reach == approval.ThisCommand:
		return "Always allowed in " + space + ": " + text.Clip(firstLine, 70)
	}
	return "Allowed: " + text.Clip(firstLine, 70)
}

func approvals(t *team.Team) []api.Approval {
	rows := approvalRows(t, t.Agents.Approvals.Waiting())
	for _, h := range t.Agents.HandOffs() {
		rows = append(rows, api.Approval{
			ID: h.ID.Short(), Agent: h.From, Asker: t.Store.Me().Handle, Space: spaceName(t.Store.Rules(), h.Stream.Space, t.Store.Me().ID),
			Thread: h.Thread, Tool: "a hand-off to " + h.To, Detail: h.Answer,
		})
	}
	return rows
}

func approvalRows(t *team.Team, waiting []approval.Approval) []api.Approval {
	state, me, rows := t.Store.Rules(), t.Store.Me(), []api.Approval{}
	for _, a := range waiting {
		row := api.Approval{
			ID: a.ID, Agent: room.Speaker(me.Handle, a.Agent), Asker: state.Handle(a.Asker), Space: spaceName(state, a.Space, me.ID),
			Thread: a.Thread, Tool: a.Tool, Detail: a.Detail, Risk: a.Risk(), Request: a.Request, Host: a.Host,
			Notice: text.When(a.TellsOfAccount, approval.AccountNotice),
		}
		for _, action := range t.Agents.Card(a).Actions {
			if action.Ask == "" {
				row.Choices = append(row.Choices, api.Choice{Label: action.Label, Command: "teamroom " + action.Command + " " + strings.Join(action.Args, " ")})
			}
		}
		rows = append(rows, row)
	}
	return rows
}
