package personal

import (
	"bytes"
	"math"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

const prefView = "prefs"

// preferred sets one preference. Your last word on each counts.
const preferred room.KindOf[preference] = "own.set"

type preference struct {
	Pref  Pref     `cbor:"1,keyasint"`
	Of    [32]byte `cbor:"2,keyasint,omitzero"`
	Value int64    `cbor:"3,keyasint,omitzero"`
}

// Pref is a number that you keep about a message, thread, space or person, or
// about nothing in particular. It is zero until set.
type Pref byte

// The preferences. Times are Unix seconds.
const (
	Saved     Pref = iota + 1 // a message: when it was saved
	Follow                    // a thread: 1 or -1, whether or not you are in it
	Level                     // a space: one of the levels below
	Muted                     // a space or a person: until when
	Paused                    // until when
	Away                      // 1 if you said so
	Closed                    // a direct conversation: the clock up to which it is out of the list
	InboxSeen                 // the clock up to which reactions and reminders were seen
	Starred                   // a space or a direct conversation: 1 if it is starred
	Done                      // an item of the inbox: 1 if it is done
)

// The levels of notification.
const (
	Mentions int64 = iota
	All
	Nothing
)

// Forever is the time of something that lasts until it is undone.
const Forever = math.MaxInt64

func (p Pref) key(of [32]byte) []byte { return append([]byte{byte(p)}, of[:]...) }

// Each entry is the place of the last word, and then its value.
func notePref(tx *store.Tx, e store.Stored) {
	p, ok := preferred.Read(e.Event)
	place := e.Place()
	entry := slices.Concat(place[:], store.Seq(p.Value).Key())
	if ok && e.Stream == room.OwnStream(e.Person) && bytes.Compare(entry, tx.View(prefView).Get(p.Pref.key(p.Of))) > 0 {
		tx.View(prefView).Put(p.Pref.key(p.Of), entry)
	}
}

func valueOf(entry []byte) int64 {
	return int64(store.ReadSeq(entry[min(len(entry), len(room.Place{})):]))
}

// Get returns the preference about something.
func (p Pref) Get(tx *store.Tx, of [32]byte) int64 { return valueOf(tx.View(prefView).Get(p.key(of))) }

// Holds reports whether a preference that is a time has yet to run out.
func (p Pref) Holds(tx *store.Tx, of [32]byte) bool { return tx.Now().Unix() < p.Get(tx, of) }

// Set changes the preference about something, on all your machines.
func (p Pref) Set(tx *store.Tx, of [32]byte, value int64) error {
	if p.Get(tx, of) == value {
		return nil
	}
	d := preferred.Draft(room.Header{Stream: room.OwnStream(tx.Me().ID)}, preference{p, of, value})
	d.Insist = true // the history of a team that you have left is still yours to arrange
	_, err := tx.Write(d)
	return err
}

// SavedMessages lists the messages that you have saved, the last saved first.
func SavedMessages(tx *store.Tx) (ids []room.ID) {
	index := tx.View(prefView)
	for key, entry := range index.Under([]byte{byte(Saved)}) {
		if valueOf(entry) != 0 {
			ids = append(ids, room.ID(key[1:]))
		}
	}
	slices.SortFunc(ids, func(a, b room.ID) int { return bytes.Compare(index.Get(Saved.key(b)), index.Get(Saved.key(a))) })
	return ids
}
