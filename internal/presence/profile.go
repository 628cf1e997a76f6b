package presence

import (
	"slices"
	"time"
	"unicode/utf8"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// A profile's parts are events of their own, so that a machine which tells its zone cannot bring back an old name.
// Of each kind, a person's last counts.
const (
	displayNamed room.KindOf[string] = "person.display"
	located      room.KindOf[Zone]   = "person.zone"

	profileView = "profiles"
	// MaxDisplayName is the most characters in a display name.
	MaxDisplayName = 60
)

// ProfileView indexes display names and time zones by person.
func ProfileView() store.View {
	kinds := []room.Kind{displayNamed.Kind(), located.Kind()}
	return store.View{Name: profileView, Version: 1, Kinds: kinds, Apply: func(tx *store.Tx, e store.Stored) {
		place := e.Place()
		key := slices.Concat(e.Person[:], place[:])
		if e.Shown() && e.Stream == room.TeamStream() {
			profiles(tx, e.Kind).Put(key, e.Seq.Key())
		} else {
			profiles(tx, e.Kind).Delete(key)
		}
	}}
}

func profiles(tx *store.Tx, kind room.Kind) store.Index {
	return tx.View(profileView).Sub([]byte(kind))
}

func lastOf[Body any](tx *store.Tx, kind room.KindOf[Body], person room.PersonID) (body Body, found bool) {
	for _, seq := range profiles(tx, kind.Kind()).Down(person[:], store.Past(person[:])) {
		return kind.Read(tx.At(store.ReadSeq(seq)).Event)
	}
	return body, false
}

// DisplayNameDraft is the event that sets your display name, or with none clears it.
func DisplayNameDraft(name string) room.Draft {
	return displayNamed.Draft(room.Header{Stream: room.TeamStream()}, name)
}

// DisplayNameOf returns a person's display name as one clean line, or nothing.
func DisplayNameOf(tx *store.Tx, person room.PersonID) string {
	name, _ := lastOf(tx, displayNamed, person)
	if utf8.RuneCountInString(name) > MaxDisplayName {
		return ""
	}
	return text.Line(name)
}

// Draft is the event that tells the team that you are in the zone.
func (z Zone) Draft() room.Draft { return located.Draft(room.Header{Stream: room.TeamStream()}, z) }

// ZoneOf returns a person's time zone, if a machine of theirs has told it.
func ZoneOf(tx *store.Tx, person room.PersonID) (Zone, bool) {
	zone, found := lastOf(tx, located, person)
	if !zoneName.MatchString(zone.Name) {
		zone.Name = ""
	}
	const day = int(24 * time.Hour / time.Second)
	return zone, found && -day < zone.Offset && zone.Offset < day
}
