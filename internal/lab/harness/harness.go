// Package harness runs a whole daemon within a test, so that a feature's handlers, sheets and cards can be tested in
// milliseconds. All is real but the socket and the tailnet: the client is on a pipe, and the machine is offline.
//
// Every sheet and overview that is read through a Machine has its actions checked, and when the test ends, no goroutine
// of the daemon's may be left. That check sees the whole process, so these tests do not call t.Parallel.
package harness

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/team"
)

// Machine is a daemon whose owner is rin, in a team of one called acme.
type Machine struct {
	// Client is the owner's. A test may change its fields, such as Dir, Here or Agent.
	Client api.Client
	Teams  *team.Set
	// Home is the owner's home folder.
	Home string

	t   *testing.T
	env proc.Env
}

// New starts a machine with a fresh home, and a PATH that has only git and sh. Each variable is NAME=value.
func New(t *testing.T, variables ...string) *Machine {
	t.Helper()
	checkForLeaks(t)
	home := crew.Must(filepath.EvalSymlinks(t.TempDir()))(t)
	m := &Machine{t: t, Home: home}
	m.env = proc.Env{
		"HOME=" + home, "PATH=" + folderWith(t, "git", "sh"), "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"PULSE_SERVER=unix:" + filepath.Join(home, "no-sound"), "ALSA_CONFIG_PATH=" + os.DevNull,
	}.With(variables...)
	m.start()
	m.Run("init --name rin --team-name acme")
	return m
}

// checkForLeaks fails the test if a goroutine that began during it outlives it.
func checkForLeaks(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() {
		var leaks error
		await.Until(func() bool {
			leaks = goleak.Find(before, goleak.IgnoreAnyFunction("os/signal.loop"))
			return leaks == nil
		})
		if leaks != nil {
			t.Error(leaks)
		}
	})
}

// folderWith returns a folder with links to some of the system's programs.
func folderWith(t *testing.T, programs ...string) string {
	folder := t.TempDir()
	for _, program := range programs {
		if err := os.Symlink(crew.Must(exec.LookPath(program))(t), filepath.Join(folder, program)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func (m *Machine) start() {
	state := filepath.Join(m.Home, ".teamroom")
	if err := os.Mkdir(state, 0o700); err != nil {
		m.t.Fatal(err)
	}
	logFile := crew.Must(os.Create(filepath.Join(state, "daemon.log")))(m.t)
	ctx, stop := context.WithCancel(context.Background())
	m.Teams = crew.Must(team.Open(ctx, team.Options{
		Home:  state,
		Env:   m.env,
		Build: api.Build{Version: "v0.1.0"},
		Stop:  stop,
		Log:   slog.New(slog.NewTextHandler(logFile, nil)),
	}))(m.t)

	// As the daemon does, this waits for every request before it closes the teams.
	var running sync.WaitGroup
	running.Go(func() { m.Teams.Run(ctx) })
	m.Client = api.Client{Caller: api.Caller{Dir: m.Home}, Dial: func(context.Context, bool) (net.Conn, error) {
		near, far := net.Pipe()
		running.Go(func() { m.Teams.Server.Answer(ctx, far) })
		return near, nil
	}}
	m.t.Cleanup(func() {
		stop()
		running.Wait()
		if err := errors.Join(m.Teams.Close(), logFile.Close()); err != nil {
			m.t.Error(err)
		}
	})
}

// Read returns a file under the owner's home, such as ".teamroom/daemon.log".
func (m *Machine) Read(name string) string {
	m.t.Helper()
	return string(crew.Must(os.ReadFile(filepath.Join(m.Home, name)))(m.t))
}

// Write makes a file under the owner's home, and returns its path.
func (m *Machine) Write(name, content string) string {
	m.t.Helper()
	path := filepath.Join(m.Home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// Git runs git in a folder, and returns what it printed.
func (m *Machine) Git(folder string, args ...string) string {
	m.t.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=rin", "-c", "user.email=rin@example.com"}, args...)...)
	git.Dir = folder
	git.Env = m.env
	out, err := git.CombinedOutput()
	if err != nil {
		m.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Repository makes one under the owner's home, with a README in its one commit, and returns its path.
func (m *Machine) Repository(name string) string {
	m.t.Helper()
	folder := filepath.Dir(m.Write(filepath.Join(name, "README.md"), "# "+name+"\n"))
	m.Git(folder, "init", "--quiet", "--initial-branch=main")
	m.Git(folder, "add", ".")
	m.Git(folder, "commit", "--quiet", "--message", "Begin")
	return folder
}

// AddEndpoint gives the machine a scripted model, local/small, for agents that run within the daemon.
func (m *Machine) AddEndpoint() *model.Model {
	m.t.Helper()
	scripted := model.Serve(m.t, crew.Must(net.Listen("tcp", "127.0.0.1:0"))(m.t))
	m.Run("endpoint add local " + scripted.URL + "/v1 --model small")
	return scripted
}

// Owner returns the current team's store, through which a test admits teammates and takes in what they have written.
func (m *Machine) Owner() *crew.Member { return crew.Around(m.t, m.Teams.Current().Store) }
