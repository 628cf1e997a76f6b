package tailnet

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tailscale.com/ipn/ipnstate"
	"tailscale.com/tailcfg"

	"teamroom/internal/base/proc"
)

// systemWith returns a system that has just some files.
func systemWith(t *testing.T, goos string, files map[string]string) System {
	t.Helper()
	root, err := os.MkdirTemp("", "root") //nolint:usetesting // a test's own folder is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	s := System{OS: goos, Root: root}
	for name, content := range files {
		write(t, s.path(name), content)
	}
	return s
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), proc.WriteProgram(path, []byte(content))); err != nil {
		t.Fatal(err)
	}
}

// serveApp stands in for a Mac app with an older tailscaled, which tells its login only along with its peers.
func serveApp(t *testing.T, token string) (app *httptest.Server, port string) {
	app = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token {
			http.Error(w, "bad password", http.StatusForbidden)
			return
		}
		ips := []netip.Addr{netip.MustParseAddr("100.64.0.1")}
		status := ipnstate.Status{BackendState: "Running", TailscaleIPs: ips, Self: &ipnstate.PeerStatus{UserID: 1, TailscaleIPs: ips}}
		if r.FormValue("peers") != "false" {
			status.User = map[tailcfg.UserID]tailcfg.UserProfile{1: {LoginName: "rin@example.com"}}
		}
		_ = json.NewEncoder(w).Encode(status)
	}))
	t.Cleanup(app.Close)
	_, port, _ = net.SplitHostPort(app.Listener.Addr().String())
	return app, port
}

func expectLogin(t *testing.T, network *Tailnet) {
	t.Helper()
	if self, err := network.Self(t.Context()); err != nil || self.Login != "rin@example.com" {
		t.Fatalf("got %+v, %v", self, err)
	}
}

func TestWhyThereIsNoTailscale(t *testing.T) {
	const release, wsl = "/proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2"
	const onWindows = "/mnt/c/Program Files/Tailscale/tailscale.exe"
	for _, c := range []struct {
		goos  string
		files map[string]string
		env   proc.Env
		want  error
	}{
		{"linux", nil, nil, ErrNotInstalled},
		{"darwin", nil, nil, ErrNotInstalled},
		{"linux", map[string]string{"/usr/sbin/tailscaled": ""}, nil, ErrNotStarted},
		{"darwin", map[string]string{"/Applications/Tailscale.app/Contents": ""}, nil, ErrAppClosed},
		{"linux", nil, proc.Env{"TS_SOCKET=" + filepath.Join(t.TempDir(), "none")}, ErrNoSocket},
		{"linux", map[string]string{release: wsl}, nil, ErrNotInstalled},
		{"linux", map[string]string{release: wsl, onWindows: ""}, nil, ErrWindowsOnly},
		{"linux", map[string]string{release: wsl, onWindows: "", "/usr/sbin/tailscaled": ""}, nil, ErrNotStarted},
		{"linux", map[string]string{release: "6.8.0-generic", onWindows: ""}, nil, ErrNotInstalled},
	} {
		system := systemWith(t, c.goos, c.files)
		system.Env = c.env
		if _, err := On(system).Self(t.Context()); !errors.Is(err, c.want) {
			t.Errorf("%s with %v: got %v, want %v", c.goos, c.files, err, c.want)
		}
	}
}

func TestLsofRunsOnceForEachStartOfTheStoreApp(t *testing.T) {
	system := systemWith(t, "darwin", map[string]string{"/Applications/Tailscale.app/Contents": ""})
	log := system.path("runs")
	start := func(token string) *httptest.Server {
		app, port := serveApp(t, token)
		file := fmt.Sprintf("n/Users/rin/Library/Group Containers/TEAM.group.io.tailscale.ipn.macos/sameuserproof-%s-%s", port, token)
		write(t, system.path(lsofProgram), fmt.Sprintf("#!/bin/sh\necho run >>'%s'\nprintf 'p71\\nf9\\n%s\\nf10\\n'\n", log, file))
		return app
	}
	network := On(system)
	for i, token := range []string{"0a1b", "2c3d"} {
		app := start(token)
		if got := network.Describe(t.Context()); !strings.HasPrefix(got, "the App Store's app") {
			t.Errorf("it is described as %q", got)
		}
		for range 5 {
			expectLogin(t, network)
		}
		if runs, err := os.ReadFile(log); err != nil || strings.Count(string(runs), "run") != i+1 {
			t.Fatalf("after %d starts, lsof's log is %q, %v", i+1, runs, err)
		}
		app.Close()
	}
	if _, err := network.Self(t.Context()); !errors.Is(err, ErrAppClosed) {
		t.Errorf("once the app has quit: %v", err)
	}
}

// withStandaloneApp returns a Mac on which that app runs, and the path of its token.
func withStandaloneApp(t *testing.T) (system System, tokenFile string) {
	t.Helper()
	system = systemWith(t, "darwin", nil)
	_, port := serveApp(t, "4e5f")
	tokenFile = system.path(standaloneFolder + "/sameuserproof-" + port)
	write(t, tokenFile, "4e5f\n")
	if err := os.Symlink(port, system.path(standalonePortLink)); err != nil {
		t.Fatal(err)
	}
	return system, tokenFile
}

func TestARefusedTokenIsReadAgain(t *testing.T) {
	system, tokenFile := withStandaloneApp(t)
	network := On(system)
	write(t, tokenFile, "old\n")
	if _, err := network.Self(t.Context()); !errors.Is(err, ErrDenied) {
		t.Errorf("with a wrong token: %v", err)
	}
	write(t, tokenFile, "4e5f\n")
	expectLogin(t, network)
	if got := network.Describe(t.Context()); !strings.HasPrefix(got, "the standalone app") {
		t.Errorf("it is described as %q", got)
	}
}
