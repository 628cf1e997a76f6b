package room

import (
	"fmt"
	"strings"
	"time"
)

// TurnSummary is what an agent's answer, or the notice in its place, says of its turn.
type TurnSummary struct {
	// Effort is empty where the turn had its owner's default.
	Model  string        `cbor:"1,keyasint,omitempty"`
	Effort string        `cbor:"2,keyasint,omitempty"`
	Time   time.Duration `cbor:"3,keyasint,omitzero"`
	Steps  StepCounts    `cbor:"4,keyasint,omitzero"`
	// HasLog says that the message's last file is the turn's log, which is no attachment.
	HasLog bool `cbor:"5,keyasint,omitzero"`
	// LimitResets is set if the agent's usage limit ended the turn, and it is known when that resets. It is in Unix seconds.
	LimitResets int64 `cbor:"6,keyasint,omitzero"`
}

// SplitLog returns the message without its turn's log among its files, and that log if it has one.
func (m Message) SplitLog() (Message, *File) {
	if m.Summary == nil || !m.Summary.HasLog || len(m.Files) == 0 {
		return m, nil
	}
	last := len(m.Files) - 1
	log := m.Files[last]
	m.Files = m.Files[:last:last]
	return m, &log
}

// StepCounts counts what a turn did. Read and Edited count files, and Failed those of its commands that failed.
type StepCounts struct {
	Read      int `cbor:"1,keyasint,omitzero" json:"read"`
	Edited    int `cbor:"2,keyasint,omitzero" json:"edited"`
	Ran       int `cbor:"3,keyasint,omitzero" json:"ran"`
	Failed    int `cbor:"4,keyasint,omitzero" json:"failed"`
	Denied    int `cbor:"5,keyasint,omitzero" json:"denied"`
	Searched  int `cbor:"6,keyasint,omitzero" json:"searched"`
	Subagents int `cbor:"7,keyasint,omitzero" json:"subagents"`
	Tools     int `cbor:"8,keyasint,omitzero" json:"tools"`
}

// String is the counts as one line: "Read 4 files, edited 2, ran 3". It is empty if all are zero.
func (c StepCounts) String() string {
	// Each part has its wording as the start of the line, in the singular and the plural, and then for further on.
	parts := []struct {
		count                 int
		one, many, subsequent string
	}{
		{c.Read, "Read %d file", "Read %d files", ""},
		{c.Edited, "Edited %d file", "Edited %d files", "edited %d"},
		{c.Ran, "Ran %d command", "Ran %d commands", "ran %d"},
		{c.Failed, "%d command failed", "%d commands failed", "%d failed"},
		{c.Denied, "%d step denied", "%d steps denied", "%d denied"},
		{c.Searched, "%d search", "%d searches", ""},
		{c.Subagents, "%d subagent", "%d subagents", ""},
		{c.Tools, "%d tool call", "%d tool calls", ""},
	}
	var worded []string
	for _, part := range parts {
		switch {
		case part.count <= 0:
		case len(worded) > 0 && part.subsequent != "":
			worded = append(worded, fmt.Sprintf(part.subsequent, part.count))
		case part.count == 1:
			worded = append(worded, fmt.Sprintf(part.one, part.count))
		default:
			worded = append(worded, fmt.Sprintf(part.many, part.count))
		}
	}
	return strings.Join(worded, ", ")
}
