package rules

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"time"

	"teamroom/room"
)

// Founding is a team's first event. Its writer is the first admin.
type Founding struct {
	Name   string `cbor:"1,keyasint"`
	Handle string `cbor:"2,keyasint"`
}

// Found signs the first event of a new team.
func Found(key ed25519.PrivateKey, f Founding, now time.Time) (room.Event, error) {
	return room.Seal(key, Founded.Draft(room.Header{
		Stream: room.TeamStream(), Person: room.PersonOf(room.DeviceOf(key)),
		Clock: room.Clock(now.UnixMicro()), Wall: now.UnixMicro(),
	}, f))
}

func (f Founding) apply(t *teamFold, r *rule) Verdict {
	if r.ID != t.Team || r.Person != room.PersonOf(r.Device) {
		return "a team is founded once"
	}
	t.Name = cmp.Or(room.Slug(f.Name), "team")
	t.newPerson(r, r.Device, f.Handle, "").enter(r, Admin)
	return Counts
}

func (f Founding) tell(*State, room.SpaceID) string { return "founded the team" }

// InviteID is the hash of an invite's secret.
type InviteID [32]byte

// Consent is a joiner's word, so that no key is brought into a team, or bound
// to a login, without it.
type Consent struct {
	Invite      InviteID      `cbor:"1,keyasint"`
	Login       string        `cbor:"2,keyasint"`
	Device      room.DeviceID `cbor:"3,keyasint"`
	Countersign []byte        `cbor:"4,keyasint"`
}

// Countersign is a joiner's consent to be let in by a device, under a login.
func Countersign(key ed25519.PrivateKey, team room.ID, inviter room.DeviceID, invite InviteID, login string) Consent {
	c := Consent{Invite: invite, Login: login, Device: room.DeviceOf(key)}
	c.Countersign = ed25519.Sign(key, c.digest(team, inviter))
	return c
}

func (c Consent) digest(team room.ID, inviter room.DeviceID) []byte {
	sum := room.Hash("admission", team[:], inviter[:], c.Invite[:], []byte(c.Login))
	return sum[:]
}

func (c Consent) given(e room.Event) bool {
	return c.Login != "" && ed25519.Verify(c.Device[:], c.digest(e.Team, e.Device), c.Countersign)
}

const (
	usedUp  Verdict = "the invite was used already"
	notAnew Verdict = "this machine is in the team already; run `teamroom` to open it"
)

// Admission lets in a new person, or brings back one who had gone.
type Admission struct {
	Consent Consent `cbor:"1,keyasint"`
	Handle  string  `cbor:"2,keyasint"`
	Guest   bool    `cbor:"3,keyasint,omitzero"`
}

func (a Admission) apply(t *teamFold, r *rule) Verdict {
	// A guest who could admit a member would get the whole room through them.
	role := Member
	if a.Guest || t.people[r.Person].Role == Guest {
		role = Guest
	}
	c := a.Consent
	_, used := t.Redeemer(r.Device, c.Invite)
	d := t.devices[c.Device]
	switch v := t.allows(r.Header, Invite, Now); {
	case v != Counts:
		return v
	case used:
		return usedUp
	case d == nil:
		t.newPerson(r, c.Device, a.Handle, c.Login).enter(r, role)
	case d.Revoked:
		return "that machine was revoked; bring it back with `teamroom invite --device`, or run `teamroom team forget` there first"
	case t.people[d.Person].In():
		return notAnew
	case t.people[d.Person].Login != c.Login:
		return "the team knows that machine under another Tailscale login"
	default:
		t.people[d.Person].enter(r, role)
	}
	t.invites[redeemed{r.Device, c.Invite}] = c.Device
	return Counts
}

func (a Admission) tell(s *State, _ room.SpaceID) string {
	d, _ := s.Device(a.Consent.Device)
	told := fmt.Sprintf("let in %s (%s)", cmp.Or(s.Person(d.Person).Handle, room.Slug(a.Handle)), a.Consent.Login)
	if a.Guest {
		told += " as a guest"
	}
	return told
}

