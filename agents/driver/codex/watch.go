package codex

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"teamroom/agents/driver"
)

// What Codex tells of its steps, its to-do list and its account, in the terms of driver.Watcher.

const (
	minutesInHour = 60
	minutesInDay  = 24 * minutesInHour
	minutesInWeek = 7 * minutesInDay
	fullPercent   = 100
	// mainLimit is the id of the limits that all models share.
	mainLimit = "codex"

	refusedByCodex = "Codex's own settings refused it"
)

var toDoStates = map[string]driver.ToDoState{"inProgress": driver.InProgress, "completed": driver.Done}

func toDoList(steps []planStep) []driver.ToDoItem {
	var list []driver.ToDoItem
	for _, step := range steps {
		list = append(list, driver.ToDoItem{Text: step.Step, State: cmp.Or(toDoStates[step.Status], driver.Pending)})
	}
	return list
}

// actionsOf returns what an item that has ended did, besides running a command.
func actionsOf(it item) []driver.Action {
	if it.Status == "declined" {
		if it.asked { // whoever refused has logged it
			return nil
		}
		return []driver.Action{{Kind: driver.Denied, Subject: it.subject(), Failure: refusedByCodex}}
	}
	switch it.Type {
	case "commandExecution":
		return readsOf(it)
	case "fileChange":
		var edits []driver.Action
		for _, change := range it.Changes {
			edits = append(edits, driver.Action{Kind: driver.Edited, Subject: cmp.Or(change.Kind.MovePath, change.Path), Failure: it.failure()})
		}
		return edits
	case "mcpToolCall":
		return []driver.Action{{Kind: driver.UsedTool, Subject: it.Server + "'s " + it.Tool, Failure: it.failure()}}
	case "imageView":
		return []driver.Action{{Kind: driver.Read, Subject: it.Path}}
	case "webSearch":
		return []driver.Action{{Kind: driver.UsedTool, Subject: strings.TrimSpace("web search " + it.Query)}}
	case "imageGeneration":
		return []driver.Action{{Kind: driver.UsedTool, Subject: "image generation", Failure: it.failure()}}
	}
	if len(it.startedSubagents()) > 0 {
		return []driver.Action{{Kind: driver.Subagent, Subject: cmp.Or(it.Prompt, path.Base(it.AgentPath))}}
	}
	return nil
}

// readsOf returns the parts of a command that Codex takes for reads and searches. It has no other way to read.
func readsOf(command item) []driver.Action {
	var actions []driver.Action
	for _, part := range command.CommandActions {
		switch part.Type {
		case "read":
			actions = append(actions, driver.Action{Kind: driver.Read, Subject: part.Path, Failure: command.failure()})
		case "search", "listFiles": // one that finds nothing also ends with an exit code of 1
			actions = append(actions, driver.Action{Kind: driver.Searched, Subject: cmp.Or(part.Query, part.Path, part.Command)})
		}
	}
	return actions
}

// subject names an item's command, or the first file of its edit.
func (it item) subject() string {
	if len(it.Changes) > 0 {
		return it.Changes[0].Path
	}
	return withoutShell(it.Command)
}

func (it item) failure() string {
	if it.Status != "failed" {
		return ""
	}
	return cmp.Or(it.Error.Message, "it failed")
}

// hookEnded logs a step that a hook has blocked, of which Codex makes no item.
func (s *steps) hookEnded(run hookRun) {
	if run.Status != "blocked" {
		return
	}
	var reasons []string
	for _, entry := range run.Entries {
		reasons = append(reasons, entry.Text)
	}
	subject := "a step that a " + run.EventName + " hook blocked"
	s.host.Did(driver.Action{Kind: driver.Denied, Subject: subject, Failure: strings.Join(reasons, " ")})
}

// accountState is what the model's provider has said of the owner's login and limits.
type accountState struct {
	host driver.Host
	// limitResets is when the last of the spent limits resets.
	limitResets   time.Time
	refusedLogins int
}

func (a *accountState) modelFailed(p notice) error {
	// A refused login is retried for long. Once may be a token's renewal.
	if p.Error.unauthorized() {
		a.refusedLogins++
	}
	if a.refusedLogins > 1 {
		return driver.ErrSignedOut
	}
	if p.WillRetry {
		a.host.Step("The model failed, so trying again")
	}
	return nil
}

func (a *accountState) limitsChanged(snapshot rateLimits) {
	var limits []driver.Limit
	for _, window := range []*limitWindow{snapshot.Primary, snapshot.Secondary} {
		if window == nil {
			continue
		}
		limit := driver.Limit{Name: periodName(window.WindowDurationMins), Used: min(1, window.UsedPercent/fullPercent)}
		if own := cmp.Or(snapshot.LimitName, snapshot.LimitID, mainLimit); own != mainLimit {
			limit.Name += " " + own
		}
		if window.ResetsAt != 0 {
			limit.Resets = time.Unix(window.ResetsAt, 0)
		}
		if limit.Used == 1 && limit.Resets.After(a.limitResets) {
			a.limitResets = limit.Resets
		}
		limits = append(limits, limit)
	}
	if len(limits) > 0 {
		a.host.Limits(limits)
	}
}

func periodName(minutes int) string {
	switch {
	case minutes == 0:
		return "usage"
	case minutes == minutesInWeek:
		return "weekly"
	case minutes == minutesInDay:
		return "daily"
	case minutes%minutesInDay == 0:
		return fmt.Sprintf("%d-day", minutes/minutesInDay)
	case minutes%minutesInHour == 0:
		return fmt.Sprintf("%d-hour", minutes/minutesInHour)
	}
	return fmt.Sprintf("%d-minute", minutes)
}
