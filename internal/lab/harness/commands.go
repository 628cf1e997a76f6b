package harness

import (
	"errors"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
)

// Try runs a command as it is typed in a shell after "teamroom". It returns the hints and plain rows, a line each.
func (m *Machine) Try(line string) (string, error) {
	command, err := api.ParseLine(line)
	if err != nil {
		return "", err
	}
	var lines []string
	client := m.Client
	client.Hint = func(hint string) { lines = append(lines, hint) }
	err = command.Run(m.t.Context(), client, func(row api.Row) error {
		lines = append(lines, row.Plain)
		return nil
	})
	return strings.Join(lines, "\n"), err
}

// Run is Try for a command that must work.
func (m *Machine) Run(line string) string {
	m.t.Helper()
	out, err := m.Try(line)
	if err != nil {
		m.t.Fatalf("%s: %v", line, err)
	}
	return out
}

// Expect runs a command that must work, and whose output must hold each of some texts.
func (m *Machine) Expect(line string, wanted ...string) {
	m.t.Helper()
	out := m.Run(line)
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			m.t.Errorf("%s printed\n%s\nwhich lacks %q", line, out, want)
		}
	}
}

// Refuse runs a command that must fail, or ask a question, with a text in its words.
func (m *Machine) Refuse(line, want string) {
	m.t.Helper()
	out, err := m.Try(line)
	if err == nil || !strings.Contains(err.Error(), want) {
		m.t.Errorf("%s printed %q and ended with %v, want an error with %q", line, out, err, want)
	}
}

// Call runs a command that must work, and returns its row.
func Call[In, Out any](m *Machine, command api.Command[In, Out], in In) Out {
	m.t.Helper()
	return crew.Must(command.Call(m.t.Context(), m.Client, in))(m.t)
}

// List runs a command that must work, and returns its rows.
func List[In, Out any](m *Machine, command api.Command[In, Out], in In) []Out {
	m.t.Helper()
	return crew.Must(command.List(m.t.Context(), m.Client, in))(m.t)
}

// First returns the first row of a command that goes on watching.
func First[In, Out any](m *Machine, command api.Command[In, Out], in In) (first Out) {
	m.t.Helper()
	enough := errors.New("one row is enough")
	err := command.Stream(m.t.Context(), m.Client, in, func(row Out) error {
		first = row
		return enough
	})
	if !errors.Is(err, enough) {
		m.t.Fatalf("%s gave no row: %v", command.Name, err)
	}
	return first
}

// Say sends a text where the client is, and returns the message's id.
func (m *Machine) Say(text string) string {
	m.t.Helper()
	return Call(m, api.Say, api.SayInput{Text: text}).ID.String()
}
