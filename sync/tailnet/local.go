package tailnet

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"tailscale.com/client/local"
	"tailscale.com/paths"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

const (
	socketVariable = "TS_SOCKET"
	// The standalone Mac app names its port in a link, and keeps its token in a file beside that.
	standaloneFolder   = "/Library/Tailscale"
	standalonePortLink = standaloneFolder + "/ipnport"
	// lsofProgram is named in full, as a launchd job's PATH may lack its folder.
	lsofProgram = "/usr/sbin/lsof"
	lsofTimeout = 10 * time.Second
)

// System is the machine on which Tailscale is looked for.
type System struct {
	// OS is as runtime.GOOS, and Root is the folder that stands for "/".
	OS, Root string
	Env      proc.Env
	// Addresses lists those of the network interfaces.
	Addresses func() ([]net.Addr, error)
}

// Local returns this machine's Tailscale.
func Local(env proc.Env) *Tailnet {
	return On(System{OS: runtime.GOOS, Root: "/", Env: env, Addresses: net.InterfaceAddrs})
}

// On returns a system's Tailscale: at TS_SOCKET, or else wherever that system has it.
func On(system System) *Tailnet {
	client := &local.Client{Transport: &transport{system: system}, OmitAuth: true}
	return &Tailnet{Client: client, Bind: net.Listen, Signs: system.signs}
}

func (s System) socket() string {
	return cmp.Or(s.Env.Get(socketVariable), s.path(paths.DefaultTailscaledSocket()))
}

// hasApps reports whether Tailscale may be one of the two Mac apps, which listen on loopback and want a token.
func (s System) hasApps() bool { return s.OS == "darwin" && s.Env.Get(socketVariable) == "" }

// endpoint is where Tailscale takes requests.
type endpoint struct {
	network, address, token string
	// variant is which of Tailscale's programs listens there.
	variant string
}

func appEndpoint(variant, port, token string) endpoint {
	return endpoint{network: "tcp", address: net.JoinHostPort(loopback.String(), port), token: token, variant: variant}
}

func (e endpoint) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	var dialer net.Dialer
	return dialer.DialContext(ctx, e.network, e.address)
}

// probe connects and hangs up. A file that names an endpoint outlives the program that listened there.
func (e endpoint) probe(ctx context.Context) error {
	conn, err := e.dial(ctx, "", "")
	if err != nil {
		return err
	}
	return conn.Close()
}

// find returns the endpoint of the Tailscale that runs, or why there is none.
func (s System) find(ctx context.Context) (endpoint, error) {
	var standaloneErr error
	if s.hasApps() {
		var app endpoint
		app, standaloneErr = s.findStandaloneApp(ctx)
		if standaloneErr == nil {
			return app, nil
		}
		if app, found := s.findStoreApp(ctx); found {
			return app, nil
		}
	}
	socket := endpoint{network: "unix", address: s.socket(), variant: "tailscaled"}
	err := socket.probe(ctx)
	switch {
	case err == nil:
		return socket, nil
	case errors.Is(standaloneErr, fs.ErrPermission):
		return endpoint{}, ErrTokenDenied
	}
	return endpoint{}, s.explain(err)
}

func (s System) findStandaloneApp(ctx context.Context) (endpoint, error) {
	port, err := os.Readlink(s.path(standalonePortLink))
	if err != nil {
		return endpoint{}, err
	}
	app := appEndpoint("the standalone app", port, "")
	if err := app.probe(ctx); err != nil {
		return endpoint{}, err
	}
	token, err := os.ReadFile(s.path(standaloneFolder + "/sameuserproof-" + port))
	app.token = strings.TrimSpace(string(token))
	return app, err
}

// storeAppProof matches the name of a file that the App Store's app holds open, which has its port and its token.
var storeAppProof = lazyregexp.New(`\.tailscale\.ipn\.macos/sameuserproof-(\d+)-(\w+)`)

func (s System) findStoreApp(ctx context.Context) (endpoint, bool) {
	lsof := exec.CommandContext(ctx, s.path(lsofProgram), "-n", "-a", "-u"+strconv.Itoa(os.Getuid()), "-c", "IPNExtension", "-F")
	lsof.Env = s.Env.Only("PATH")
	openFiles, err := lsof.Output()
	proof := storeAppProof.FindStringSubmatch(string(openFiles))
	if err != nil || proof == nil {
		return endpoint{}, false
	}
	app := appEndpoint("the App Store's app", proof[1], proof[2])
	return app, app.probe(ctx) == nil
}

// transport carries requests to Tailscale, and keeps its endpoint for as long as that works. The one in Tailscale's client
// runs lsof for every request on macOS, and systemctl for every failure on Linux.
type transport struct {
	system System

	mu   sync.Mutex
	kept *pool
}

// pool is the connections to one endpoint.
type pool struct {
	http.Transport
	token, variant string
}

// RoundTrip fails with an AbsentError if there is no Tailscale to ask.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	res, err := t.send(req)
	if errors.Is(err, errStale) { // Tailscale has stopped, or has started again on another port
		return t.send(req)
	}
	return res, err
}

var errStale = errors.New("nothing listens where Tailscale did")

func (t *transport) send(req *http.Request) (*http.Response, error) {
	to, err := t.open(req.Context())
	if err != nil {
		return nil, err
	}
	if to.token != "" {
		req = req.Clone(req.Context())
		req.SetBasicAuth("", to.token)
	}
	res, err := to.RoundTrip(req)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" && req.Context().Err() == nil {
		t.forget(to)
		return nil, errStale
	}
	if err == nil && res.StatusCode == http.StatusForbidden { // the token may have changed
		t.forget(to)
	}
	return res, err
}

func (t *transport) open(ctx context.Context) (*pool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept != nil {
		return t.kept, nil
	}
	// The search outlasts its request, or a slow lsof would be run again and again and never finish.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lsofTimeout)
	defer cancel()
	found, err := t.system.find(ctx)
	if err != nil {
		return nil, err
	}
	t.kept = &pool{Transport: http.Transport{DialContext: found.dial}, token: found.token, variant: found.variant}
	return t.kept, nil
}

func (t *transport) forget(stale *pool) {
	stale.CloseIdleConnections()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept == stale {
		t.kept = nil
	}
}

// variant names the program that requests go to, or is empty if none has been found.
func (t *transport) variant() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept == nil {
		return ""
	}
	return t.kept.variant
}

// Describe says which of Tailscale's programs runs and its version, as far as that is known.
func (t *Tailnet) Describe(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	st, err := t.status(ctx)
	var parts []string
	if own, isOwn := t.Client.Transport.(*transport); isOwn && own.variant() != "" {
		parts = append(parts, own.variant())
	}
	if err == nil && st.Version != "" {
		parts = append(parts, "version "+st.Version)
	}
	return strings.Join(parts, ", ")
}
