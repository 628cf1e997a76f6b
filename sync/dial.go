package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/tailnet"
)

const (
	// TCP tries again after one second and then after two, so a longer dial would leave a healed link unused.
	dialTime = 2 * time.Second
	// A lost peer is dialled briskly at first, and for as long as Tailscale shows it online but it is silent,
	// as behind a cut link, or Tailscale itself does not answer.
	// Otherwise the wait grows to a share of its absence: it will dial when it starts,
	// and Tailscale tells of its return.
	firstRetry, briskRetry, slowRetry = 100 * time.Millisecond, time.Second, 20 * time.Second
	absenceShare                      = 4
	// oneWayRetry is the longest wait for a machine that is on, but cannot dial this one when its teamroom starts.
	oneWayRetry = 3 * time.Second
	// seekFor is how long a removed machine is dialled to be told so. Most hear
	// it when they dial, but one that was shared into the tailnet cannot.
	seekFor = 7 * 24 * time.Hour
)

var errMoved = errors.New("this machine slept, or moved in the tailnet")

// errIdleOneWay is an ErrIdle from a machine that may be unable to dial this one when its teamroom starts.
var errIdleOneWay = fmt.Errorf("%w", tailnet.ErrIdle)

// supervise keeps the team told where this machine is, and a dialler going for
// each other device.
func (m *Mesh) supervise(ctx context.Context) {
	dialling := map[room.DeviceID]bool{m.store.Device(): true}
	var seen *rules.State
	declared := m.node.Reach()
	_ = m.node.changed.Until(ctx, func() (bool, error) {
		state, reach := m.store.Rules(), m.node.Reach()
		if reach.breaks != declared.breaks {
			m.hangUp(reach.brokeAt)
		} else if state == seen {
			return false, nil
		}
		seen, declared = state, reach
		if err := m.declare(reach); err != nil {
			m.log.Warn("cannot tell the team where this machine is", "why", err)
		}
		ids := state.Departed(room.Clock(time.Now().Add(-seekFor).UnixMicro()))
		for _, d := range state.Devices() {
			ids = append(ids, d.ID)
		}
		for _, id := range ids {
			if !dialling[id] {
				dialling[id] = true
				m.tasks.Go(func() { m.keepDialling(ctx, id) })
			}
		}
		return false, nil
	})
}

// hangUp ends the connections from before a break. They are dead, and would
// take their ten seconds of silence to show it.
func (m *Mesh) hangUp(before time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if s.began.Before(before) {
			s.end(errMoved)
		}
	}
}

// route is all that a dial depends on. When it changes, waiting is pointless.
type route struct {
	from, to          room.Address
	wanted, connected bool
	news              int
}

func (m *Mesh) routeTo(device room.DeviceID) route {
	state, reach := m.store.Rules(), m.node.Reach()
	d, _ := state.Device(device)
	r := route{from: reach.Self.Address, to: d.Address, wanted: m.wants(device)}
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.connected = m.sessions[device] != nil; !r.connected {
		r.news = reach.breaks + reach.returns
	}
	return r
}

