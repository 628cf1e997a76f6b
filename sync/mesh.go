package sync

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"teamroom/internal/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const (
	dialTime = 4 * time.Second
	// A lost peer is dialled briskly at first. One that stays away is tried
	// seldom, as it will dial when it starts.
	firstRetry, briskRetry, slowRetry = 100 * time.Millisecond, time.Second, 20 * time.Second
	briskFor                          = 5 * time.Minute
	// Two connections made within this time of each other have crossed.
	crossTime = 3 * time.Second
)

// Mesh is one team's connections.
type Mesh struct {
	node  *Node
	store *store.Store
	key   ed25519.PrivateKey
	log   *slog.Logger
	tasks sync.WaitGroup

	mu       sync.Mutex
	ctx      context.Context // nil unless running
	sessions map[room.DeviceID]*session
	fetching map[room.ID]bool // asked of one peer, so not of another
	mine     map[noteKey]room.Event
	edition  int // counts changes to sessions and notes
}

// NewMesh returns a team's mesh, which connects once it runs.
func (n *Node) NewMesh(st *store.Store, key ed25519.PrivateKey) *Mesh {
	return &Mesh{
		node: n, store: st, key: key, log: n.log.With("team", st.Rules().Team.Short()),
		sessions: map[room.DeviceID]*session{}, fetching: map[room.ID]bool{}, mine: map[noteKey]room.Event{},
	}
}

// Start begins to take and make connections. The function that it returns
// waits for them to end, which they do with ctx.
func (m *Mesh) Start(ctx context.Context) (wait func()) {
	m.mu.Lock()
	m.ctx = ctx
	m.mu.Unlock()
	m.Post(presence.Draft(room.Header{Stream: room.TeamStream()}, struct{}{}))
	m.node.mu.Lock()
	m.node.meshes[m] = true
	m.node.mu.Unlock()
	m.tasks.Go(func() { m.supervise(ctx) })
	return func() {
		<-ctx.Done()
		m.node.mu.Lock()
		delete(m.node.meshes, m)
		m.node.mu.Unlock()
		m.mu.Lock()
		m.ctx = nil
		m.mu.Unlock()
		m.tasks.Wait()
	}
}

// supervise keeps the team told where this machine is, and a dialler going for
// each other device.
func (m *Mesh) supervise(ctx context.Context) {
	dialling := map[room.DeviceID]bool{m.store.Device(): true}
	var seen *rules.State
	var declared Reach
	_ = m.node.changed.Until(ctx, func() (bool, error) {
		state, reach := m.store.Rules(), m.node.Reach()
		if state == seen && reach.Self == declared.Self {
			return false, nil
		}
		seen, declared = state, reach
		if err := m.declare(reach); err != nil {
			m.log.Warn("cannot tell the team where this machine is", "why", err)
		}
		for _, d := range state.Devices() {
			if !dialling[d.ID] {
				dialling[d.ID] = true
				m.tasks.Go(func() { m.keepDialling(ctx, d.ID) })
			}
		}
		return false, nil
	})
}

// Check is Problem after a fresh look at tailscaled.
func (m *Mesh) Check(ctx context.Context) error {
	reach := m.node.Look(ctx)
	return cmp.Or(m.declare(reach), reach.Problem())
}

// Problem says what keeps this machine from its team, if anything does.
func (m *Mesh) Problem() error {
	reach := m.node.Reach()
	if err := reach.Problem(); err != nil {
		return err
	}
	return wrongLogin(m.store.Rules(), m.store.Me(), reach)
}

func wrongLogin(state *rules.State, me rules.Person, reach Reach) error {
	if me.Login != reach.Self.Login && len(state.People()) > 1 {
		return fmt.Errorf("the team knows you as %s, but Tailscale is logged in as %s; run `tailscale switch`", me.Login, reach.Self.Login)
	}
	return nil
}

// declare records this machine's login and address, if they are new.
func (m *Mesh) declare(reach Reach) error {
	device, _ := m.store.Rules().Device(m.store.Device())
	if reach.Self.Login == "" || device.Address == reach.Self.Address && m.store.Me().Login == reach.Self.Login {
		return nil
	}
	return m.store.Update(func(tx *store.Tx) error {
		if err := wrongLogin(tx.Rules(), tx.Me(), reach); err != nil {
			return err
		}
		if tx.Me().Login != reach.Self.Login {
			if _, err := tx.Write(rules.LoggedIn.Draft(tx.Rules().On(room.TeamStream()), rules.Login{Login: reach.Self.Login})); err != nil {
				return err
			}
		}
		if d, _ := tx.Rules().Device(tx.Device()); d.Address == reach.Self.Address {
			return nil
		}
		_, err := tx.Write(rules.Moved.Draft(tx.Rules().On(room.TeamStream()), rules.Location{Address: reach.Self.Address}))
		return err
	})
}

