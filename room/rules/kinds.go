package rules

import (
	"crypto/ed25519"
	"crypto/rand"
	"time"

	"teamroom/room"
)

// Level is the version of this fold. A team whose floor is higher has rules
// that this fold would judge wrongly.
const Level = 1

// The kinds of rule. Each body's apply method says who may write it.
const (
	Founded      room.KindOf[Founding]  = "team.found"
	Admitted     room.KindOf[Admission] = "team.admit"
	TeamNamed    room.KindOf[TeamName]  = "team.name"
	Floored      room.KindOf[Floor]     = "team.floor"
	Renamed      room.KindOf[Handle]    = "person.handle"
	LoggedIn     room.KindOf[Login]     = "person.login"
	Moved        room.KindOf[Location]  = "device.address"
	SpaceCreated room.KindOf[NewSpace]  = "space.create"
)

// Founding is a team's first event. Its writer is the first admin.
type Founding struct {
	Name   string `cbor:"1,keyasint"`
	Handle string `cbor:"2,keyasint"`
}

// InviteID is the hash of an invite's secret.
type InviteID [32]byte

// Admission lets a new person in. The joiner countersigns it, so nobody is
// made a member, or bound to a login, without their own key's word.
type Admission struct {
	Invite      InviteID      `cbor:"1,keyasint"`
	Login       string        `cbor:"2,keyasint"`
	Handle      string        `cbor:"3,keyasint"`
	Device      room.DeviceID `cbor:"4,keyasint"`
	Countersign []byte        `cbor:"5,keyasint"`
}

// TeamName renames the team.
type TeamName struct {
	Name string `cbor:"1,keyasint"`
}

// Floor is the lowest Level that may judge the room from here on.
type Floor struct {
	Level int `cbor:"1,keyasint"`
}

// Handle renames its writer.
type Handle struct {
	Handle string `cbor:"1,keyasint"`
}

// Login binds a founder to a Tailscale login, which they may lack at first.
type Login struct {
	Login string `cbor:"1,keyasint"`
}

// Location says where its writer's device can be dialled.
type Location struct {
	Address room.Address `cbor:"1,keyasint"`
}

// NewSpace is a space's first rule.
type NewSpace struct {
	Name  string `cbor:"1,keyasint"`
	Nonce []byte `cbor:"2,keyasint"`
}

// Found signs the first event of a new team.
func Found(key ed25519.PrivateKey, f Founding, now time.Time) (room.Event, error) {
	return room.Seal(key, Founded.Draft(room.Header{
		Stream: room.TeamStream(), Person: room.PersonOf(room.DeviceOf(key)),
		Clock: room.Clock(now.UnixMicro()), Wall: now.UnixMicro(),
	}, f))
}

// Countersign is a joiner's consent to be admitted under a login.
func Countersign(key ed25519.PrivateKey, team room.ID, invite InviteID, login string) []byte {
	return ed25519.Sign(key, consent(team, invite, login))
}

func consent(team room.ID, invite InviteID, login string) []byte {
	sum := room.Hash("admission", team[:], invite[:], []byte(login))
	return sum[:]
}

// On begins the header of a rule in a stream, naming the rules seen so far.
func (s *State) On(stream room.Stream) room.Header {
	parents := s.heads(room.TeamStream())
	if stream != room.TeamStream() {
		parents = append(parents, s.heads(stream)...)
	}
	return room.Header{Stream: stream, Parents: parents}
}

// CreateSpace drafts the first rule of a new space.
func (s *State) CreateSpace(creator room.PersonID, name string) room.Draft {
	nonce := []byte(rand.Text())
	stream := room.Stream{Part: room.SpaceRules, Space: room.SpaceOf(creator, nonce, false)}
	return SpaceCreated.Draft(s.On(stream), NewSpace{Name: name, Nonce: nonce})
}
