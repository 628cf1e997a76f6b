package story

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
)

// Command returns a teamroom command that has not started.
func (m *Machine) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(m.Program, args...)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	return cmd
}

// Result is how a command ended.
type Result struct {
	Out, Err string
	Code     int
}

// Begin starts a command, and returns a function that waits for it.
func (m *Machine) Begin(cmd *exec.Cmd) (wait func() Result) {
	var out, errOut bytes.Buffer
	if cmd.Stderr = &errOut; cmd.Stdout == nil {
		cmd.Stdout = &out
	}
	if m.user != nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: m.user}
	}
	err := m.within(cmd.Start)
	return func() Result {
		if err == nil {
			err = cmd.Wait()
		}
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			return Result{Err: err.Error(), Code: -1}
		}
		return Result{strings.TrimSuffix(out.String(), "\n"), errOut.String(), cmd.ProcessState.ExitCode()}
	}
}

// Try runs a command.
func (m *Machine) Try(args ...string) Result { return m.Begin(m.Command(args...))() }

// Run runs a command that must succeed, and returns its output.
func (m *Machine) Run(args ...string) string {
	m.t.Helper()
	r := m.Try(args...)
	if r.Code != 0 {
		m.t.Fatalf("%s: teamroom %.200q exited with %d: %s", m.Name, args, r.Code, r.Err)
	}
	return r.Out
}

// Refused runs a command that must fail with one line that holds a text.
func (m *Machine) Refused(text string, args ...string) {
	m.t.Helper()
	if r := m.Try(args...); r.Code != 1 || !strings.Contains(r.Err, text) || strings.Count(r.Err, "\n") != 1 {
		m.t.Fatalf("%s: teamroom %.200q: want exit 1 and one line with %q, got %+v", m.Name, args, text, r)
	}
}

// Call runs a command that must succeed without a process, which is quicker.
func Call[In, Out any](m *Machine, cmd api.Command[In, Out], in In) Out {
	m.t.Helper()
	out, err := cmd.Call(m.t.Context(), m.Client(), in)
	if err != nil {
		m.t.Fatalf("%s: %s: %v", m.Name, cmd.Name, err)
	}
	return out
}

// Rows runs a command with --json.
func Rows[T any](m *Machine, args ...string) (rows []T) {
	m.t.Helper()
	for line := range strings.Lines(m.Run(append(args, "--json")...)) {
		var row T
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			m.t.Fatalf("%q: %v", line, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// Await runs a command with --json until a row satisfies ok, and returns that.
func Await[T any](m *Machine, ok func(T) bool, args ...string) T {
	m.t.Helper()
	var rows []T
	if !await.Until(func() bool { rows = Rows[T](m, args...); return slices.ContainsFunc(rows, ok) }) {
		m.t.Fatalf("%s: teamroom %q never gave the awaited row: %+v", m.Name, args, rows)
	}
	return rows[slices.IndexFunc(rows, ok)]
}

// AwaitPresence waits until this machine sees a person so.
func (m *Machine) AwaitPresence(name string, presence api.Presence) {
	m.t.Helper()
	Await(m, func(p api.Member) bool { return p.Name == name && p.Presence == presence }, "members")
}

// AwaitText waits for a message that holds a text, in a space or its threads.
func (m *Machine) AwaitText(space, text string) api.Message {
	m.t.Helper()
	Await(m, func(s api.Space) bool { return s.Name == space }, "space", "list")
	return Await(m, func(msg api.Message) bool { return strings.Contains(msg.Text, text) }, "read", "--space", space, "--all")
}

// AwaitRefusal waits until a command that adds nothing new is refused with a text.
func (m *Machine) AwaitRefusal(text string, args ...string) {
	m.t.Helper()
	var r Result
	if !await.Until(func() bool { r = m.Try(args...); return r.Code == 1 && strings.Contains(r.Err, text) }) {
		m.t.Fatalf("%s: teamroom %q was never refused with %q: %+v", m.Name, args, text, r)
	}
}

// AwaitOutput waits until a command prints a text, however it ends.
func (m *Machine) AwaitOutput(text string, args ...string) {
	m.t.Helper()
	var r Result
	if !await.Until(func() bool { r = m.Try(args...); return strings.Contains(r.Out, text) }) {
		m.t.Fatalf("%s: teamroom %q never printed %q: %+v", m.Name, args, text, r)
	}
}
