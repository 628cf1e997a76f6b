package rows

import (
	"slices"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/worklog"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// TurnSummary returns what a message says of the turn that it ends, or nil if it says nothing.
func TurnSummary(summary *room.TurnSummary) *api.TurnSummary {
	const maxName = 200
	if summary == nil {
		return nil
	}
	row := &api.TurnSummary{
		Model: text.Head(summary.Model, maxName), Effort: text.Head(summary.Effort, maxName),
		Seconds: seconds(summary.Time), Steps: summary.Steps,
	}
	resets := time.Unix(summary.LimitResets, 0)
	if summary.LimitResets > 0 && summary.LimitResets < lastJSONSecond {
		row.LimitResets = &resets
	}
	return row
}

// lastJSONSecond is a Unix time within the years that JSON can have. A later one, from a peer, would fail a whole listing.
const lastJSONSecond = 200_000_000_000

func seconds(d time.Duration) float64 { return max(0, d).Round(time.Millisecond).Seconds() }

// LogSteps returns the steps of a turn's log.
func LogSteps(log worklog.Log) []api.LogStep {
	all := []api.LogStep{}
	for _, step := range log.Steps {
		row := api.LogStep{
			Kind: api.StepKind(step.Kind), Subject: step.Subject, Result: resultOf(step), DeniedBy: step.DeniedBy,
			Seconds: seconds(step.Time), Output: step.Output,
		}
		if step.Kind == worklog.Ran && !step.Running && step.Exit >= 0 {
			row.Exit = &step.Exit
		}
		all = append(all, row)
	}
	return all
}

func resultOf(step worklog.Step) api.StepResult {
	switch {
	case step.Running:
		return api.StepRunning
	case step.Failed || step.Exit > 0 || step.Kind == driver.Denied:
		return api.StepFailed
	case step.Exit == driver.Killed:
		return api.StepEndedEarly
	case step.Exit < 0:
		return api.StepUnknown
	}
	return api.StepSucceeded
}

func toDoRow(toDo agents.ToDo) api.ToDo {
	row := api.ToDo{Done: toDo.Done, Total: toDo.Total}
	for _, item := range toDo.Items {
		row.Items = append(row.Items, api.ToDoItem{Text: item.Text, State: api.ToDoState(item.State)})
	}
	return row
}

// quotaRow is nil if the agent has told nothing of what it has left.
func quotaRow(quota agents.Quota) *api.Quota {
	knowsContext := slices.ContainsFunc(quota.Contexts, func(use agents.ContextUse) bool { return use.Tokens > 0 })
	if !knowsContext && len(quota.Limits) == 0 {
		return nil
	}
	row := &api.Quota{Contexts: []api.ContextUse{}, Limits: []api.UsageLimit{}}
	for _, use := range quota.Contexts {
		row.Contexts = append(row.Contexts, api.ContextUse{Place: api.Place(use.Thread), Tokens: use.Tokens, Size: use.Size})
	}
	for _, limit := range quota.Limits {
		row.Limits = append(row.Limits, api.UsageLimit{Name: limit.Name, Used: limit.Used, Resets: limit.Resets})
	}
	return row
}
