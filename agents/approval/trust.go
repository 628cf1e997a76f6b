package approval

import (
	"errors"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// Trust lets one person's lent turns in one space do unasked what stays inside the sandbox.
// It is kept on the machine where it was given, and only its end is told to the owner's others.
type Trust struct {
	Person room.PersonID
	Space  room.SpaceID
	// Until is zero if it holds until it is ended.
	Until time.Time
}

// distrust tells the owner's other machines to end a trust.
type distrust struct {
	Person room.PersonID `cbor:"1,keyasint"`
	Space  room.SpaceID  `cbor:"2,keyasint"`
}

var trusts = store.NewTable[Trust]("agents.trust")

// TrustsTable returns the name of the table of trusts.
func TrustsTable() string { return trusts.Name() }

const distrusted room.KindOf[distrust] = "agent.untrust"

// ErrNotTrusted is the refusal to end a trust that was not given.
var ErrNotTrusted = errors.New("not trusted")

func trustKey(person room.PersonID, space room.SpaceID) []byte {
	return slices.Concat(space[:], person[:])
}

func (t Trust) save(tx *store.Tx) { trusts.Put(tx, trustKey(t.Person, t.Space), t) }

func (t Trust) holds(now time.Time) bool { return t.Until.IsZero() || now.Before(t.Until) }

func trusted(tx *store.Tx, person room.PersonID, space room.SpaceID) bool {
	t, found := trusts.Get(tx, trustKey(person, space))
	return found && t.holds(tx.Now())
}

// Trusts lists the trusts that hold now.
func Trusts(tx *store.Tx) []Trust {
	return slices.DeleteFunc(trusts.All(tx), func(t Trust) bool { return !t.holds(tx.Now()) })
}

// Trust trusts a person in a space for a time, or with zero until that is ended. What waits and is now covered goes ahead.
func (b *Broker) Trust(tx *store.Tx, person room.PersonID, space room.SpaceID, length time.Duration) {
	t := Trust{Person: person, Space: space}
	if length > 0 {
		// The store keeps whole seconds.
		t.Until = tx.Now().Add(length).Round(time.Second)
	}
	t.save(tx)
	tx.After(b.releaseCovered)
}

// Untrust ends a person's trust in a space, and each yes to a task of theirs there, on all of the owner's machines.
func Untrust(tx *store.Tx, person room.PersonID, space room.SpaceID) error {
	me := tx.Me().ID
	ending := distrust{Person: person, Space: space}
	endedHere := ending.apply(tx)
	if len(tx.Rules().DevicesOf(me)) > 1 {
		_, err := tx.Write(distrusted.Draft(room.Header{Stream: room.OwnStream(me)}, ending))
		return err
	}
	if !endedHere {
		return ErrNotTrusted
	}
	return nil
}

// apply ends the trust on this machine, and reports whether there was anything to end.
func (d distrust) apply(tx *store.Tx) bool {
	wasTrusted := trusted(tx, d.Person, d.Space)
	trusts.Delete(tx, trustKey(d.Person, d.Space))
	hadTasks := forgetScopes(tx, func(s answeredScope) bool {
		return s.Space == d.Space && slices.Contains(s.Askers, d.Person)
	})
	return wasTrusted || hadTasks
}
