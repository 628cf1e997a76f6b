package mailbox

import (
	"crypto/hpke"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// These kinds are on the team's stream. None is a rule, so a daemon that does not know them shows the same room.
const (
	// switched is an admin's. The newest says whether the machine that wrote it is the mailbox.
	switched room.KindOf[switching] = "team.mailbox"
	// optedOut is true while its writer keeps their conversations out of the mailbox.
	optedOut room.KindOf[bool] = "person.mailbox"
	// keyed has a device's public key for letters.
	keyed room.KindOf[[]byte] = "device.mailkey"

	settingsName = "mailbox settings"
)

type switching struct {
	On    bool  `cbor:"1,keyasint,omitzero"`
	Quota int64 `cbor:"2,keyasint,omitzero"`
}

func onTeamStream() room.Header { return room.Header{Stream: room.TeamStream()} }

// TurnOn is the event that makes this machine the mailbox, with a quota in bytes for each sender.
func TurnOn(quota int64) room.Draft {
	return switched.Draft(onTeamStream(), switching{On: true, Quota: quota})
}

// TurnOff is the event that leaves the team with no mailbox.
func TurnOff() room.Draft { return switched.Draft(onTeamStream(), switching{}) }

// OptOut is the event that keeps your conversations out of the mailbox, or lets them in again.
func OptOut(out bool) room.Draft { return optedOut.Draft(onTeamStream(), out) }

func settingKinds() []room.Kind { return []room.Kind{switched.Kind(), optedOut.Kind(), keyed.Kind()} }

// settingsView indexes the three kinds by their subject and their place.
func settingsView() store.View {
	return store.View{Name: settingsName, Version: 1, Kinds: settingKinds(), Apply: func(tx *store.Tx, e store.Stored) {
		var subject []byte
		switch e.Kind {
		case optedOut.Kind():
			subject = e.Person[:]
		case keyed.Kind():
			subject = e.Device[:]
		}
		place := e.Place()
		if e.Shown() && e.Stream == room.TeamStream() {
			settingsOf(tx, e.Kind, subject).Put(place[:], e.Seq.Key())
		} else {
			settingsOf(tx, e.Kind, subject).Delete(place[:])
		}
	}}
}

func settingsOf(tx *store.Tx, kind room.Kind, subject []byte) store.Index {
	return tx.View(settingsName).Sub([]byte(kind), subject)
}

func newest[Body any](tx *store.Tx, kind room.KindOf[Body], subject []byte) (body Body) {
	for _, seq := range settingsOf(tx, kind.Kind(), subject).Down(nil, nil) {
		body, _ = kind.Read(tx.At(store.ReadSeq(seq)).Event)
		break
	}
	return body
}

// Settings says which machine is the team's mailbox. It is zero if none is.
type Settings struct {
	Device room.DeviceID
	// Quota is how many bytes each person may have waiting.
	Quota int64
	// Since is the event that turned it on.
	Since room.ID
}

// IsOn reports whether the team has a mailbox.
func (s Settings) IsOn() bool { return !s.Device.IsZero() }

// Current returns the team's mailbox. It ends for good when its machine leaves the team, or its owner is no longer an admin.
func Current(tx *store.Tx) Settings {
	state := tx.Rules()
	for _, seq := range settingsOf(tx, switched.Kind(), nil).Down(nil, nil) {
		e := tx.At(store.ReadSeq(seq))
		if !rules.ByAdmin(state, e.Header) {
			continue
		}
		body, _ := switched.Read(e.Event)
		if !body.On || !rules.AdminEverSince(state, e.Header) {
			return Settings{}
		}
		return Settings{Device: e.Device, Quota: body.Quota, Since: e.ID}
	}
	return Settings{}
}

// HasOptedOut reports whether a person keeps their conversations out of the mailbox.
func HasOptedOut(tx *store.Tx, person room.PersonID) bool { return newest(tx, optedOut, person[:]) }

// HasKey reports whether letters can be encrypted to a device. One that runs v0.1.0 has published no key.
func HasKey(tx *store.Tx, device room.DeviceID) bool { return keyOf(tx, device) != nil }

// keyOf returns a device's key, or nil if it has published none that is usable.
func keyOf(tx *store.Tx, device room.DeviceID) hpke.PublicKey {
	key, err := kem().NewPublicKey(newest(tx, keyed, device[:]))
	if err != nil {
		return nil
	}
	return key
}

// PublishKey tells the team this machine's key for letters, unless it knows. A team of one machine has no use for it yet.
func PublishKey(st *store.Store, id Identity) error {
	state := st.Rules()
	mayWrite := state.Active(id.device()) && state.Outdated() == nil
	if !mayWrite || len(state.Devices()) < 2 {
		return nil
	}
	isKnown, err := store.Read(st, func(tx *store.Tx) bool { return HasKey(tx, id.device()) })
	if err != nil || isKnown {
		return err
	}
	_, err = st.Write(keyed.Draft(onTeamStream(), id.publicKey()))
	return err
}

// mayUse reports whether the mailbox takes mail from a device and for it.
func mayUse(tx *store.Tx, id room.DeviceID) bool {
	device, _ := tx.Rules().Device(id)
	return tx.Rules().Active(id) && !HasOptedOut(tx, device.Person)
}

// isCarried reports whether a stream's events go through the mailbox. They do not if the mailbox reads that stream itself,
// and so passes it on like any member, or if one of the stream's readers has opted out.
func isCarried(tx *store.Tx, settings Settings, stream room.Stream) bool {
	state := tx.Rules()
	isOfSpace := stream.Part == room.Talk || stream.Part == room.SpaceRules
	if !settings.IsOn() || !isOfSpace || state.Serves(settings.Device, stream) || HasOptedOut(tx, tx.Me().ID) {
		return false
	}
	return !slices.ContainsFunc(readers(tx, stream), func(id room.DeviceID) bool { return !mayUse(tx, id) })
}

// readers returns the other machines that may read a stream.
func readers(tx *store.Tx, stream room.Stream) (ids []room.DeviceID) {
	for _, device := range tx.Rules().Devices() {
		if device.ID != tx.Device() && tx.Rules().Serves(device.ID, stream) {
			ids = append(ids, device.ID)
		}
	}
	return ids
}

// recipients returns the machines to which an event goes through the mailbox. A rule that puts someone out of a space goes to
// theirs too, or they would go on writing there.
func recipients(tx *store.Tx, settings Settings, e room.Event) []room.DeviceID {
	if !isCarried(tx, settings, e.Stream) {
		return nil
	}
	ids := readers(tx, e.Stream)
	seating, isSeating := rules.Seated.Read(e)
	if !isSeating || !slices.ContainsFunc(tx.Rules().Partings(seating.Person), func(rule room.Event) bool { return rule.ID == e.ID }) {
		return ids
	}
	for _, device := range tx.Rules().DevicesOf(seating.Person) {
		if device.ID != tx.Device() && mayUse(tx, device.ID) {
			ids = append(ids, device.ID)
		}
	}
	return ids
}
