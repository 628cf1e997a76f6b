package harness

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
)

// AsAgent returns the machine with the client of an agent that was started by hand, in a coding session with an id.
func (m *Machine) AsAgent(name, session string) *Machine {
	agent := *m
	agent.Client.Agent = name
	agent.Client.Session = session
	return &agent
}

// AddSession makes the transcript of a Claude Code session in a folder, with one turn. Its id ends in eight hexadecimal digits.
// The daemon looks for transcripts only every few seconds, so a test adds its sessions before it lists any.
func (m *Machine) AddSession(ending, folder, ask string) (id string) {
	m.t.Helper()
	id = "00000000-0000-0000-0000-0000" + ending
	quoted := func(text string) []byte { return crew.Must(json.Marshal(text))(m.t) }
	line := fmt.Sprintf(`{"type":"user","timestamp":%q,"cwd":%s,"message":{"content":%s}}`,
		time.Now().Format(time.RFC3339), quoted(folder), quoted(ask))
	m.Write(".claude/projects/project/"+id+".jsonl", line+"\n")
	return id
}

// Begin runs a command that waits. The function that it returns waits for its end, and gives its hints, a line each.
func Begin[In, Out any](m *Machine, command api.Command[In, Out], in In) (wait func() (hints string, err error)) {
	var hints []string
	client := m.Client
	client.Hint = func(hint string) { hints = append(hints, hint) }
	ended := make(chan error, 1)
	go func() {
		_, err := command.List(m.t.Context(), client, in)
		ended <- err
	}()
	return func() (string, error) {
		err := <-ended
		return strings.Join(hints, "\n"), err
	}
}

// Refused is Machine.Refuse for a command that cannot be typed, such as an agent's tool.
func Refused[In, Out any](m *Machine, command api.Command[In, Out], in In, want string) {
	m.t.Helper()
	rows, err := command.List(m.t.Context(), m.Client, in)
	if err == nil || !strings.Contains(err.Error(), want) {
		m.t.Errorf("%s %+v gave %+v and ended with %v, want an error with %q", command.Name, in, rows, err, want)
	}
}

// NextApproval waits until something needs the owner's approval, and returns the oldest that does.
func (m *Machine) NextApproval() api.Approval {
	m.t.Helper()
	var waiting []api.Approval
	await.That(m.t, "an approval", func() bool {
		waiting = List(m, api.Approvals, api.None{})
		return len(waiting) > 0
	})
	return waiting[0]
}