// wants reports whether there is anything to dial a device for. A machine that
// has left the team dials only until another has heard so.
func (m *Mesh) wants(device room.DeviceID) bool {
	state := m.store.Rules()
	switch {
	case !state.Active(m.store.Device()):
		return store.ReadOr(m.store, false, Leaving) && state.Active(device)
	case state.Active(device):
		return true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return !m.dismissed[device]
}

// Leaving reports whether this machine's owner left the team here, and no other
// machine has heard so yet.
func Leaving(tx *store.Tx) bool {
	for seq := range tx.Outbox(room.TeamStream()) {
		if leaves(tx.At(seq).Event) {
			return true
		}
	}
	return false
}

// leaves reports whether an event is its writer's leaving. Only a farewell is a
// receipt for that, as it may have been stored without yet counting.
func leaves(e room.Event) bool {
	removal, ok := rules.Removed.Read(e)
	return ok && removal.Person == e.Person
}

// keepDialling connects to a device whenever there is no connection. Both ends
// do so, since a shared machine may be dialled but cannot dial.
func (m *Mesh) keepDialling(ctx context.Context, device room.DeviceID) {
	pause, lost := firstRetry, time.Now()
	var failed error
	for ctx.Err() == nil {
		r, wait, began := m.routeTo(device), time.Hour, time.Now()
		if r.wanted && !r.connected && r.from.IP.IsValid() && r.to.IP.IsValid() {
			err := m.dial(ctx, device, r.to)
			if err != nil && !sameError(err, failed) && ctx.Err() == nil {
				m.log.Info("cannot connect", "device", device.Short(), "why", err)
			}
			failed, wait, pause = err, pause, min(2*pause, briskRetry)
			wait = retryAfter(err, wait, time.Since(began), time.Since(lost))
		}
		waiting, cancel := context.WithTimeout(ctx, wait)
		err := m.node.changed.Until(waiting, func() (bool, error) { return m.routeTo(device) != r, nil })
		cancel()
		switch {
		case err != nil:
		case r.connected && time.Since(began) < briskRetry:
			wake.Sleep(ctx, pause) // a connection that fails at once, as on a full disk, must not make this spin
		case r.connected || failed != nil:
			pause, lost = firstRetry, time.Now()
		}
	}
}

// retryAfter returns the wait after a dial that took some time, to a peer that has been away for some time.
func retryAfter(failure error, pause, took, away time.Duration) time.Duration {
	if errors.Is(failure, tailnet.ErrSilent) || errors.Is(failure, tailnet.ErrNoAnswer) {
		return pause - took
	}
	longest := slowRetry
	if errors.Is(failure, errIdleOneWay) {
		longest = oneWayRetry
	}
	return min(max(pause, away/absenceShare), longest)
}

func (m *Mesh) dial(ctx context.Context, device room.DeviceID, to room.Address) error {
	peer, err := m.node.net.Find(ctx, to, loginOf(m.store.Rules(), device))
	if err != nil {
		return err
	}
	err = tryPorts(tailnet.PortOf(to), func(port uint16) error { return m.dialPort(ctx, device, peer, port) })
	if errors.Is(err, tailnet.ErrIdle) && (peer.SharedIn || m.node.HasShieldsUp(ctx)) {
		return errIdleOneWay
	}
	return err
}

// tryPorts dials the port that a device last told of. If its machine answers but it does not, the other ports are tried: it may
// have had to move, and a quarantined machine cannot dial to say so. If all fail, the error is that of the first.
func tryPorts(told uint16, dial func(port uint16) error) error {
	first := dial(told)
	if first == nil || isUnanswered(first) {
		return first
	}
	for _, port := range tailnet.Ports {
		if port == told {
			continue
		}
		err := dial(port)
		if err == nil {
			return nil
		}
		if isUnanswered(err) {
			break
		}
	}
	return first
}

// isUnanswered reports whether a dial got nothing back from the other machine, not even a refusal.
func isUnanswered(failure error) bool {
	causes := []error{tailnet.ErrQuarantined, tailnet.ErrAsleep, tailnet.ErrSilent, tailnet.ErrNoAnswer}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(failure, cause) })
}

// loginOf returns that of a device's owner.
func loginOf(state *rules.State, device room.DeviceID) string {
	d, _ := state.Device(device)
	return state.Person(d.Person).Login
}

func (m *Mesh) dialPort(ctx context.Context, device room.DeviceID, peer tailnet.Peer, port uint16) error {
	dialling, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	conn, login, err := m.node.dialPort(dialling, peer, port)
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
	m.adopt(ctx, conn, theirs, m.store.Device())
	return nil
}

// Contact is how this machine stands with another.
type Contact struct {
	rules.Device
	// From is this machine.
	From rules.Device
	// Trouble is why there is no connection. Without one, the rest is unknown.
	Trouble error
	Version string
	// Skew is how far the other's clock is ahead.
	Skew time.Duration
}

// Contacts tries every other machine of the team, now.
func (m *Mesh) Contacts(ctx context.Context) []Contact {
	devices := slices.DeleteFunc(m.store.Rules().Devices(), func(d rules.Device) bool { return d.ID == m.store.Device() })
	contacts := make([]Contact, len(devices))
	var wg sync.WaitGroup
	for i, d := range devices {
		wg.Go(func() { contacts[i] = m.contact(ctx, d) })
	}
	wg.Wait()
	return contacts
}

func (m *Mesh) contact(ctx context.Context, d rules.Device) Contact {
	here, _ := m.store.Rules().Device(m.store.Device())
	c := Contact{Device: d, From: here}
	switch {
	case m.answers(ctx, d.ID):
	case !d.Address.IP.IsValid():
		c.Trouble = errors.New("it has not yet said where it is; it will once it reaches any member")
	default:
		if c.Trouble = m.dial(ctx, d.ID, d.Address); errors.Is(c.Trouble, tailnet.ErrSilent) {
			c.Trouble = m.node.net.WhySilent(ctx, d.Address, loginOf(m.store.Rules(), d.ID))
		} else if sameError(c.Trouble, errStranger) {
			c.Trouble = ErrTeamOff
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.sessions[d.ID]; s != nil && s.life.Err() == nil {
		c.Trouble, c.Version, c.Skew = nil, s.version, s.skew
	}
	return c
}

// answers reports whether the connection to a device is alive, and ends it if not.
func (m *Mesh) answers(ctx context.Context, device room.DeviceID) bool {
	m.mu.Lock()
	s := m.sessions[device]
	m.mu.Unlock()
	if s == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dialTime)
	defer cancel()
	err := s.conn.ws.Ping(ctx)
	if err != nil {
		s.end(err)
	}
	return err == nil
}
