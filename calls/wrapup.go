package calls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/calls/notes"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// settleTime is how long after a call's end its scribe waits, for others' last events.
const settleTime = 2 * time.Second

// attended holds the conversations in whose calls this machine may yet have to post notes.
var attended = store.NewTable[room.SpaceID](store.Bound + "calls.attended")

// wrapUp posts the end of each call whose scribe this machine is, and wakes the screens while any rings.
func (c *Calls) wrapUp(ctx context.Context) error {
	alarm, over := time.AfterFunc(time.Hour, c.Store.Changed().Fire), map[room.ID]time.Time{}
	defer alarm.Stop()
	var at store.Seq
	return c.Store.Changed().Until(ctx, func() (bool, error) {
		next := time.Hour
		for _, call := range c.Going() {
			if left := time.Until(call.Ever[0].Since.Add(ringTime)); left > 0 {
				next = min(next, left)
			}
		}
		var due []Call
		var idle []room.SpaceID
		err := c.Store.View(func(tx *store.Tx) error {
			if at == tx.Position() && len(over) == 0 {
				return nil
			}
			at = tx.Position()
			for _, space := range attended.All(tx) {
				mine := slices.DeleteFunc(In(tx, space), func(call Call) bool {
					_, was := call.Seat(tx.Device())
					_, told := tx.Written(call.key())
					return !was || told || !call.Open() && (call.Scribe != tx.Device() || call.Until.UnixMicro() <= int64(tx.Restored()))
				})
				if due = append(due, slices.DeleteFunc(slices.Clone(mine), Call.Open)...); len(mine) == 0 && tx.Now().Sub(Latest(tx, space).Until) > time.Minute {
					idle = append(idle, space)
				}
			}
			return nil
		})
		waiting := map[room.ID]time.Time{}
		for _, call := range due {
			if since := cmp.Or(over[call.ID], time.Now()); time.Since(since) < settleTime || !c.Net.CaughtUp(room.TalkIn(call.Space)) ||
				time.Since(since) < lastWordsTime && c.finishing(call.Space) {
				waiting[call.ID], next = since, min(next, settleTime)
			} else {
				err = errors.Join(err, c.Store.Update(func(tx *store.Tx) error { return c.close(tx, call) }))
			}
		}
		for _, space := range idle {
			err = errors.Join(err, c.Store.Update(func(tx *store.Tx) error { attended.Delete(tx, space[:]); return nil }))
		}
		over = waiting
		alarm.Reset(next)
		return false, err
	})
}

// Attended returns the newest call, of any conversation, that you were in.
func Attended(tx *store.Tx) (newest Call) {
	for _, space := range tx.Rules().SpacesOf(tx.Me().ID) {
		for _, call := range In(tx, space.ID) {
			if call.Had(tx.Me().ID) && (newest.ID.IsZero() || call.Ever[0].Since.After(newest.Ever[0].Since)) {
				newest = call
			}
		}
	}
	return newest
}

// finishing reports whether any machine is still writing down the last words of a conversation's call.
func (c *Calls) finishing(space room.SpaceID) bool {
	return slices.ContainsFunc(c.Net.Notes(finishing.Kind()), func(note room.Event) bool { return note.Stream.Space == space })
}

// Settling reports whether a call has only just ended, and its scribe is yet to say so.
func (c *Calls) Settling(tx *store.Tx, call Call) bool {
	if time.Since(call.Until).Abs() >= lastWordsTime+3*settleTime {
		return false
	}
	if call.Scribe != tx.Device() && c.Net.Linked(call.Scribe).IsZero() {
		return false
	}
	afterEnd := talk.Since(tx, talk.Where{Space: call.Space, Thread: call.Thread}, room.Clock(call.Until.UnixMicro()))
	return !slices.ContainsFunc(afterEnd, func(m talk.Message) bool {
		return m.Device == call.Scribe && m.EndedCall == call.ID
	})
}

const endedWords = "The call has ended"

func (c Call) key() string { return "call ended " + c.ID.String() }

// close says that a call has ended, and has its notes written if there is anything to write them from.
func (c *Calls) close(tx *store.Tx, call Call) error {
	root, _ := tx.Event(call.Thread)
	var people []room.PersonID
	for _, seat := range call.Ever {
		if !slices.Contains(people, seat.Person) {
			people = append(people, seat.Person)
		}
	}
	words := endedWords + fmt.Sprintf(", after %s with %s.", room.Duration(max(time.Second, call.Until.Sub(call.Ever[0].Since).Round(time.Second))), strings.Join(tx.Rules().Handles(people), ", "))
	if len(people) == 1 {
		words = endedWords + ", and nobody else had joined."
	}
	if len(Transcript(tx, call)) == 0 && len(people) > 1 {
		words += " It has no notes, as " + tx.Me().Handle + "'s machine has none of its words."
	} else if len(Transcript(tx, call)) > 0 {
		if _, err := c.AskNotes(tx, call, "notes "+call.ID.String()); err != nil {
			words += " It has no summary, as " + err.Error() + "." + notes.Of(tx, call.Space, call.Thread).List(tx)
		}
	}
	root.Stream, root.ID, root.Thread = room.TalkIn(call.Space), call.Thread, call.Thread
	_, err := c.Crew.Notice(tx, root.Event, call.key(), room.Message{Text: words, EndedCall: call.ID})
	return err
}

// AskNotes has an agent of this machine's write a call's notes, and returns that task.
func (c *Calls) AskNotes(tx *store.Tx, call Call, key string) (room.Event, error) {
	mine, _ := call.Seat(tx.Device())
	message, _ := tx.Event(mine.Message)
	switch own := OwnAgents(tx, c.Crew); {
	case len(Transcript(tx, call)) == 0:
		return room.Event{}, errors.New("this machine has no transcript of that call")
	case len(own) == 0:
		return room.Event{}, errors.New("no machine with its transcript has an agent")
	case !message.Shown():
		return room.Event{}, errors.New("the message with which you joined it is deleted")
	default:
		return c.Crew.Assign(tx, message.Event, own[0], NotesJob, key)
	}
}
