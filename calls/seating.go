package calls

import (
	"errors"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// noteDelay is how long after a seat is taken its machine's live note may still be on the way.
const noteDelay = 5 * time.Second

// seating takes and gives up this machine's seats in one team's calls.
type seating struct {
	store *store.Store
	net   Net
	crew  Crew
}

// live returns the machines that say they are in each conversation's call.
func (s seating) live() map[room.SpaceID]map[room.DeviceID]presence {
	all := map[room.SpaceID]map[room.DeviceID]presence{}
	for _, note := range s.net.Notes(present.Kind()) {
		if p, ok := present.Read(note); ok && note.Stream.Part == room.Talk {
			if all[note.Stream.Space] == nil {
				all[note.Stream.Space] = map[room.DeviceID]presence{}
			}
			all[note.Stream.Space][note.Device] = p
		}
	}
	return all
}

// sit writes that the owner joins a conversation's call, or with start begins one, and returns the call.
func (s seating) sit(tx *store.Tx, space room.SpaceID, live map[room.DeviceID]presence, start bool) (Call, error) {
	call := Latest(tx, space)
	me := tx.Me().ID
	others := slices.DeleteFunc(slices.Clone(call.Seats), func(other Seat) bool { return other.Person == me })
	going := slices.ContainsFunc(call.Seats, func(other Seat) bool {
		_, here := live[other.Device]
		return here || tx.Now().Sub(other.Since).Abs() < noteDelay
	})
	header := call.Header()
	words := "Joined the call."
	join := joining{Writes: len(OwnAgents(tx, s.crew)) > 0}
	switch {
	case going && len(others) >= MaxPeople && s.held(space, others) >= MaxPeople:
		return call, ErrFull
	case !going && !start:
		return call, errors.New("no call is going on there; `teamroom call` starts one")
	case !going:
		header = room.Header{Stream: room.TalkIn(space)}
		words = "Started a call."
		join.Over = call.ID
	}
	said, err := tx.Write(room.Said.Draft(header, room.Message{Text: words, Notice: true}))
	if err != nil {
		return call, err
	}
	header.Thread = said.Root()
	header.Target = said.ID
	_, err = tx.Write(joined.Draft(header, join))
	taken.Put(tx, only, seat{space, tx.Now()})
	attended.Put(tx, space[:], space)
	return Latest(tx, space), err
}

// held counts the seats that the machines in a call still keep.
func (s seating) held(space room.SpaceID, seats []Seat) (n int) {
	for _, p := range s.live()[space] {
		n = max(n, p.Held)
	}
	return min(n, len(seats))
}

// leave gives up the seat in a conversation's call. last says that no other seat is kept, which ends the call.
func (s seating) leave(space room.SpaceID, last bool) error {
	return s.store.Update(func(tx *store.Tx) error {
		if was, _ := taken.Get(tx, only); was.Space == space {
			taken.Delete(tx, only)
		}
		call := Latest(tx, space)
		if !call.Seated(tx.Device()) || !tx.Rules().Serves(tx.Device(), room.TalkIn(space)) {
			return nil
		}
		draft := left.Draft(call.Header(), leaving{last})
		draft.Insist = true
		_, err := tx.Write(draft)
		return err
	})
}

// OwnAgents lists the agents that this machine answers for.
func OwnAgents(tx *store.Tx, crew Crew) []room.Mention {
	return slices.DeleteFunc(crew.Roster(tx), func(m room.Mention) bool {
		return m.Device != tx.Device() || tx.Rules().Restraint(m.Person, m.Agent).Paused()
	})
}
