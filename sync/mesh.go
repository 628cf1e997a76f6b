package sync

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Two connections made within this time of each other have crossed.
const crossTime = 3 * time.Second

// Mesh is one team's connections.
type Mesh struct {
	node  *Node
	store *store.Store
	key   ed25519.PrivateKey
	log   *slog.Logger
	tasks sync.WaitGroup
	// Files serves attachments. It is set before the mesh starts.
	Files Files
	// Mail is set then too. Without it, the mesh has no part in the team's mailbox.
	Mail *Mail
	// Callers returns the machines that are in a call, this one included. It is set then too.
	Callers func() map[room.DeviceID]bool
	// Hear takes what a machine gave to Send, and must not block. It is set then too.
	Hear func(from room.DeviceID, stream room.Stream, data []byte)
	// OnlyStreamed, if set, reports whether a note differs from that which it replaces only in streamed text. It is set then too.
	OnlyStreamed func(before, after room.Event) bool

	mu        sync.Mutex
	ctx       context.Context // nil unless running
	sessions  map[room.DeviceID]*session
	fetching  map[room.ID]bool // asked of one peer, so not of another
	mine      map[noteKey]room.Event
	dismissed map[room.DeviceID]bool // has been told that it is out of the team
	relaying  map[room.ID]bool       // messages whose files are being fetched for a peer
	met       bool                   // all that some peer had has arrived, since the start
	shunnedBy room.PersonID          // whose machine last sent a farewell, if none has answered since
	edition   int                    // counts changes to sessions and notes
}

// NewMesh returns a team's mesh, which connects once it runs.
func (n *Node) NewMesh(st *store.Store, key ed25519.PrivateKey) *Mesh {
	return &Mesh{
		node: n, store: st, key: key, log: n.log.With("team", st.Rules().Team.Short()),
		sessions: map[room.DeviceID]*session{}, fetching: map[room.ID]bool{}, mine: map[noteKey]room.Event{},
		dismissed: map[room.DeviceID]bool{}, relaying: map[room.ID]bool{},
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
	state := m.store.Rules()
	m.mu.Lock()
	by := m.shunnedBy
	m.mu.Unlock()
	// A removal binds on arrival, even one that this machine's own rules undo.
	if !by.IsZero() && state.Active(m.store.Device()) {
		return fmt.Errorf("%s's machine says that this machine is no longer in the team; a new invite brings it back", state.Handle(by))
	}
	return wrongLogin(state, m.store.Me(), reach)
}

func wrongLogin(state *rules.State, me rules.Person, reach Reach) error {
	if me.Login != reach.Self.Login && len(state.Devices()) > 1 {
		return fmt.Errorf("the team knows you as %s, but Tailscale is logged in as %s; run `tailscale switch`", me.Login, reach.Self.Login)
	}
	return nil
}

// declare records this machine's login and address, if they are new.
func (m *Mesh) declare(reach Reach) error {
	device, _ := m.store.Rules().Device(m.store.Device())
	here := rules.Location{Address: reach.Address(), Name: room.Slug(reach.Self.Name)}
	known := func(d rules.Device) bool { return d.Address == here.Address && d.Name == here.Name }
	if reach.Self.Login == "" || !m.store.Rules().Active(device.ID) || known(device) && m.store.Me().Login == reach.Self.Login {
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
		if d, _ := tx.Rules().Device(tx.Device()); known(d) {
			return nil
		}
		_, err := tx.Write(rules.Moved.Draft(tx.Rules().On(room.TeamStream()), here))
		return err
	})
}

// adopt makes a connection the one to its device. Of two that crossed, both
// ends keep that which the lower key dialled. A device that is out of the team
// is told so, and no more.
func (m *Mesh) adopt(ctx context.Context, conn wire, peer hello, dialler room.DeviceID) {
	if !m.store.Rules().Active(peer.Device) {
		m.dismiss(ctx, conn, peer.Device)
		return
	}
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
	s.life = ctx
	s.version, s.skew = text.Clip(peer.Version, 40), time.Until(time.UnixMicro(peer.Wall))
	m.sessions[d.ID] = s
	delete(m.dismissed, d.ID)
	m.touch()
	m.tasks.Go(func() {
		m.log.Info("connected", "device", d.ID.Short(), "skew", time.Until(time.UnixMicro(peer.Wall)).Round(time.Second))
		m.log.Info("disconnected", "device", d.ID.Short(), "why", s.run(ctx))
		m.drop(s)
	})
}

func (m *Mesh) farewell(device room.DeviceID) frame {
	return frame{Farewell: m.store.Rules().Credentials(device)}
}

// dismiss sends a device the rules that put it out, and waits for it to hang up.
func (m *Mesh) dismiss(ctx context.Context, conn wire, device room.DeviceID) {
	defer conn.close()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := conn.send(ctx, m.farewell(device))
	m.mu.Lock()
	m.dismissed[device] = err == nil
	m.mu.Unlock()
	for err == nil {
		_, err = conn.receive(ctx)
	}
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
		if !s.compared || s.mail.collecting || s.behind[stream] || s.behind[room.TeamStream()] ||
			s.behind[room.RulesOf(stream.Space)] {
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
			settled = settled && rulesOnly && !stream.Ruled()
		}
		if settled {
			return true
		}
	}
	return false
}

// Met reports whether all that another machine had has arrived since the start,
// or there is no other.
func (m *Mesh) Met() bool {
	alone := len(m.store.Rules().Devices()) < 2
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.met || alone
}
