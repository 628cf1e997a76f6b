package mailbox

import (
	"crypto/hmac"
	"crypto/hpke"
	"crypto/sha256"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// nameOf names an entry's letter. An erased event's has another name, so that it takes the place of the one with the text.
func (id Identity) nameOf(entry Entry, event room.ID, erased bool) Name {
	mac := hmac.New(sha256.New, id.naming[:])
	mac.Write(slices.Concat(entry.To[:], event[:], []byte{byte(entry.Part)}))
	if erased {
		mac.Write([]byte("erased"))
	}
	return Name(mac.Sum(nil))
}

// wantedLetters says, within one transaction, which entries should be in the mailbox and what their letters hold.
type wantedLetters struct {
	tx       *store.Tx
	settings Settings
	identity Identity
	// keys has those of the recipients of each space's talk.
	keys map[room.Stream]map[room.DeviceID]hpke.PublicKey
}

func newWantedLetters(tx *store.Tx, settings Settings, id Identity) wantedLetters {
	return wantedLetters{tx: tx, settings: settings, identity: id, keys: map[room.Stream]map[room.DeviceID]hpke.PublicKey{}}
}

// key returns a device's key, or nil if an event does not go to it by mail.
func (w wantedLetters) key(e store.Stored, to room.DeviceID) hpke.PublicKey {
	keys := w.keys[e.Stream]
	if keys == nil {
		keys = map[room.DeviceID]hpke.PublicKey{}
		for _, device := range recipients(w.tx, w.settings, e.Event) {
			keys[device] = keyOf(w.tx, device)
		}
	}
	if !e.IsRule() {
		w.keys[e.Stream] = keys
	}
	return keys[to]
}

// name returns that of an entry's letter, if it should have one.
func (w wantedLetters) name(entry Entry) (Name, bool) {
	e := w.tx.At(entry.Seq)
	if w.key(e, entry.To) == nil || e.Held != rules.Counts || isTooOld(w.tx, e) {
		return Name{}, false
	}
	if e.Erased() {
		if _, isDeleted := w.tx.Deletion(e.Event); !isDeleted || entry.Part > 0 {
			return Name{}, false
		}
	}
	return w.identity.nameOf(entry, e.ID, e.Erased()), true
}

// wantedLetter is an entry's letter. That of a file still lacks the bytes.
type wantedLetter struct {
	name    Name
	key     hpke.PublicKey
	content letter
	file    room.File
}

// letter returns an entry's letter, if it should have one.
func (w wantedLetters) letter(entry Entry) (wantedLetter, bool) {
	name, isWanted := w.name(entry)
	if !isWanted {
		return wantedLetter{}, false
	}
	e := w.tx.At(entry.Seq)
	wanted := wantedLetter{name: name, key: w.key(e, entry.To)}
	if entry.Part == 0 {
		wanted.content = letter{Event: &e.Sealed, Context: contextOf(w.tx, e)}
		return wanted, true
	}
	message, _ := talk.Read(w.tx, e)
	index := int(entry.Part - 1)
	if index >= len(message.Files) {
		return wantedLetter{}, false
	}
	wanted.file, wanted.content.File = message.Files[index], &attachment{Message: e.ID, Index: uint8(index)}
	return wanted, true
}

// contextOf returns what makes a letter stand alone. It has only the rules that were here before the event. A later one may be
// the writer's leaving, after which nothing more is taken from them.
func contextOf(tx *store.Tx, e store.Stored) (events []room.Sealed) {
	for rule := range tx.InOrder(room.RulesOf(e.Stream.Space), nil) {
		if rule.Seq < e.Seq {
			events = append(events, rule.Sealed)
		}
	}
	if e.Erased() {
		deletion, _ := tx.Deletion(e.Event)
		events = append(events, deletion.Sealed)
	}
	return events
}

func isCopyOf(file room.File, data []byte) bool {
	return int64(len(data)) == file.Size && sha256.Sum256(data) == file.Sum
}
