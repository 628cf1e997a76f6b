package work

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The kinds of mark. Each is in the piece's thread, and has its root as the target.
const (
	// discarded closes a piece, or with false opens it again.
	discarded  room.KindOf[bool]       = "branch.discard"
	conflicted room.KindOf[comparison] = "branch.conflict"
	// landed has the thread's commit that its writer has landed, on any machine.
	landed room.KindOf[string] = "branch.land"
)

var markKinds = []room.Kind{
	discarded.Kind(), proposed.Kind(), checked.Kind(), conflicted.Kind(), landed.Kind(), answered.Kind(), resolved.Kind(), approved.Kind(),
}

// KeptFor is how long discarded work can be got back.
const KeptFor = 7 * 24 * time.Hour

// marks is those of one thread, with its comments, the requests that send those and the notices that move its branch, in the room's order.
type marks []room.Event

// revisionOf returns the revision that a person's notice has. That of an agent's answer counts through its turn.
func revisionOf(e room.Event) (room.Revision, bool) {
	if e.Agent != "" || e.Thread.IsZero() {
		return room.Revision{}, false
	}
	message, _ := room.Said.Read(e)
	if !message.Notice || message.Revision == nil {
		return room.Revision{}, false
	}
	return *message.Revision, true
}

func isMark(e room.Event) bool {
	if e.Kind == room.Said.Kind() && !e.Thread.IsZero() {
		message, _ := room.Said.Read(e)
		isRevision := e.Agent == "" && message.Notice && message.Revision != nil
		return isRevision || message.Anchor != nil || len(message.Fixes) > 0
	}
	return slices.Contains(markKinds, e.Kind)
}

func markHeader(thread talk.Where) room.Header {
	return room.Header{Stream: room.TalkIn(thread.Space), Thread: thread.Thread, Target: thread.Thread}
}

// mayDiscard reports whether a person asked for the piece, owns it, or may restrict others' agents.
func mayDiscard(tx *store.Tx, piece Piece, person room.PersonID) bool {
	return piece.IsOf(person) || tx.Rules().May(person, rules.Restrict, tx.Now()) == rules.Counts
}

// lastDiscard returns the newest discard that counts, unless it has been undone.
func (m marks) lastDiscard(tx *store.Tx, piece Piece) (room.Event, bool) {
	for _, e := range slices.Backward(m) {
		closes, isDiscard := discarded.Read(e)
		if isDiscard && e.Agent == "" && mayDiscard(tx, piece, e.Person) {
			return e, closes
		}
	}
	return room.Event{}, false
}

// deletedBetween reports whether the work was discarded after a clock, and stayed so for KeptFor before a request.
func (m marks) deletedBetween(after room.Clock, request room.Event) bool {
	for _, e := range slices.Backward(m) {
		closes, isDiscard := discarded.Read(e)
		if isDiscard && e.Clock > after && e.Clock < request.Clock {
			return closes && request.Wall-e.Wall >= KeptFor.Microseconds()
		}
	}
	return false
}

// CheckDiscard says why you cannot discard a piece, if you cannot.
func CheckDiscard(tx *store.Tx, piece Piece) error {
	switch {
	case piece.State == Discarded:
		return errors.New("that work is discarded already; `undo` gets it back")
	case piece.State == Landed:
		return errors.New("that work has landed, so there is nothing to discard")
	case !piece.IsOpen():
		return errors.New("that work has ended and has no changes, so there is nothing to discard")
	case !mayDiscard(tx, piece, tx.Me().ID):
		return errors.New("only the person who asked, the agent's owner or an admin may discard it")
	}
	return nil
}

// Discard closes a piece. Its branch stays for KeptFor.
func Discard(tx *store.Tx, piece Piece) error {
	if err := CheckDiscard(tx, piece); err != nil {
		return err
	}
	if _, err := tx.Write(discarded.Draft(markHeader(piece.Thread), true)); err != nil {
		return err
	}
	return notifyItsPeople(tx, piece, "Discarded this work. `/undo` gets it back for a week.")
}

// Restore opens a discarded piece again.
func Restore(tx *store.Tx, piece Piece) error {
	switch {
	case !mayDiscard(tx, piece, tx.Me().ID):
		return errors.New("only the person who asked, the agent's owner or an admin may get it back")
	case piece.IsExpired(tx.Now()):
		return fmt.Errorf("that work was discarded on %s, and is kept for only a week", piece.UpdatedAt().Format("2 Jan"))
	}
	if _, err := tx.Write(discarded.Draft(markHeader(piece.Thread), false)); err != nil {
		return err
	}
	return notifyItsPeople(tx, piece, "Got the discarded work back.")
}

// notifyItsPeople posts a notice that is aimed at a piece's asker and its owner.
func notifyItsPeople(tx *store.Tx, piece Piece, words string) error {
	return Notify(tx, piece.Thread, room.Message{Text: words, Mentions: piece.othersInvolved(tx.Me().ID)})
}

// othersInvolved returns those that the piece is of, but for one person.
func (p Piece) othersInvolved(you room.PersonID) []room.Mention {
	var others []room.Mention
	for _, person := range []room.PersonID{p.Asker, p.Owner(), p.Agent.Person} {
		mention := room.Mention{Person: person}
		if person != you && !person.IsZero() && !slices.Contains(others, mention) {
			others = append(others, mention)
		}
	}
	return others
}

// RecordLanding tells the room that you have landed a piece's branch as it was at a commit.
func RecordLanding(tx *store.Tx, thread talk.Where, commit string) error {
	draft := landed.Draft(markHeader(thread), commit)
	draft.Insist = true // it is done, whatever the space's rules
	_, err := tx.Write(draft)
	return err
}

// DoubleLandingFollower tells a thread when this machine's owner has landed work that someone else landed first,
// and had not heard of that.
func DoubleLandingFollower() store.Follower {
	return store.Follower{
		Name:  "work.landings",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && c.Kind == landed.Kind() },
		Act: func(tx *store.Tx, c store.Change) error {
			thread := threadOf(c.Event)
			piece, _ := Of(tx, thread)
			landedHere := slices.ContainsFunc(marksOf(tx, thread), func(e room.Event) bool {
				commit, isLanding := landed.Read(e)
				return isLanding && e.Device == tx.Device() && commit == piece.Branch.Commit
			})
			if !landedHere || c.Person != piece.LandedBy || c.Person == tx.Me().ID {
				return nil
			}
			words := tx.Rules().Handle(c.Person) + " and " + tx.Me().Handle + " have each landed this in their own checkout. Push only one of those."
			return Notify(tx, thread, room.Message{Text: words, Mentions: []room.Mention{{Person: c.Person}}})
		},
	}
}

// IsExpired reports whether the piece was discarded too long ago to be got back.
func (p Piece) IsExpired(now time.Time) bool {
	return p.State == Discarded && now.Sub(p.UpdatedAt()) >= KeptFor
}
