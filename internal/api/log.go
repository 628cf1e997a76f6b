package api

import (
	"fmt"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// Log prints what the turns of a thread did.
var Log = Command[LogInput, TurnLog]{Spec{
	Name: "log", Slash: "log", Help: "Show what agents read, edited and ran in a thread",
	Example:    "teamroom log 3fa9\nteamroom log 7c01 --only --json",
	Repeatable: true, Slow: true,
}}.WithEffect(func(log TurnLog) Effect { return LogEffect{Log: log} })

// LogInput is a thread, or one turn of it.
type LogInput struct {
	ThreadInput
	Only bool `flag:"only" help:"show only the turn that the message ID started or ended"`
}

// LogEffect shows the logs that are the rows of a result.
type LogEffect struct {
	Log TurnLog
}

func (LogEffect) isEffect() {}

// TurnSummary is what an agent's answer says of its turn.
type TurnSummary struct {
	Model string `json:"model"`
	// Effort is empty where the turn had its owner's default.
	Effort  string          `json:"effort"`
	Seconds float64         `json:"seconds"`
	Steps   room.StepCounts `json:"steps"`
	// LimitResets is set if the agent's usage limit ended the turn.
	LimitResets *time.Time `json:"limit_resets,omitempty"`
}

// String is the model, the effort and the time: "opus · high · 1m 12s".
func (s TurnSummary) String() string {
	return dotted(text.Line(s.Model), text.Line(s.Effort), text.Elapsed(time.Duration(s.Seconds*float64(time.Second))))
}

// TurnLog is what one turn did.
type TurnLog struct {
	// ID is the request's, and Answer that of the turn's last message.
	ID      room.ID `json:"id"`
	Answer  room.ID `json:"answer"`
	Agent   string  `json:"agent"`
	Asker   string  `json:"asker"`
	Request string  `json:"request"`
	// Outcome is "queued" or "running" until it has ended.
	Outcome string       `json:"outcome"`
	Turn    *TurnSummary `json:"turn,omitempty"`
	Steps   []LogStep    `json:"steps"`
	// Note says what this log lacks, and why.
	Note string `json:"note,omitempty"`
}

// Heading says whose turn it was and how it went.
func (l TurnLog) Heading() string {
	heading := dotted(text.Line(l.Agent)+", asked by "+text.Line(l.Asker), text.Line(l.Outcome))
	if l.Turn == nil {
		return heading
	}
	return dotted(heading, l.Turn.String())
}

// String indents each step, and its output further, so that no output can pass for a step.
func (l TurnLog) String() string {
	const stepIndent, outputIndent = "  ", "    │ "
	lines := []string{l.ID.Short() + "  " + l.Heading(), stepIndent + "“" + text.Line(l.Request) + "”"}
	for _, step := range l.Steps {
		lines = append(lines, stepIndent+step.Mark()+" "+strings.ReplaceAll(step.Title(), "\n", "\n      "))
		if step.Output != "" {
			lines = append(lines, outputIndent+strings.ReplaceAll(step.Output, "\n", "\n"+outputIndent))
		}
	}
	if l.Note != "" {
		lines = append(lines, stepIndent+text.Line(l.Note))
	}
	return strings.Join(lines, "\n")
}

// StepKind is the sort of a LogStep.
type StepKind string

// The kinds of step. A note is a sentence about the log itself.
const (
	StepRead     StepKind = "read"
	StepSearched StepKind = "searched"
	StepEdited   StepKind = "edited"
	StepRan      StepKind = "ran"
	StepSubagent StepKind = "subagent"
	StepTool     StepKind = "tool"
	StepDenied   StepKind = "denied"
	StepNote     StepKind = "note"
)

// StepResult is how a LogStep went.
type StepResult string

// The results. That of a command is unknown if its agent gave no exit code.
const (
	StepSucceeded  StepResult = "succeeded"
	StepFailed     StepResult = "failed"
	StepRunning    StepResult = "running"
	StepEndedEarly StepResult = "ended early"
	StepUnknown    StepResult = "unknown"
)

// LogStep is one step of a turn. Its texts may be another machine's, and must be cleaned on their way to a screen.
type LogStep struct {
	Kind StepKind `json:"kind"`
	// Subject is the command, the path, the pattern, the subagent's task or the tool's name.
	Subject string     `json:"subject"`
	Result  StepResult `json:"result"`
	// DeniedBy is the agent's owner, or "teamroom". It is empty for what the agent's own program denied.
	DeniedBy string `json:"denied_by,omitempty"`
	// Exit and Seconds are a command's.
	Exit    *int    `json:"exit,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Output is what a command printed, or why another step failed or was denied.
	Output string `json:"output,omitempty"`
}

// Mark is one character for how the step went. A note has none, as it may be a command's line with its own.
func (s LogStep) Mark() string {
	switch {
	case s.Kind == StepNote:
		return " "
	case s.Kind == StepDenied:
		return "⊖"
	case s.Result == StepRunning:
		return "◐"
	case s.Result == StepFailed || s.Result == StepEndedEarly:
		return "✗"
	case s.Kind == StepRan && s.Result == StepSucceeded:
		return "✓"
	}
	return "·"
}

// Title says what the step was. That of a command has as many lines as the command.
func (s LogStep) Title() string {
	subject := text.Line(s.Subject)
	failed := text.When(s.Result == StepFailed, "failed")
	switch s.Kind {
	case StepRan:
		return dotted(s.Subject, s.ending(), fmt.Sprintf("%.1fs", s.Seconds))
	case StepDenied:
		return "Denied" + text.When(s.DeniedBy != "", " by "+text.Line(s.DeniedBy)) + text.When(subject != "", ": "+s.Subject)
	case StepRead:
		return dotted("Read "+subject, failed)
	case StepEdited:
		return dotted("Edited "+subject, failed)
	case StepSearched:
		return dotted(strings.TrimSpace("Searched "+subject), failed)
	case StepSubagent:
		return dotted("Subagent: "+subject, failed)
	case StepTool:
		return dotted("Used "+subject, failed)
	}
	return subject
}

// ending says how a command ended, if that is known.
func (s LogStep) ending() string {
	if s.Exit != nil {
		return fmt.Sprint("exit ", *s.Exit)
	}
	return text.When(s.Result != StepUnknown, string(s.Result))
}