// route is all that a dial depends on. When it changes, waiting is pointless.
type route struct {
	from, to  room.Address
	connected bool
}

func (m *Mesh) routeTo(device room.DeviceID) route {
	d, _ := m.store.Rules().Device(device)
	r := route{from: m.node.Reach().Self.Address, to: d.Address}
	m.mu.Lock()
	defer m.mu.Unlock()
	r.connected = m.sessions[device] != nil
	return r
}

// keepDialling connects to a device whenever there is no connection. Both ends
// do so, since a shared machine may be dialled but cannot dial.
func (m *Mesh) keepDialling(ctx context.Context, device room.DeviceID) {
	pause, lost := firstRetry, time.Now()
	var failed error
	for ctx.Err() == nil {
		r := m.routeTo(device)
		wait := time.Hour
		if !r.connected && r.from.IP.IsValid() && r.to.IP.IsValid() {
			err := m.dial(ctx, device, r.to)
			if err != nil && !sameError(err, failed) && ctx.Err() == nil {
				m.log.Info("cannot connect", "device", device.Short(), "why", err)
			}
			failed, wait, pause = err, pause, min(2*pause, briskRetry)
			if time.Since(lost) > briskFor {
				wait = slowRetry
			}
		}
		waiting, cancel := context.WithTimeout(ctx, wait)
		if m.node.changed.Until(waiting, func() (bool, error) { return m.routeTo(device) != r, nil }) == nil {
			pause, lost = firstRetry, time.Now()
			wake.Sleep(ctx, firstRetry/4) // a peer that hangs up at once must not make this spin
		}
		cancel()
	}
}

func (m *Mesh) dial(ctx context.Context, device room.DeviceID, to room.Address) error {
	dialling, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	conn, login, err := m.node.dial(dialling, to)
	if err != nil {
		return err
	}
	ctx, cancel = context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	theirs, err := m.call(ctx, conn, device, login)
	if err != nil {
		conn.close()
		return err
	}
	m.adopt(conn, theirs, m.store.Device())
	return nil
}

// adopt makes a connection the one to its device. Of two that crossed, both
// ends keep that which the lower key dialled.
func (m *Mesh) adopt(conn wire, peer hello, dialler room.DeviceID) {
	d, _ := m.store.Rules().Device(peer.Device)
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.sessions[d.ID]
	if m.ctx == nil || old != nil && time.Since(old.began) < crossTime && old.dialler.Compare(dialler) < 0 {
		conn.close()
		return
	}
	if old != nil {
		old.end(errReplaced)
	}
	ctx, end := context.WithCancelCause(m.ctx)
	s := newSession(m, conn, d, dialler, end)
	m.sessions[d.ID] = s
	m.touch()
	m.tasks.Go(func() {
		m.log.Info("connected", "device", d.ID.Short(), "skew", time.Since(time.UnixMicro(peer.Wall)).Round(time.Second))
		m.log.Info("disconnected", "device", d.ID.Short(), "why", s.run(ctx))
		m.drop(s)
	})
}

func (m *Mesh) drop(s *session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[s.peer.ID] == s {
		delete(m.sessions, s.peer.ID)
	}
	// What was left for this peer to send must now come from another.
	for _, other := range m.sessions {
		other.recheck()
	}
	m.touch()
}

// touch says that sessions or notes have changed. The caller holds mu.
func (m *Mesh) touch() {
	m.edition++
	m.node.changed.Fire()
}

// CaughtUp reports whether no connected peer is known to have more of a stream,
// or of the rules that judge it.
func (m *Mesh) CaughtUp(stream room.Stream) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if !s.compared || s.behind[stream] || s.behind[room.TeamStream()] ||
			s.behind[room.Stream{Part: room.SpaceRules, Space: stream.Space}] {
			return false
		}
	}
	return true
}

// Settled reports whether a peer is connected and all that it has has arrived.
// With rulesOnly, talk may still be on its way.
func (m *Mesh) Settled(rulesOnly bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		settled := s.compared
		for stream := range s.behind {
			settled = settled && rulesOnly && stream.Part == room.Talk
		}
		if settled {
			return true
		}
	}
	return false
}
