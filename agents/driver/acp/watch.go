package acp

import (
	"cmp"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
)

// What an agent tells of its steps, its to-do list and its context, in the terms of driver.Watcher.

// toDoEntry is a line of the protocol's plan, and of the arguments of OpenCode's tool for that.
type toDoEntry struct{ Content, Status string }

var toDoStates = map[string]driver.ToDoState{"in_progress": driver.InProgress, "completed": driver.Done}

func toDoList(entries []toDoEntry) []driver.ToDoItem {
	var list []driver.ToDoItem
	for _, entry := range entries {
		if entry.Status != "cancelled" {
			list = append(list, driver.ToDoItem{Text: entry.Content, State: cmp.Or(toDoStates[entry.Status], driver.Pending)})
		}
	}
	return list
}

func (c *conversation) updatePlan(update json.RawMessage) error {
	var plan struct{ Entries []toDoEntry }
	if err := json.Unmarshal(update, &plan); err != nil {
		return err
	}
	c.host.ToDo(toDoList(plan.Entries))
	return nil
}

func (c *conversation) updateUsage(update json.RawMessage) error {
	var usage struct {
		Used, Size int
		Cost       sdk.Cost
	}
	if err := json.Unmarshal(update, &usage); err != nil {
		return err
	}
	c.host.ContextUsed(usage.Used, usage.Size)
	if usage.Cost.Currency == "USD" {
		c.cost = usage.Cost.Amount
	}
	return nil
}
