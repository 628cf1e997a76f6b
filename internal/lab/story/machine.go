package story

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/daemon"
	"teamroom/internal/lab/await"
	labnet "teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
	"teamroom/internal/proc"
	"teamroom/sync/tailnet"
)

// Machine is one person's computer.
type Machine struct {
	Name string
	Home string
	// Dir is where commands run, and Program what they run.
	Dir, Program string
	Env          proc.Env
	// Net is set if the daemon runs within the test, on an in-process tailnet.
	Net *tailnet.Tailnet

	t      testing.TB
	within func(func() error) error
	stop   func()
}

// Alone returns a machine with no Tailscale. Its commands start its daemon.
func Alone(t testing.TB, name string) *Machine {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := &Machine{Name: name, Home: home, Dir: home, Program: Binary(), t: t, within: func(f func() error) error { return f() }}
	user, _, _ := strings.Cut(name, "-")
	m.Env = append(Env(home), "USER="+user)
	t.Cleanup(m.finish)
	return m
}

// Networked returns machines on an in-process tailnet, their daemons running.
func Networked(t testing.TB, names ...string) []*Machine {
	t.Helper()
	machines := make([]*Machine, len(names))
	for i, node := range labnet.InProcess(t, names...) {
		machines[i] = Alone(t, names[i])
		machines[i].Net = node
		machines[i].Start()
	}
	return machines
}

// Team has the first machine invite all the others, and waits until they meet.
func Team(machines ...*Machine) {
	founder := machines[0]
	founder.t.Helper()
	founder.Run("init", "--team-name", "acme")
	for _, m := range machines[1:] {
		m.Run("join", founder.Run("invite", m.Name))
	}
	for _, m := range machines {
		for _, other := range machines {
			m.AwaitPresence(other.Name, api.Here)
		}
	}
}

// State is a path in the machine's teamroom folder.
func (m *Machine) State(path ...string) string {
	home, _ := daemon.HomeOf(m.Env)
	return filepath.Join(append([]string{string(home)}, path...)...)
}

// Start starts the machine's daemon.
func (m *Machine) Start() {
	m.t.Helper()
	if m.Net == nil {
		m.Run("status")
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	// No client is newer than this build, so none replaces it.
	options := daemon.Options{Home: daemon.Home(m.State()), Env: m.Env, Build: api.Build{Version: "v999.0.0"}, Tailnet: m.Net}
	go func() { done <- daemon.Run(ctx, options) }()
	m.stop = func() {
		cancel()
		if err := <-done; err != nil {
			m.t.Errorf("%s's daemon: %v", m.Name, err)
		}
	}
	await.That(m.t, m.Name+"'s daemon", func() bool {
		_, err := api.Ping.Call(ctx, m.Client(), api.None{})
		return err == nil || len(done) > 0
	})
}

// Stop stops the machine's daemon.
func (m *Machine) Stop() {
	m.t.Helper()
	if m.Net == nil {
		m.Run("daemon", "stop")
	} else if m.stop != nil {
		m.stop()
		m.stop = nil
	}
}

// Kill ends the machine's daemon as kill -9 does, if one runs.
func (m *Machine) Kill() {
	if d, err := api.Ping.Call(context.Background(), m.Client(), api.None{}); err == nil && m.Net == nil {
		_ = syscall.Kill(d.PID, syscall.SIGKILL)
		_ = daemon.AwaitEnd(context.Background(), d.PID)
	}
}

func (m *Machine) finish() {
	m.Stop()
	for _, name := range []string{"crash.log", "crash.log.old"} {
		if said, _ := os.ReadFile(m.State(name)); bytes.Contains(said, []byte("goroutine")) {
			m.t.Errorf("%s's daemon crashed:\n%s", m.Name, said)
		}
	}
	if m.t.Failed() {
		log, _ := os.ReadFile(m.State("daemon.log"))
		m.t.Logf("%s's daemon.log:\n%s", m.Name, log[max(0, len(log)-4000):])
	}
}

// Launcher starts the machine's daemon as its commands do.
func (m *Machine) Launcher() daemon.Launcher {
	return daemon.Launcher{Home: daemon.Home(m.State()), Program: m.Program, Env: m.Env}
}

// Client talks to the machine's daemon without a process, and starts none.
func (m *Machine) Client() api.Client { return api.Client{NoStart: true, Dial: m.Launcher().Dial} }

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

// Open opens the TUI.
func (m *Machine) Open(width, height int) *term.Terminal {
	m.t.Helper()
	screen := term.Start(m.t, m.Command(), width, height, m.within)
	screen.See("╭")
	screen.Gone("Message # ")
	return screen
}

// Write makes a file under the machine's home, and returns its path.
func (m *Machine) Write(name, content string) string {
	m.t.Helper()
	path := filepath.Join(m.Home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// Git runs git in a folder under the machine's home.
func (m *Machine) Git(folder string, args ...string) string {
	m.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=owner", "-c", "user.email=owner@example.com"}, args...)...)
	cmd.Dir, cmd.Env = filepath.Join(m.Home, folder), m.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("git %q: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Repo makes a repository of a folder and commits all in it.
func (m *Machine) Repo(folder string) string {
	m.t.Helper()
	m.Write(folder+"/parser.go", "package weather\n")
	m.Git(folder, "init", "--quiet", "--initial-branch=main")
	m.Git(folder, "add", ".")
	m.Git(folder, "commit", "--quiet", "--message=first")
	return filepath.Join(m.Home, folder)
}
