package driver

import "time"

// Watcher is the part of a Host that shows people what an agent does and has left.
type Watcher interface {
	// Did adds a step that has ended to the turn's log, whether the agent or one of its subagents took it.
	// Commands are told by Began and Ended instead, and what Permit has refused is logged by the host.
	Did(Action)
	// ToDo gives the agent's whole to-do list, each time that it changes.
	ToDo([]ToDoItem)
	// ContextUsed tells how many tokens of the model's context the conversation takes, and how many fit. The size is 0 if unknown.
	ContextUsed(tokens, size int)
	// Limits tells how the usage limits of the account stand. A limit that is left out has not changed.
	Limits([]Limit)
}

// ActionKind is the sort of an Action.
type ActionKind string

// The kinds of action.
const (
	Read     ActionKind = "read"
	Searched ActionKind = "searched"
	Edited   ActionKind = "edited"
	Subagent ActionKind = "subagent"
	UsedTool ActionKind = "tool"
	// Denied is a step that the agent's own program or one of the driver's guards refused, without asking the host.
	Denied ActionKind = "denied"
)

// Action is a step of an agent's that is no command.
type Action struct {
	Kind ActionKind
	// Subject is the file's path, the pattern, the subagent's task or the tool's name. The host shortens a path and masks secrets.
	Subject string
	// Failure says why the step failed or was denied, if it was.
	Failure string
}

// ToDoState is how far a ToDoItem is.
type ToDoState string

// The states of a to-do item.
const (
	Pending    ToDoState = "pending"
	InProgress ToDoState = "in progress"
	Done       ToDoState = "done"
)

// ToDoItem is a line of an agent's to-do list.
type ToDoItem struct {
	Text  string
	State ToDoState
}

// Limit is one usage limit of an account.
type Limit struct {
	// Name is its period as people say it, such as "5-hour" or "weekly".
	Name string
	// Used is the part that is spent, from 0 to 1.
	Used float64
	// Resets is zero if unknown.
	Resets time.Time
}

// LimitReached is the error of a turn that its account's usage limit has ended.
type LimitReached struct {
	// Resets is zero if unknown. Details is the provider's own words, which only the owner may see.
	Resets  time.Time
	Details string
}

func (l LimitReached) Error() string { return l.Unwrap().Error() }

func (l LimitReached) Unwrap() error {
	return DetailedFailure{Cause: "its owner's account has reached its usage limit", Details: l.Details}
}
