package story

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"teamroom/internal/lab/model"
	labnet "teamroom/internal/lab/tailnet"
)

// ToolsVariable names the folder of the pinned programs, which .ci/tools fills.
const ToolsVariable = "TEAMROOM_E2E_TOOLS"

func tool(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(os.Getenv(ToolsVariable), name)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		t.Fatalf("no pinned %s in $%s; run .ci/e2e", name, ToolsVariable)
	}
	return path
}

// Hosted is a machine with a real tailscaled. Its commands start its daemon.
type Hosted struct {
	*Machine
	Host *labnet.Host
}

// OnHosts returns machines that each have a network namespace and a tailscaled.
func OnHosts(t testing.TB, mode labnet.Mode, names ...string) []Hosted {
	t.Helper()
	machines := make([]Hosted, len(names))
	for i, host := range labnet.Hosts(t, tool(t, "tailscaled"), mode, names...) {
		m := Alone(t, names[i])
		m.within, m.Env = host.Do, m.Env.Without("TS_SOCKET").With("TS_SOCKET="+host.Socket)
		machines[i] = Hosted{m, host}
	}
	return machines
}

// shellTools are all that Claude Code's shell is given, so that it can find no
// other agent on the system's own PATH.
var shellTools = []string{"bash", "sh", "cat", "env", "head", "ls", "mkdir", "rm", "sleep", "touch"}

// InstallClaude gives the machine the pinned Claude Code, signed in with a
// made-up key to a scripted model on its own loopback.
func (m *Machine) InstallClaude() *model.Model {
	m.t.Helper()
	bin := m.t.TempDir()
	err := os.Symlink(tool(m.t, "claude"), filepath.Join(bin, "claude"))
	for _, name := range shellTools {
		path, lookErr := exec.LookPath(name)
		err = errors.Join(err, lookErr, os.Symlink(path, filepath.Join(bin, name)))
	}
	var ln net.Listener
	if err = errors.Join(err, m.within(func() (err error) { ln, err = net.Listen("tcp", "127.0.0.1:0"); return err })); err != nil {
		m.t.Fatal(err)
	}
	scripted := model.Serve(m.t, ln)
	m.Env = m.Env.Without("PATH").With("PATH="+binDir+":"+bin, "SHELL="+filepath.Join(bin, "bash"),
		"ANTHROPIC_API_KEY=sk-made-up", "ANTHROPIC_BASE_URL="+scripted.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return scripted
}

// Install puts one of the system's programs on the machine's PATH, and returns its path.
func (m *Machine) Install(name string) string {
	m.t.Helper()
	bin := m.t.TempDir()
	path, err := exec.LookPath(name)
	if err = errors.Join(err, os.Symlink(path, filepath.Join(bin, name))); err != nil {
		m.t.Fatal(err)
	}
	m.Env = m.Env.Without("PATH").With("PATH=" + m.Env.Get("PATH") + ":" + bin)
	return path
}

// SmallDisk returns a folder on a file system of its own, of a size.
func SmallDisk(t testing.TB, size int) string {
	t.Helper()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", size)); err != nil {
		t.Fatalf("cannot mount a file system (%v); run the e2e tests as .ci/run does", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}
