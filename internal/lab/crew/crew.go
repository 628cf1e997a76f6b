// Package crew is a team of real stores with no network between them. A test
// decides which events pass from one to another, and when.
package crew

import (
	"crypto/ed25519"
	"crypto/rand"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Member is one person's machine.
type Member struct {
	*store.Store
	Key     ed25519.PrivateKey
	Path    string
	Options store.Options
	t       testing.TB
}

// NewKey returns a fresh device key.
func NewKey() ed25519.PrivateKey {
	_, key, _ := ed25519.GenerateKey(nil)
	return key
}

// Must fails the test at an error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Begin makes the store of a key that a device has let in.
func Begin(t testing.TB, o store.Options, from room.DeviceID, admitting []room.Sealed) *Member {
	t.Helper()
	o.Changed = &wake.Signal{}
	m := &Member{Key: o.Key, Path: filepath.Join(t.TempDir(), "room.db"), Options: o, t: t}
	m.Store = Must(store.Open(m.Path, o))(t)
	t.Cleanup(func() { _ = m.Close() })
	Must(m.Ingest(from, admitting, nil))(t)
	return m
}

// Around returns the member of a store that something else has opened, and will close. Its key is not known.
func Around(t testing.TB, st *store.Store) *Member {
	return &Member{Store: st, Options: store.Options{Team: st.Rules().Team, Now: time.Now, NoSync: true}, t: t}
}

// Found makes a team with the space general, and returns its founder.
func Found(t testing.TB, handle string, views ...store.View) *Member {
	t.Helper()
	return FoundWith(t, handle, store.Options{Views: views, Now: time.Now})
}

// FoundWith is Found with a choice of views and wall time.
func FoundWith(t testing.TB, handle string, o store.Options) *Member {
	t.Helper()
	o.Key, o.NoSync = NewKey(), true
	first := Must(rules.Found(o.Key, rules.Founding{Name: "acme", Handle: handle}, o.Now()))(t)
	o.Team = first.ID
	m := Begin(t, o, first.Device, []room.Sealed{first.Sealed})
	m.Do(rules.LoggedIn.Draft(m.Rules().On(room.TeamStream()), rules.Login{Login: handle + "@example.com"}))
	m.Do(m.Rules().CreateSpace(m.Me().ID, rules.NewSpace{Name: room.General}))
	return m
}

// Consent is a key's word that m may let it in under a login.
func (m *Member) Consent(login string, key ed25519.PrivateKey) rules.Consent {
	var invite rules.InviteID
	rand.Read(invite[:])
	return rules.Countersign(key, m.Rules().Team, m.Device(), invite, login)
}

// Admission drafts the rule that lets a key in as a new person.
func (m *Member) Admission(handle string, key ed25519.PrivateKey) room.Draft {
	return Rule(m, room.TeamStream(), rules.Admitted, rules.Admission{Consent: m.Consent(handle+"@example.com", key), Handle: handle})
}

// Rule drafts a rule that follows all that m has seen.
func Rule[Body any](m *Member, stream room.Stream, kind room.KindOf[Body], body Body) room.Draft {
	return kind.Draft(m.Rules().On(stream), body)
}

// Admit lets a new person in, and gives them all of m's that they may read.
func (m *Member) Admit(handle string) *Member {
	m.t.Helper()
	key := NewKey()
	m.Do(m.Admission(handle, key))
	return m.Welcome(key)
}

// Pair adds another machine of m's person.
func (m *Member) Pair() *Member {
	m.t.Helper()
	key := NewKey()
	m.Do(Rule(m, room.TeamStream(), rules.Paired, rules.Pairing(m.Consent(m.Me().Login, key))))
	return m.Welcome(key)
}

// Welcome makes the store of a key that m has let in.
func (m *Member) Welcome(key ed25519.PrivateKey) *Member {
	m.t.Helper()
	o := m.Options
	o.Key = key
	joiner := Begin(m.t, o, m.Device(), m.Rules().Credentials(room.DeviceOf(key)))
	joiner.Take(m)
	return joiner
}

// Cast has m give someone a role.
func (m *Member) Cast(other *Member, role rules.Role) room.Event {
	m.t.Helper()
	id := other.Me().ID
	return m.Do(Rule(m, room.TeamStream(), rules.Cast, rules.Casting{Person: id, Role: role, Was: m.Rules().Person(id).Role}))
}

// Kick has m remove someone.
func (m *Member) Kick(other *Member) room.Event {
	m.t.Helper()
	return m.Do(Rule(m, room.TeamStream(), rules.Removed, rules.Removal{Person: other.Me().ID}))
}

// Create has m make a space, which is private if it is made with anyone.
func (m *Member) Create(name string, with ...*Member) room.SpaceID {
	m.t.Helper()
	n := rules.NewSpace{Name: name, Private: len(with) > 0}
	for _, other := range with {
		n.People = append(n.People, other.Me().ID)
	}
	return m.Do(m.Rules().CreateSpace(m.Me().ID, n)).Stream.Space
}

// SayIn writes a message in a space.
func (m *Member) SayIn(space room.SpaceID, text string) room.Event {
	m.t.Helper()
	return m.Do(room.Said.Draft(room.Header{Stream: room.TalkIn(space)}, room.Message{Text: text}))
}

// Stored returns an event as m has it. Its Seq is zero if m has not.
func (m *Member) Stored(id room.ID) store.Stored {
	m.t.Helper()
	return Look(m, func(tx *store.Tx) store.Stored { e, _ := tx.Event(id); return e })
}

// Reopen closes the store and opens it again, with its Options as they now are.
func (m *Member) Reopen() {
	m.t.Helper()
	if err := m.Close(); err != nil {
		m.t.Fatal(err)
	}
	m.Store = Must(store.Open(m.Path, m.Options))(m.t)
}

// Do writes an event.
func (m *Member) Do(d room.Draft) room.Event {
	m.t.Helper()
	return Must(m.Write(d))(m.t)
}

// Forge signs an event with none of the store's checks, as an altered client
// could. What the draft leaves out is filled in as an honest one would.
func (m *Member) Forge(d room.Draft) room.Event {
	m.t.Helper()
	if d.Team.IsZero() {
		d.Team = m.Rules().Team
	}
	if d.Person.IsZero() {
		d.Person = m.Me().ID
	}
	if d.Wall = time.Now().UnixMicro(); d.Clock == 0 {
		d.Clock = room.Clock(d.Wall)
	}
	return Must(room.Seal(m.Key, d))(m.t)
}

// General is the stream of the team's first space.
func (m *Member) General() room.Stream { return room.TalkIn(m.Rules().Spaces()[0].ID) }

// Say writes a message in general, in a thread if one is given.
func (m *Member) Say(text string, thread room.ID, mentions ...room.Mention) room.Event {
	m.t.Helper()
	return m.Do(room.Said.Draft(room.Header{Stream: m.General(), Thread: thread}, room.Message{Text: text, Mentions: mentions}))
}

// On begins the header of an edit, deletion or reaction.
func On(message room.Event) room.Header {
	return room.Header{Stream: message.Stream, Target: message.ID}
}

// Look runs f on a snapshot.
func Look[T any](m *Member, f func(*store.Tx) T) T {
	m.t.Helper()
	return Must(store.Read(m.Store, f))(m.t)
}

// All returns every stored event, in order of arrival.
func (m *Member) All() []store.Stored {
	m.t.Helper()
	return Look(m, func(tx *store.Tx) []store.Stored { return slices.Collect(tx.Arrivals(0)) })
}

// Get ingests events from a member, and returns how many were left.
func (m *Member) Get(from *Member, events ...room.Event) int {
	m.t.Helper()
	sealed := make([]room.Sealed, len(events))
	for i, e := range events {
		sealed[i] = e.Sealed
	}
	return Must(m.Ingest(from.Device(), sealed, nil))(m.t)
}

// Take gives m all that another member has and would send it.
func (m *Member) Take(from *Member) {
	m.t.Helper()
	var events []room.Event
	for _, e := range from.All() {
		if from.Rules().Serves(m.Device(), e.Stream) {
			events = append(events, e.Event)
		}
	}
	m.Get(from, events...)
}
