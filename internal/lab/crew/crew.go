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

	"teamroom/internal/wake"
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

func begin(t testing.TB, o store.Options, admitting []room.Sealed) *Member {
	t.Helper()
	o.Changed = &wake.Signal{}
	m := &Member{Key: o.Key, Path: filepath.Join(t.TempDir(), "room.db"), Options: o, t: t}
	m.Store = Must(store.Open(m.Path, o))(t)
	t.Cleanup(func() { _ = m.Close() })
	Must(m.Ingest(room.PersonOf(m.Device()), admitting, nil))(t)
	return m
}

// Found makes a team with the space general, and returns its founder.
func Found(t testing.TB, handle string, views ...store.View) *Member {
	t.Helper()
	key := NewKey()
	first := Must(rules.Found(key, rules.Founding{Name: "acme", Handle: handle}, time.Now()))(t)
	m := begin(t, store.Options{Key: key, Team: first.ID, Views: views}, []room.Sealed{first.Sealed})
	m.Do(rules.LoggedIn.Draft(m.Rules().On(room.TeamStream()), rules.Login{Login: handle + "@example.com"}))
	m.Do(m.Rules().CreateSpace(m.Me().ID, room.General))
	return m
}

// Admission drafts the rule that lets a key in as a new person.
func (m *Member) Admission(handle string, key ed25519.PrivateKey) room.Draft {
	var invite rules.InviteID
	rand.Read(invite[:])
	login := handle + "@example.com"
	return rules.Admitted.Draft(m.Rules().On(room.TeamStream()), rules.Admission{
		Invite: invite, Login: login, Handle: handle, Device: room.DeviceOf(key),
		Countersign: rules.Countersign(key, m.Rules().Team, invite, login),
	})
}

// Admit lets a new person in, and gives them all that m has.
func (m *Member) Admit(handle string) *Member {
	m.t.Helper()
	o := m.Options
	o.Key = NewKey()
	m.Do(m.Admission(handle, o.Key))
	joiner := begin(m.t, o, m.Rules().Admitting(room.DeviceOf(o.Key)))
	joiner.Take(m)
	return joiner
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
	return Must(m.Ingest(from.Me().ID, sealed, nil))(m.t)
}

// Take gives m all that another member has and would send it.
func (m *Member) Take(from *Member) {
	m.t.Helper()
	var events []room.Event
	for _, e := range from.All() {
		if from.Rules().MayRead(m.Me().ID, e.Stream) {
			events = append(events, e.Event)
		}
	}
	m.Get(from, events...)
}
