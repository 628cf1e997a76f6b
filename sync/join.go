package sync

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/invite"
	"teamroom/sync/tailnet"
)

// Invitee says whom an invite admits: a person under a handle, who is a guest
// of some spaces if any are given, or with no handle another machine of yours.
type Invitee struct {
	Handle string
	Spaces []room.SpaceID
}

// invitation is what the inviter keeps, under the hash of the secret.
type invitation struct {
	Invitee
	Expires int64 // Unix seconds
}

var invitations = store.NewTable[invitation](InvitesTable)

// InvitesTable names the table of the invites that this machine has made.
const InvitesTable = "invites"

// mayInvite says why this machine may not make an invite, if it may not.
func (m *Mesh) mayInvite(whom Invitee) error {
	state, me := m.store.Rules(), m.store.Me()
	if err := state.Departure(m.store.Device()); err != nil || whom.Handle == "" {
		return err
	}
	v := state.May(me.ID, rules.Invite, time.Now())
	if len(whom.Spaces) > 0 {
		v = cmp.Or(v, state.May(me.ID, rules.Guests, time.Now()))
	}
	if p, _ := state.PersonNamed(whom.Handle); v == rules.Counts && p.In() {
		return fmt.Errorf("%s is in the team already; choose another handle", p.Handle)
	}
	if g, taken := state.GroupNamed(whom.Handle); v == rules.Counts && taken {
		return fmt.Errorf("@%s is a group; choose another handle", g.Name)
	}
	return v.Err()
}

// Invite makes a code that can be used once.
func (m *Mesh) Invite(ctx context.Context, whom Invitee) (invite.Code, error) {
	if err := m.mayInvite(whom); err != nil {
		return invite.Code{}, err
	}
	if err := m.Check(ctx); err != nil {
		return invite.Code{}, err
	}
	if m.node.HasShieldsUp(ctx) {
		return invite.Code{}, tailnet.ErrShieldsUp
	}
	reach := m.node.Reach()
	code := invite.New(reach.Address(), invite.IdentityOf(m.store.Device(), reach.Self.Login))
	id := code.Secret.ID()
	return code, m.store.Update(func(tx *store.Tx) error {
		invitations.Put(tx, id[:], invitation{Invitee: whom, Expires: time.Now().Add(invite.Life).Unix()})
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
	if err := conn.send(ctx, frame{Welcome: &welcome{Rules: m.store.Rules().Credentials(joiner.Device)}}); err != nil {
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
	by, used := tx.Rules().Redeemer(tx.Device(), id)
	redeemer, _ := tx.Rules().Device(by)
	switch {
	case used && by == joiner.Device && tx.Rules().Active(by) && tx.Rules().Person(redeemer.Person).Login == joiner.login:
		return nil // the welcome was lost, and the joiner is trying again
	case used:
		return errors.New("the invite was used already; ask for a new one")
	case !issued:
		return errors.New("the inviter's machine does not recognise that invite; ask for a new one")
	case time.Now().Unix() >= inv.Expires:
		return errors.New("the invite has expired, as invites last 24 hours; ask for a new one")
	}
	consent := rules.Consent{Invite: id, Login: joiner.login, Device: joiner.Device, Countersign: p.Countersign}
	if inv.Handle == "" {
		_, err := tx.Write(rules.Paired.Draft(tx.Rules().On(room.TeamStream()), rules.Pairing(consent)))
		return err
	}
	_, err := tx.Write(rules.Admitted.Draft(tx.Rules().On(room.TeamStream()), rules.Admission{Consent: consent, Handle: inv.Handle, Guest: len(inv.Spaces) > 0}))
	admitted, _ := tx.Rules().Device(joiner.Device)
	for _, space := range inv.Spaces {
		// A space that was closed meanwhile is no reason to turn them away.
		_, _ = tx.Write(rules.Seated.Draft(tx.Rules().On(room.RulesOf(space)), rules.Seating{Person: admitted.Person, In: true}))
	}
	return err
}

// Admission is what a joiner needs to make its store.
type Admission struct {
	Team    room.ID
	Inviter room.DeviceID
	Rules   []room.Sealed
}

// KnownTeam is an invite's team, if this machine has it already under another key.
type KnownTeam struct {
	Team room.ID
}

func (KnownTeam) Error() string { return "this machine knows the team" }

// Join asks the machine that made a code to admit key. If known reports true of
// the team, it sends no secret and fails with a KnownTeam.
func (n *Node) Join(ctx context.Context, code invite.Code, key ed25519.PrivateKey, known func(room.ID) bool) (Admission, error) {
	reach := n.Look(ctx)
	if reach.Down != nil {
		return Admission{}, reach.Down
	}
	if tailnet.WithPort(code.Address, reach.Port) == reach.Address() {
		return Admission{}, errors.New("this machine made that invite; run `teamroom join` on the other one")
	}
	me := n.party(room.ID{}, key)
	me.Inviter = code.Inviter
	var conn wire
	var met meeting
	err := tryPorts(tailnet.PortOf(code.Address), func(port uint16) (err error) {
		conn, met, err = n.meetInviter(ctx, me, tailnet.WithPort(code.Address, port))
		return err
	})
	if err != nil {
		return Admission{}, err
	}
	defer conn.close()
	team := met.listener.Team
	if known(team) {
		return Admission{}, KnownTeam{team}
	}
	p := met.prove(key)
	p.Secret, p.Countersign = code.Secret, rules.Countersign(key, team, met.listener.Device, code.Secret.ID(), me.login).Countersign
	ctx, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	w, err := finish(ctx, conn, p)
	return Admission{Team: team, Inviter: met.listener.Device, Rules: w.Rules}, err
}

// meetInviter begins a handshake at an address, and fails unless the joiner's inviter answers there.
func (n *Node) meetInviter(ctx context.Context, me party, at room.Address) (wire, meeting, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	conn, login, err := n.dial(ctx, at)
	if err != nil {
		return wire{}, meeting{}, explainUnreached(err, me.login)
	}
	met, err := open(ctx, conn, me, login)
	if err == nil && invite.IdentityOf(met.listener.Device, login) != me.Inviter {
		err = fmt.Errorf("the machine that answered (%s) is not the inviter's, and was sent no secret; ask for a new invite", login)
	}
	if err != nil {
		conn.close()
		return wire{}, meeting{}, err
	}
	return conn, met, nil
}

// explainUnreached says why the inviter's machine cannot be dialled, with the share that is missing if one is.
func explainUnreached(cause error, joinerLogin string) error {
	if !errors.Is(cause, tailnet.ErrUnseen) && !errors.Is(cause, tailnet.ErrQuarantined) {
		return fmt.Errorf("cannot reach the inviter: %w", cause)
	}
	return fmt.Errorf("cannot reach the inviter: %w; join their tailnet and pick it with `tailscale switch`, "+
		"or have them share their machine with %s at %s, and accept", cause, joinerLogin, tailnet.MachinesPage)
}
