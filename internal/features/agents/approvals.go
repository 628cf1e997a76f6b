package agents

import (
	"cmp"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

const (
	// maxReason is how many columns of a denial's reason the agent is told.
	maxReason = 4000
	// maxEchoed is how many columns of a step are repeated to the owner who has answered it.
	maxEchoed = 70
)

func (d Deps) registerApprovals(r *serve.Registry) {
	serve.List(r, api.Approvals, func(*serve.Request, api.None) ([]api.Approval, error) { return d.waitingRows(), nil })
	serve.Do(r, api.Allow, d.allow)
	serve.Do(r, api.Deny, d.deny)
	serve.Do(r, api.HandOff, d.answerHandOff)
	r.Cards.AddAt(20, "agents", d.cards)
	r.Inbox.Add("approvals", d.inbox)
	r.TeamGlance.Add("approvals", func(glance *api.Glance) error {
		glance.Approvals += len(d.waitingRows())
		return nil
	})
	r.Completers.Add(string(api.OfApproval), func(*serve.Request, string) ([]string, error) {
		var ids []string
		for _, waiting := range d.Agents.Approvals.Waiting() {
			ids = append(ids, waiting.ID)
		}
		return ids, nil
	})
}

// waitingRows lists the approvals and the hand-offs that wait for the owner.
func (d Deps) waitingRows() []api.Approval {
	state := d.Store.Rules()
	owner := d.Store.Me()
	all := []api.Approval{}
	for _, waiting := range d.Agents.Approvals.Waiting() {
		all = append(all, rows.Approval(state, owner, waiting))
	}
	for _, handOff := range d.Agents.HandOffs() {
		all = append(all, api.Approval{
			ID:     handOff.ID.Short(),
			Agent:  handOff.From,
			Asker:  owner.Handle,
			Space:  spaces.Name(state, handOff.Stream.Space, owner.ID),
			Thread: handOff.Thread,
			Tool:   "a hand-off to " + handOff.To,
			Detail: handOff.Answer,
		})
	}
	return all
}

func (d Deps) inbox() []api.InboxItem {
	var items []api.InboxItem
	for _, waiting := range d.Agents.Approvals.Waiting() {
		row := rows.Approval(d.Store.Rules(), d.Store.Me(), waiting)
		items = append(items, api.InboxItem{
			Reason: "approval",
			ID:     row.ID,
			Space:  row.Space,
			Thread: row.Thread,
			Author: row.Agent,
			Text:   row.Detail,
			Time:   waiting.Since,
			Unread: true,
			Open:   api.OpenCard(row.ID),
		})
	}
	return items
}

func (d Deps) allow(req *serve.Request, in api.AllowInput) error {
	reach, err := reachOf(in)
	if err != nil {
		return err
	}
	return d.answer(req, approval.Verdict{ID: in.ID, Reach: reach})
}

// reachOf reads how far a yes goes from its flags.
func reachOf(in api.AllowInput) (approval.Reach, error) {
	var given []approval.Reach
	add := func(isSet bool, reach approval.Reach) {
		if isSet {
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

func (d Deps) deny(req *serve.Request, in api.DenyInput) error {
	if in.Turn && in.Reason != "" {
		return api.UsageError("--turn ends the turn, so the agent would not hear a reason; say it in the thread")
	}
	verdict := approval.Verdict{ID: in.ID, Denied: true, Reason: text.Clip(in.Reason, maxReason)}
	if in.Turn {
		verdict.Reach = approval.ThisTask
	}
	return d.answer(req, verdict)
}

func (d Deps) answer(req *serve.Request, verdict approval.Verdict) error {
	answered, wasHandOff, err := d.Agents.Answer(verdict)
	if err != nil || wasHandOff {
		return err
	}
	req.Hint(d.describeVerdict(answered, verdict))
	return nil
}

// describeVerdict tells the owner what they have allowed or denied.
func (d Deps) describeVerdict(answered approval.Approval, verdict approval.Verdict) string {
	state := d.Store.Rules()
	space := state.Label(answered.Space, d.Store.Me().ID)
	firstLine, _, _ := strings.Cut(answered.Detail, "\n")
	step := text.Clip(firstLine, maxEchoed)
	switch {
	case verdict.Denied && verdict.Reach == approval.ThisTask && answered.Scope.Goal:
		return "Denied this goal. Its steps go to other machines."
	case verdict.Denied && verdict.Reach == approval.ThisTask && !answered.Scope.ID.IsZero():
		return "Denied this task, and ended its turn."
	case verdict.Denied:
		return "Denied: " + step
	case verdict.Reach == approval.ThisTask:
		return "Allowed this " + answered.Scope.Noun() + "'s edits and sandboxed commands."
	case verdict.Reach == approval.ThisAsker:
		return "You trust " + strings.Join(state.Handles(answered.Scope.Askers), " and ") + " in " + space + ", until you run untrust."
	case verdict.Reach == approval.ThisPrefix:
		return "Always allowed in " + space + ": " + strings.Join(answered.Prefixes, " …, ") + " …"
	case verdict.Reach == approval.ThisCommand:
		return "Always allowed in " + space + ": " + step
	}
	return "Allowed: " + step
}

func (d Deps) answerHandOff(_ *serve.Request, in api.HandOffInput) error {
	answer := cmp.Or(agents.HandOffAnswer(in.How), agents.HandOffOnce)
	if !slices.Contains([]agents.HandOffAnswer{agents.HandOffOnce, agents.HandOffAlways, agents.HandOffNo}, answer) {
		return api.UsageError("give once, always or no")
	}
	return d.Store.Update(func(tx *store.Tx) error { return agents.AnswerHandOff(tx, in.ID, answer) })
}
