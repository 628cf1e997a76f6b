// Package worklog is the log of what a turn did: its reads, searches, edits, subagents and denials, and its commands with their output.
//
// A [Recorder] takes the steps as they end, and holds them in memory within fixed bounds. It masks them only when they are
// read, so a secret that the turn comes to know late is masked in its early steps too. [Encode] makes a file of them.
package worklog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"teamroom/agents/driver"
)

const (
	// FileName is the name of a log as the file of a message.
	FileName = "turn-log.json"
	// MaxFileSize is more than the file of any Recorder's steps. A larger one is not fetched.
	MaxFileSize = 16 << 20
)

// The kinds of step, besides those of a driver's actions.
const (
	Ran driver.ActionKind = "ran"
	// Note is a sentence about the log itself, such as where steps were left out.
	Note driver.ActionKind = "note"
)

// Step is one line of a log.
type Step struct {
	Kind driver.ActionKind `json:"kind"`
	// Subject is the command, the path, the pattern, the subagent's task or the tool's name.
	Subject string `json:"subject"`
	// Failed says that a step which is no command did not succeed.
	Failed bool `json:"failed,omitempty"`
	// DeniedBy is the owner's handle, or "teamroom". It is empty for what the agent's own program denied.
	DeniedBy string `json:"denied_by,omitempty"`
	// Exit, Time and Running are a command's.
	Exit    int           `json:"exit,omitzero"`
	Time    time.Duration `json:"nanoseconds,omitzero"`
	Running bool          `json:"running,omitempty"`
	// Output is what a command printed, or why another step failed or was denied.
	Output string `json:"output,omitempty"`
}

// Log is a turn's steps, in the order in which they began.
type Log struct {
	Steps []Step `json:"steps"`
	// Withheld says that the turn was its owner's own, and that this is the log without what only they may see.
	Withheld bool `json:"withheld,omitempty"`
}

// Encode returns a log as a file.
func Encode(log Log) ([]byte, error) {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(log)
	return file.Bytes(), err
}

// Decode reads a file that may be another machine's.
func Decode(file []byte) (Log, error) {
	var log Log
	if err := json.Unmarshal(file, &log); err != nil {
		return Log{}, fmt.Errorf("it is not a turn's log: %w", err)
	}
	log.Steps = log.Steps[:min(len(log.Steps), 2*maxSteps)]
	return log, nil
}
