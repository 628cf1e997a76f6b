package sync

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/invite"
)

// invitation is what the inviter keeps, under the hash of the secret.
type invitation struct {
	Handle  string
	Expires int64 // Unix seconds
}

const invitations store.Table[invitation] = "invites"

// Invite makes a code that admits one person under a handle.
func (m *Mesh) Invite(ctx context.Context, handle string) (invite.Code, error) {
	if m.store.Me().Role != rules.Admin {
		return invite.Code{}, errors.New("only an admin may invite; `teamroom members` shows who is one")
	}
	if p, taken := m.store.Rules().PersonNamed(handle); taken {
		return invite.Code{}, fmt.Errorf("%s is in the team already; choose another handle", p.Handle)
	}
	if err := m.Check(ctx); err != nil {
		return invite.Code{}, err
	}
	reach := m.node.Reach()
	code := invite.New(reach.Self.Address, invite.IdentityOf(m.store.Device(), reach.Self.Login))
	id := code.Secret.ID()
	return code, m.store.Update(func(tx *store.Tx) error {
		invitations.Put(tx, id[:], invitation{Handle: handle, Expires: time.Now().Add(invite.Life).Unix()})
		return nil
	})
}

// Expecting reports whether an invite from this machine can still be used.
func Expecting(tx *store.Tx) bool {
	for _, inv := range invitations.All(tx) {
		if time.Now().Unix() < inv.Expires {
			return true
		}
	}
	return false
}

// admit is the inviter's side of a join. The login is tailscaled's word, not
// the joiner's.
func (m *Mesh) admit(ctx context.Context, conn wire, joiner party, p proof) error {
	if err := m.store.Update(func(tx *store.Tx) error { return redeem(tx, joiner, p) }); err != nil {
		return err
	}
	m.log.Info("admitted", "login", joiner.login)
	if err := conn.send(ctx, frame{Welcome: &welcome{Rules: m.store.Rules().Admitting(joiner.Device)}}); err != nil {
		return err
	}
	// The joiner hangs up once it has the welcome, and dials again as a member.
	_, _ = conn.receive(ctx)
	conn.close()
	return nil
}

func redeem(tx *store.Tx, joiner party, p proof) error {
	id := p.Secret.ID()
	inv, issued := invitations.Get(tx, id[:])
	by, used := tx.Rules().Redeemer(id)
	switch {
	case used && by == joiner.Device && tx.Rules().Person(room.PersonOf(by)).Login == joiner.login:
		return nil // the welcome was lost, and the joiner is trying again
	case used:
		return errors.New("the invite was used already; ask for a new one")
	case !issued:
		return errors.New("the inviter's machine knows no such invite; ask for a new one")
	case time.Now().Unix() >= inv.Expires:
		return errors.New("the invite has expired, as each does after 24 hours; ask for a new one")
	}
	_, err := tx.Write(rules.Admitted.Draft(tx.Rules().On(room.TeamStream()), rules.Admission{
		Invite: id, Login: joiner.login, Handle: inv.Handle, Device: joiner.Device, Countersign: p.Countersign,
	}))
	return err
}

// Admission is what a joiner needs to make its store.
type Admission struct {
	Team  room.ID
	Rules []room.Sealed
}

// Join asks the machine that made a code to admit key.
func (n *Node) Join(ctx context.Context, code invite.Code, key ed25519.PrivateKey) (Admission, error) {
	reach := n.Look(ctx)
	if reach.Down != nil {
		return Admission{}, reach.Down
	}
	if code.Address == reach.Self.Address {
		return Admission{}, errors.New("this machine made that invite; run `teamroom join` on the other person's")
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	conn, login, err := n.dial(ctx, code.Address)
	if err != nil {
		return Admission{}, fmt.Errorf("cannot reach the inviter: %w", err)
	}
	defer conn.close()
	me := newParty(room.ID{}, key, reach.Self.Login)
	me.Inviter = code.Inviter
	met, err := open(ctx, conn, me, login)
	if err != nil {
		return Admission{}, err
	}
	team := met.listener.Team
	if invite.IdentityOf(met.listener.Device, login) != code.Inviter {
		return Admission{}, fmt.Errorf("the machine that answered (%s) is not the inviter's, and was sent no secret; ask for a new invite", login)
	}
	if m := n.find(func(m *Mesh) bool { return m.store.Rules().Team == team }); m != nil {
		return Admission{}, fmt.Errorf("you are in %s already; run `teamroom` to open it", m.store.Rules().Name)
	}
	p := met.prove(key)
	p.Secret, p.Countersign = code.Secret, rules.Countersign(key, team, code.Secret.ID(), me.login)
	w, err := finish(ctx, conn, p)
	return Admission{Team: team, Rules: w.Rules}, err
}
