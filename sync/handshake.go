package sync

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"teamroom/room"
	"teamroom/sync/invite"
)

// Every connection passes two checks, on both sides: the login that the local
// tailscaled reports for the other end, and proof of a device key that the
// team has bound to that login.
//
//	dialler  → hello
//	listener → hello, proof
//	dialler  → proof
//	listener → welcome

// An unknown team and an unknown device get the same answer.
var errStranger = errors.New("that machine does not know you as a member, or has the team turned off")

// ErrTeamOff is what that means coming from a machine of the team.
var ErrTeamOff = errors.New("the team is turned off there, or was deleted; they can run `teamroom team on`")

// party is one end of a handshake.
type party struct {
	hello
	login string
}

func (n *Node) party(team room.ID, key ed25519.PrivateKey) party {
	return party{login: n.Reach().Self.Login, hello: hello{
		Protocol: protocol, Version: n.version, Team: team, Device: room.DeviceOf(key), Nonce: rand.Text(), Wall: time.Now().UnixMicro(),
	}}
}

// meeting is what both ends sign. As it holds both logins, a proof cannot be
// relayed by a third machine.
type meeting struct {
	dialler, listener party
}

func (m meeting) digest(signer room.DeviceID) []byte {
	d, l := m.dialler, m.listener
	sum := room.Hash("handshake", signer[:], l.Team[:],
		d.Device[:], []byte(d.Nonce), []byte(d.login), l.Device[:], []byte(l.Nonce), []byte(l.login))
	return sum[:]
}

func (m meeting) prove(key ed25519.PrivateKey) *proof {
	return &proof{Sig: ed25519.Sign(key, m.digest(room.DeviceOf(key)))}
}

func (m meeting) proves(p *proof, device room.DeviceID) bool {
	return p != nil && m.dialler.Device != m.listener.Device && ed25519.Verify(device[:], m.digest(device), p.Sig)
}

// open sends a dialler's hello, and checks that the listener has the key that
// it names. Whether that is the right key is for the caller to say.
func open(ctx context.Context, conn wire, me party, theirLogin string) (meeting, error) {
	if err := conn.send(ctx, frame{Hello: &me.hello}); err != nil {
		return meeting{}, err
	}
	f, err := conn.receive(ctx)
	if err != nil {
		return meeting{}, err
	}
	if f.Hello == nil {
		return meeting{}, errMalformed
	}
	m := meeting{dialler: me, listener: party{*f.Hello, theirLogin}}
	if !m.proves(f.Proof, f.Hello.Device) {
		return meeting{}, errors.New("the other machine did not prove its key")
	}
	return m, nil
}

// finish sends the dialler's proof and waits to be let in.
func finish(ctx context.Context, conn wire, p *proof) (welcome, error) {
	if err := conn.send(ctx, frame{Proof: p}); err != nil {
		return welcome{}, err
	}
	f, err := conn.receive(ctx)
	if err != nil {
		return welcome{}, err
	}
	if f.Welcome == nil {
		return welcome{}, errMalformed
	}
	return *f.Welcome, nil
}

// call is the dialler's side of a handshake with a known device.
func (m *Mesh) call(ctx context.Context, conn wire, device room.DeviceID, login string) (hello, error) {
	state := m.store.Rules()
	if !m.bound(device, login) {
		return hello{}, fmt.Errorf("their address now belongs to %s", login)
	}
	met, err := open(ctx, conn, m.node.party(state.Team, m.key), login)
	if err != nil {
		return hello{}, err
	}
	if met.listener.Device != device || met.listener.Team != state.Team {
		return hello{}, errors.New("another teamroom answers at their address")
	}
	p := met.prove(m.key)
	if met.listener.Unknown {
		p.Rules = state.Credentials(m.store.Device())
	}
	_, err = finish(ctx, conn, p)
	return met.listener.hello, err
}

// bound reports whether the team has bound a device to a login. The device
// may since have been put out.
func (m *Mesh) bound(device room.DeviceID, login string) bool {
	state := m.store.Rules()
	d, ok := state.Device(device)
	return ok && login != "" && state.Person(d.Person).Login == login
}

// greet is the listener's side. On success the connection is the team's.
func (n *Node) greet(ctx context.Context, conn wire, login string) error {
	f, err := conn.receive(ctx)
	if err != nil || f.Hello == nil {
		return errMalformed
	}
	them, myLogin := party{*f.Hello, login}, n.Reach().Self.Login
	if them.Protocol != protocol {
		return fmt.Errorf("the two machines speak protocols %d and %d; upgrade the older teamroom", them.Protocol, protocol)
	}
	joining := them.Team.IsZero()
	m := n.find(func(m *Mesh) bool {
		return m.store.Rules().Team == them.Team || joining && invite.IdentityOf(m.store.Device(), myLogin) == them.Inviter
	})
	switch {
	case m == nil && joining:
		return errors.New("the machine at the invite's address did not make it; ask for a new invite")
	case m == nil:
		return errStranger
	}
	met := meeting{dialler: them, listener: n.party(m.store.Rules().Team, m.key)}
	known := m.store.Rules().Active(them.Device)
	met.listener.Unknown = !known
	if err := conn.send(ctx, frame{Hello: &met.listener.hello, Proof: met.prove(m.key)}); err != nil {
		return err
	}
	if f, err = conn.receive(ctx); err != nil || !met.proves(f.Proof, them.Device) {
		return errStranger
	}
	if joining {
		return m.admit(ctx, conn, them, *f.Proof)
	}
	if !known {
		m.learn(them.Device, f.Proof.Rules)
	}
	if !m.bound(them.Device, login) {
		return errStranger
	}
	if err := conn.send(ctx, frame{Welcome: &welcome{}}); err != nil {
		return err
	}
	m.adopt(ctx, conn, them.hello, them.Device)
	return nil
}

// learn takes the rules that admit a device which joined while this machine
// was away. They are kept only if they do admit it.
func (m *Mesh) learn(device room.DeviceID, admitting []room.Sealed) {
	if _, err := m.store.Ingest(device, admitting, nil); err != nil {
		m.log.Info("a newcomer's rules were unsound", "why", err)
	}
}
