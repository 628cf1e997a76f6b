// Package sync keeps a team's machines in step over Tailscale.
//
// A Node is this machine's port, which all its teams share. Each team has a
// Mesh: one connection to every other device that can be reached. On it a
// writer pushes its new events, others announce ids, and each side pulls what
// it lacks by range reconciliation, so an event gets through any member.
// Presence and other live notes travel the same way and are never stored.
//
// wire.go holds all that peers say to each other, and handshake.go how they
// prove who they are.
package sync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/sync/tailnet"
)

const (
	// lookEvery is how often the signs of an absent Tailscale are looked at, which asks it nothing.
	lookEvery = 2 * time.Second
	// slowestLook is what the pause between two requests to an absent Tailscale grows to, while its signs stay the same.
	slowestLook = time.Minute
	// askAgainAfter is the pause before a tailscaled that was slow or failed is asked again.
	askAgainAfter = time.Second
	// sleepTime is how much later than due a look must come to show a sleep.
	sleepTime = 5 * time.Second
	// These bound what strangers can make the daemon hold, and keep one of them
	// from taking every place.
	maxConnections = 512
	maxHandshakes  = 8 // for each login
)

// ErrOffline is the state of a daemon that was told to stay off the network.
var ErrOffline = errors.New("TEAMROOM_OFFLINE is set; unset it and run `teamroom daemon stop` to reach other people")

// Reach is how this machine stands on the tailnet.
type Reach struct {
	Self tailnet.Self
	// Port is where it listens, or 0.
	Port uint16
	// Down says why the machine is not on the tailnet, and Deaf why it is but
	// can only dial.
	Down, Deaf error

	// breaks counts the times that this machine slept or moved, the last at
	// brokeAt, and returns those that another came online.
	breaks, returns int
	brokeAt         time.Time
}

// Address is where others can dial it.
func (r Reach) Address() room.Address { return tailnet.WithPort(r.Self.Address, r.Port) }

// Problem is what keeps others from connecting, if anything does.
func (r Reach) Problem() error { return errors.Join(r.Down, r.Deaf) }

// Node is this machine on the tailnet.
type Node struct {
	net     *tailnet.Tailnet // nil when offline
	log     *slog.Logger
	changed *wake.Signal
	server  *http.Server
	version string

	looking   sync.Mutex
	listeners listeners
	closed    bool
	// unanswered gets a value when a look finds tailscaled slow or failing.
	unanswered chan struct{}

	mu         sync.Mutex
	reach      Reach
	meshes     map[*Mesh]bool
	handshakes map[string]int
}

// NewNode returns a node that is not yet listening. With a nil tailnet it never
// listens or dials. It fires changed when its reach or any live state changes.
func NewNode(net *tailnet.Tailnet, version string, changed *wake.Signal, log *slog.Logger) *Node {
	n := &Node{
		net: net, version: version, log: log, changed: changed, reach: Reach{Down: ErrOffline},
		meshes: map[*Mesh]bool{}, handshakes: map[string]int{}, unanswered: make(chan struct{}, 1),
	}
	n.server = &http.Server{
		Handler: http.HandlerFunc(n.serve), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
		ReadTimeout: handshakeTime, MaxHeaderBytes: 8 << 10,
	}
	n.server.SetKeepAlivesEnabled(false)
	return n
}

// Run follows tailscaled, and listens while it is up, until ctx ends.
func (n *Node) Run(ctx context.Context) {
	if n.net == nil {
		return
	}
	var wg sync.WaitGroup
	wg.Go(func() { n.retryUnanswered(ctx) })
	wg.Go(func() {
		// By the wall, as the monotonic clock stands still in a sleep.
		for last := time.Now().Round(0); wake.Sleep(ctx, wake.OnBeat(beatEvery)); last = time.Now().Round(0) {
			slept := time.Since(last) > beatEvery+sleepTime
			if slept {
				n.log.Info("woke", "after", time.Since(last).Round(time.Second))
				n.update((*Reach).broke)
			}
			if slept || n.Reach().Deaf != nil {
				n.Look(ctx)
			}
		}
	})
	n.follow(ctx)
	wg.Wait()
	n.looking.Lock()
	defer n.looking.Unlock()
	n.closed = true
	_ = n.server.Close()
}

// follow watches Tailscale while it runs, and waits for it while it does not, until ctx ends.
func (n *Node) follow(ctx context.Context) {
	pause := lookEvery
	for ctx.Err() == nil {
		signs := n.net.Signs()
		if tailnet.IsAbsent(n.Look(ctx).Down) {
			pause = n.awaitTailscale(ctx, signs, pause)
			continue
		}
		pause = lookEvery
		n.net.Watch(ctx, func() { n.Look(ctx) }, func() { n.update(func(r *Reach) { r.returns++ }) })
		if !tailnet.IsAbsent(n.Look(ctx).Down) {
			wake.Sleep(ctx, lookEvery)
		}
	}
}

// awaitTailscale returns after a pause, or as soon as Tailscale's signs change or a command has found it. It returns the next pause.
func (n *Node) awaitTailscale(ctx context.Context, signs string, pause time.Duration) time.Duration {
	for waited := time.Duration(0); waited < pause && wake.Sleep(ctx, lookEvery); waited += lookEvery {
		if n.net.Signs() != signs || !tailnet.IsAbsent(n.Reach().Down) {
			return lookEvery
		}
	}
	return min(2*pause, slowestLook)
}

