package story

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/daemon"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	labnet "teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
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
	// Version is that daemon's. No client is newer, so none replaces it.
	Version string

	t      testing.TB
	within func(func() error) error
	stop   func()
	// user is who its commands run as, if that is not who runs the test.
	user *syscall.Credential
	// welcomed says that Open has put the welcome away.
	welcomed bool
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
	_, machines := Controlled(t, names...)
	return machines
}

// Controlled is Networked with the tailnet's control server.
func Controlled(t testing.TB, names ...string) (*labnet.Control, []*Machine) {
	t.Helper()
	control, nodes := labnet.Controlled(t, names...)
	machines := make([]*Machine, len(names))
	for i, node := range nodes {
		machines[i] = Alone(t, names[i])
		machines[i].Net = node
		machines[i].Start()
	}
	return control, machines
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
	options := daemon.Options{Program: m.Program, Home: daemon.Home(m.State()), Env: m.Env, Build: api.Build{Version: cmp.Or(m.Version, "v999.0.0")}, Tailnet: m.Net}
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

// Store is the path of the machine's store, of which it must have just one.
func (m *Machine) Store() string {
	m.t.Helper()
	paths, _ := filepath.Glob(m.State("data", "*", "room.db"))
	if len(paths) != 1 {
		m.t.Fatalf("%s has the stores %q", m.Name, paths)
	}
	return paths[0]
}

// Holds reports whether the machine's store has some bytes anywhere in it.
func (m *Machine) Holds(text string) bool {
	m.t.Helper()
	file, err := os.ReadFile(m.Store())
	if err != nil {
		m.t.Fatal(err)
	}
	return bytes.Contains(file, []byte(text))
}

// Open opens the TUI, as someone who has seen the welcome. Terminal with a bare Command opens it as it comes.
func (m *Machine) Open(width, height int) *term.Terminal {
	m.t.Helper()
	if !m.welcomed {
		m.welcomed = true
		// A daemon that cannot start or answer is left for the TUI to meet.
		_, _ = api.Dismiss.Call(m.t.Context(), api.Client{Dial: m.Launcher().Dial}, api.DismissInput{Card: api.WelcomeCard})
	}
	screen := m.Terminal(m.Command(), width, height)
	screen.See("╭")
	screen.Gone("Message # ")
	return screen
}

// Write makes a file under the machine's home, and returns its path.
func (m *Machine) Write(name, content string) string {
	m.t.Helper()
	path := filepath.Join(m.Home, name)
	// The file is written in place, as an editor may, and can be run at once, as after proc.WriteProgram.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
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

// ServeModel plays a model on the machine's own loopback.
func (m *Machine) ServeModel() *model.Model {
	m.t.Helper()
	var ln net.Listener
	if err := m.within(func() (err error) { ln, err = net.Listen("tcp", "127.0.0.1:0"); return err }); err != nil {
		m.t.Fatal(err)
	}
	return model.Serve(m.t, ln)
}

// AddEndpoint gives the machine a scripted one, with the model local/small.
func (m *Machine) AddEndpoint(flags ...string) *model.Model {
	m.t.Helper()
	scripted := m.ServeModel()
	m.Run(append([]string{"endpoint", "add", "local", scripted.URL + "/v1", "--model", "small"}, flags...)...)
	return scripted
}

// Read returns a file under the machine's home, or nothing.
func (m *Machine) Read(name string) string {
	raw, _ := os.ReadFile(filepath.Join(m.Home, name))
	return string(raw)
}

// Find names the files under a folder of the machine's home that hold a text.
func (m *Machine) Find(folder, text string) (names []string) {
	_ = fs.WalkDir(os.DirFS(m.Home), folder, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() && strings.Contains(m.Read(name), text) {
			names = append(names, name)
		}
		return nil
	})
	return names
}