// newPerson makes a person of a new key. They inherit nothing from anyone who
// has the same handle or login.
func (t *teamFold) newPerson(r *rule, key room.DeviceID, handle, login string) *person {
	p := &person{Person: Person{ID: room.PersonOf(key), Login: login, Since: r.Clock}}
	p.Handle = t.freeHandle(handle, p.ID)
	t.people[p.ID] = p
	t.addDevice(r, key, p.ID)
	return p
}

func (p *person) enter(r *rule, role Role) {
	p.admission, p.removal, p.RemovedBy = r.ID, room.ID{}, room.PersonID{}
	p.InvitedBy = r.Person
	p.set(r, func(st *Standing) { *st = Standing{Role: role, entered: r.Clock, promoted: r.Clock} })
}

func (t *teamFold) addDevice(r *rule, id room.DeviceID, owner room.PersonID) {
	if t.devices[id] == nil {
		t.devices[id] = &device{Device: Device{ID: id, Person: owner, Since: r.Clock}}
	}
	d := t.devices[id]
	d.Revoked, d.admission, d.revocation, d.active = false, r.ID, room.ID{}, d.active.then(r.Clock, true)
}

// Pairing adds a machine to its writer's own.
type Pairing Consent

func (p Pairing) apply(t *teamFold, r *rule) Verdict {
	_, used := t.Redeemer(r.Device, p.Invite)
	switch d, login := t.devices[p.Device], t.people[r.Person].Login; {
	case used:
		return usedUp
	case p.Login != login:
		return Verdict(fmt.Sprintf("that code adds a machine of %s's, and this one is logged in to Tailscale as %s", login, p.Login))
	case d != nil && (d.Person != r.Person || !d.Revoked):
		return notAnew
	}
	t.invites[redeemed{r.Device, p.Invite}] = p.Device
	t.addDevice(r, p.Device, r.Person)
	return Counts
}

func (p Pairing) tell(s *State, _ room.SpaceID) string {
	return "added their machine " + machineName(s, p.Device)
}

// machineName is what the audit log calls a device.
func machineName(s *State, id room.DeviceID) string {
	d, _ := s.Device(id)
	return cmp.Or(d.Name, id.Short())
}

// Revocation takes away another of its writer's machines.
type Revocation struct {
	Device room.DeviceID `cbor:"1,keyasint"`
}

func (v Revocation) apply(t *teamFold, r *rule) Verdict {
	d := t.devices[v.Device]
	if d == nil || d.Person != r.Person || d.ID == r.Device {
		return "a machine is revoked from another of its owner's"
	}
	if !d.Revoked {
		d.Revoked, d.revocation, d.active = true, r.ID, d.active.then(r.Clock, false)
	}
	t.cuts = append(t.cuts, cut{rule: r, device: d.ID})
	return Counts
}

func (v Revocation) tell(s *State, _ room.SpaceID) string {
	return "revoked their machine " + machineName(s, v.Device)
}

// Login binds a founder to a Tailscale login, which they may lack at first.
type Login struct {
	Login string `cbor:"1,keyasint"`
}

// Once others rely on a login it is fixed, or a copied key could move it.
func (l Login) apply(t *teamFold, r *rule) Verdict {
	p := t.people[r.Person]
	if p.Login != "" && len(t.devices) > 1 {
		return "the team has bound another login to you"
	}
	p.Login = l.Login
	return Counts
}

func (l Login) tell(*State, room.SpaceID) string { return "logged in as " + l.Login }

// Location says what its writer's device is called, and where it can be dialled.
type Location struct {
	Address room.Address `cbor:"1,keyasint"`
	Name    string       `cbor:"2,keyasint"`
}

func (l Location) apply(t *teamFold, r *rule) Verdict {
	d := t.devices[r.Device]
	d.Address, d.Name = l.Address, room.Slug(l.Name)
	return Counts
}

func (Location) tell(*State, room.SpaceID) string { return "" }