// HasShieldsUp reports whether Tailscale is set to refuse every connection to this machine.
func (n *Node) HasShieldsUp(ctx context.Context) bool { return n.net != nil && n.net.HasShieldsUp(ctx) }

// DescribeTailscale says which of Tailscale's programs runs and its version. It is empty if neither is known.
func (n *Node) DescribeTailscale(ctx context.Context) string {
	if n.net == nil {
		return ""
	}
	return n.net.Describe(ctx)
}

// retryUnanswered looks again after each look that got no answer, until ctx ends.
func (n *Node) retryUnanswered(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.unanswered:
		}
		if wake.Sleep(ctx, askAgainAfter) {
			n.Look(ctx)
		}
	}
}

func (r *Reach) broke() { r.breaks, r.brokeAt = r.breaks+1, time.Now() }

func (n *Node) update(change func(*Reach)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(&n.reach)
	n.changed.Fire()
}

// Reach returns what the last Look found.
func (n *Node) Reach() Reach {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.reach
}

// Look asks tailscaled how things stand, and moves the listener to match. If
// there is no answer, the listener and the peers stay, and Run asks again.
func (n *Node) Look(ctx context.Context) Reach {
	n.looking.Lock()
	defer n.looking.Unlock()
	was := n.Reach()
	if n.net == nil || n.closed {
		return was
	}
	var now Reach
	if now.Self, now.Down = n.net.Self(ctx); ctx.Err() != nil {
		return was
	}
	if errors.Is(now.Down, tailnet.ErrNoAnswer) {
		select {
		case n.unanswered <- struct{}{}:
		default: // a retry is due already
		}
		if was.Down == nil {
			return was
		}
	}
	if now.Self != was.Self {
		n.listeners.close()
	}
	if now.Down == nil {
		now.Deaf = n.listeners.keep(n.net, now.Self, func(listener net.Listener) { _ = n.server.Serve(listener) })
	}
	now.Port = n.listeners.port
	hasMoved := now.Self != was.Self || now.Address() != was.Address()
	if hasMoved || !sameError(now.Problem(), was.Problem()) {
		n.log.Info("tailnet", "address", now.Self.Address.IP, "port", now.Port, "tun", now.Self.TUN, "problem", now.Problem())
		n.update(func(r *Reach) {
			r.Self, r.Port, r.Down, r.Deaf = now.Self, now.Port, now.Down, now.Deaf
			if hasMoved {
				r.broke()
			}
		})
	}
	return n.Reach()
}

func sameError(a, b error) bool {
	return a == nil && b == nil || a != nil && b != nil && a.Error() == b.Error()
}

func (n *Node) find(match func(*Mesh) bool) *Mesh {
	n.mu.Lock()
	meshes := slices.Collect(maps.Keys(n.meshes))
	n.mu.Unlock()
	if i := slices.IndexFunc(meshes, match); i >= 0 {
		return meshes[i]
	}
	return nil
}

// serve takes a connection through the handshake and hands it to its team.
func (n *Node) serve(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), handshakeTime)
	defer cancel()
	login, err := n.net.WhoIs(ctx, r.RemoteAddr)
	if err != nil || r.URL.Path != path || r.Header.Get("Upgrade") == "" {
		n.log.Info("refused a stranger", "from", r.RemoteAddr, "login", login)
		http.Error(w, "this teamroom port is for members; ask one for an invite, and run `teamroom join CODE`", http.StatusForbidden)
		return
	}
	defer n.count(login, -1)
	if n.count(login, 1) > maxHandshakes {
		http.Error(w, "teamroom is busy; try again", http.StatusServiceUnavailable)
		return
	}
	ws, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	conn := newWire(ws)
	if err := n.greet(ctx, conn, login); err != nil {
		n.log.Info("refused a connection", "login", login, "why", err)
		_ = conn.send(ctx, frame{Refusal: err.Error()})
		conn.close()
	}
}

// count changes the number of a login's handshakes, and returns it.
func (n *Node) count(login string, by int) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.handshakes[login] += by; n.handshakes[login] == 0 {
		delete(n.handshakes, login)
	}
	return n.handshakes[login]
}

// dial opens a WebSocket to whichever peer is at an address, and returns the login that owns it.
func (n *Node) dial(ctx context.Context, to room.Address) (wire, string, error) {
	peer, err := n.net.Find(ctx, to, "")
	if err != nil {
		return wire{}, "", err
	}
	return n.dialPort(ctx, peer, tailnet.PortOf(to))
}

func (n *Node) dialPort(ctx context.Context, peer tailnet.Peer, port uint16) (wire, string, error) {
	conn, login, err := n.net.Dial(ctx, peer, port)
	if err != nil {
		return wire{}, "", err
	}
	client := &http.Client{
		Transport:     &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	ws, _, err := websocket.Dial(ctx, "ws://peer"+path, &websocket.DialOptions{HTTPClient: client})
	if err != nil {
		_ = conn.Close()
		return wire{}, "", fmt.Errorf("port %d at %s did not answer as teamroom; they can see why with `teamroom status`", port, peer.IP)
	}
	return newWire(ws), login, nil
}
