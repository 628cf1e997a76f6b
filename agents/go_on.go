package agents

import (
	"encoding/binary"
	"slices"
	"time"

	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// A turn that its usage limit has ended goes on by a scheduled message of its asker's. That is
// a request like any other, so it has their rights as they are when it is sent.

// offerTime is how long after a limit has reset its asker is still offered to go on.
const offerTime = 24 * time.Hour

// limitEndings holds the ends of the turns that a usage limit has ended, by when that resets.
func limitEndings(tx *store.Tx) store.Index { return tx.View(roster.ViewName).Sub([]byte("resets")) }

func resetKey(unixSeconds int64) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(unixSeconds))
}

// Resets is when the usage limit that ended the turn resets.
func (t Turn) Resets() time.Time { return time.Unix(t.LimitResets, 0) }

// GoOnText is the message that asks the turn's agent to go on.
func (t Turn) GoOnText(tx *store.Tx) string {
	return "@" + roster.NameOf(tx.Rules(), t.Agent) + " your usage limit has reset. Go on with my request from where you stopped."
}

// HeldByLimit lists the requests of yours that a usage limit has ended, and that nothing has taken up since. Of
// several to one agent in a thread it has the newest. A goal's steps are not among them, as the goal gives them out again.
func HeldByLimit(tx *store.Tx) []Turn {
	var held []Turn
	for _, seq := range limitEndings(tx).Up(resetKey(tx.Now().Add(-offerTime).Unix()), nil) {
		turn, found := Ends(tx, tx.At(store.ReadSeq(seq)).Event)
		if !found || !turn.MayGoOn || !turn.askedByYou(tx) || !tx.Rules().MayRead(tx.Me().ID, turn.Ask.Stream) {
			continue
		}
		notice, _ := tx.Event(turn.Said)
		endedByLimit := func(later Turn) bool { return later.LimitResets != 0 }
		later := turn.laterRequests(tx)
		if notice.Shown() && !slices.ContainsFunc(later, goesOn) && !slices.ContainsFunc(later, endedByLimit) {
			held = append(held, turn)
		}
	}
	return held
}

func (t Turn) askedByYou(tx *store.Tx) bool {
	origin, _ := tx.Event(t.Origin())
	return origin.Shown() && origin.Person == tx.Me().ID
}

// laterRequests returns your turns in the thread that ended after this one, or have not ended: its agent's, and any for the same message.
func (t Turn) laterRequests(tx *store.Tx) []Turn {
	return slices.DeleteFunc(Turns(tx, t.Ask.Event), func(other Turn) bool {
		isLater := other.Outcome == "" || other.Ended > t.Ended
		sameAgent := other.Agent.Person == t.Agent.Person && other.Agent.Agent == t.Agent.Agent
		return !isLater || !other.askedByYou(tx) || !sameAgent && other.Origin() != t.Origin()
	})
}

func goesOn(turn Turn) bool { return turn.Open() || turn.Outcome == Answered }

// PrepareToGoOn gives a message that asks an agent to go on the terms of the request that a limit ended, by the notice of that.
// It reports false if the message is not to be sent, as that request has been taken back or taken up.
func PrepareToGoOn(tx *store.Tx, notice room.ID, out *compose.Outgoing) bool {
	event, _ := tx.Event(notice)
	turns := Turns(tx, event.Event)
	index := slices.IndexFunc(turns, func(turn Turn) bool { return turn.Said == notice })
	if index < 0 {
		return false
	}
	turn := turns[index]
	if !turn.askedByYou(tx) || slices.ContainsFunc(turn.laterRequests(tx), goesOn) {
		return false
	}
	origin, _ := tx.Event(turn.Origin())
	asked, _ := room.Said.Read(origin.Event)
	out.Generated = true
	// What an agent handed over must not come back as typed by the owner.
	out.About = origin.Target
	out.Message.Request = room.Request{Plan: turn.Planning, Model: asked.Request.Model, Effort: asked.Request.Effort}
	return true
}
