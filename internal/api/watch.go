package api

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/text"
)

// This file has the rows that show how an agent's work goes, and what it has left.

// ToDo is the part of an agent's to-do list that is around the item at which it works.
type ToDo struct {
	Items []ToDoItem `json:"items"`
	// Done and Total count the items of the whole list.
	Done  int `json:"done"`
	Total int `json:"total"`
}

// ToDoState is how far a ToDoItem is.
type ToDoState string

// The states of a to-do item, besides that it is pending.
const (
	ToDoInProgress ToDoState = "in progress"
	ToDoDone       ToDoState = "done"
)

// ToDoItem is a line of a to-do list.
type ToDoItem struct {
	Text  string    `json:"text"`
	State ToDoState `json:"state"`
}

func (i ToDoItem) String() string {
	mark := "○"
	switch i.State {
	case ToDoDone:
		mark = "✓"
	case ToDoInProgress:
		mark = "●"
	}
	return mark + " " + text.Line(i.Text)
}

// Ticks reports whether the turn is at work, and so shows its time so far.
func (t Turn) Ticks() bool { return t.State == AgentWorking && !t.Since.IsZero() }

// Progress is the turn's time so far, and how much of its to-do list is done: "41s · 2/5". It may be empty.
func (t Turn) Progress(now time.Time) string {
	return dotted(
		text.When(t.Ticks(), text.Elapsed(now.Sub(t.Since))),
		text.When(t.ToDo.Total > 0, fmt.Sprintf("%d/%d", t.ToDo.Done, t.ToDo.Total)))
}

// Doing is the turn's step and its Progress.
func (t Turn) Doing(now time.Time) string { return dotted(text.Line(t.Step), t.Progress(now)) }

// Current returns the turn whose step is the agent's.
func (a Agent) Current() (Turn, bool) {
	index := slices.IndexFunc(a.Turns, func(turn Turn) bool { return turn.Step == a.Step })
	if index < 0 {
		return Turn{}, false
	}
	return a.Turns[index], true
}

// AtLimit reports whether the agent's usage limit is reached, and has not reset.
func (a Agent) AtLimit(now time.Time) bool { return a.LimitedUntil != nil && a.LimitedUntil.After(now) }

// Doing says what the agent does, and that it is at its usage limit. It is empty if neither holds.
func (a Agent) Doing(now time.Time) string {
	turn, _ := a.Current()
	if !a.AtLimit(now) {
		return turn.Doing(now)
	}
	return dotted(turn.Doing(now), "at its usage limit, so passed over until "+Upcoming(*a.LimitedUntil, now))
}

// Quota is what an agent has left. Only its owner is shown it.
type Quota struct {
	// Contexts is that of its newest conversations, the newest first.
	Contexts []ContextUse `json:"contexts"`
	Limits   []UsageLimit `json:"limits"`
}

// ContextUse is how much of its model's context the conversation of a thread takes. Either number is 0 if unknown.
type ContextUse struct {
	Place
	Tokens int `json:"tokens"`
	Size   int `json:"size"`
}

func (c ContextUse) String() string {
	if c.Size <= 0 {
		return text.Count(c.Tokens, "token", "tokens") + " of context used"
	}
	return "context " + percentLeft(float64(c.Tokens)/float64(c.Size))
}

// UsageLimit is one limit of the owner's account.
type UsageLimit struct {
	// Name is its period, and Used the part that is spent, from 0 to 1.
	Name   string    `json:"name"`
	Used   float64   `json:"used"`
	Resets time.Time `json:"resets,omitzero"`
}

// Left says how much of the limit is left, and when it resets.
func (l UsageLimit) Left(now time.Time) string {
	return percentLeft(l.Used) + text.When(!l.Resets.IsZero(), ", resets "+Upcoming(l.Resets, now))
}

func percentLeft(used float64) string {
	return fmt.Sprintf("%.0f%% left", math.Round(100*max(0, 1-used)))
}

// In says what is left of a thread's context and of each limit. It is empty unless the agent has worked there. The quota may be nil.
func (q *Quota) In(place Place, now time.Time) []string {
	if q == nil {
		return nil
	}
	index := slices.IndexFunc(q.Contexts, func(context ContextUse) bool { return context.Place == place })
	if index < 0 {
		return nil
	}
	return q.describe(q.Contexts[index], now)
}

// Newest is In for the agent's newest conversation, if it has had one.
func (q *Quota) Newest(now time.Time) []string {
	switch {
	case q == nil:
		return nil
	case len(q.Contexts) == 0:
		return q.describe(ContextUse{}, now)
	}
	return q.describe(q.Contexts[0], now)
}

func (q *Quota) describe(context ContextUse, now time.Time) []string {
	var parts []string
	if context.Tokens > 0 {
		parts = append(parts, context.String())
	}
	for _, limit := range q.Limits {
		if limit.Resets.IsZero() || limit.Resets.After(now) {
			parts = append(parts, text.Line(limit.Name)+" limit "+limit.Left(now))
		}
	}
	return parts
}

// Upcoming is a time to come in this machine's zone, as briefly as its distance allows.
func Upcoming(at, now time.Time) string {
	const withinTheWeek = 6 * 24 * time.Hour
	at = at.Local()
	switch {
	case at.Format(time.DateOnly) == now.Local().Format(time.DateOnly):
		return at.Format("15:04")
	case at.After(now) && at.Sub(now) < withinTheWeek:
		return at.Format("Mon 15:04")
	}
	return at.Format("2 Jan 15:04")
}

// dotted joins those of some parts that are not empty.
func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), " · ")
}
