package notes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// State is how an item stands.
type State string

// The states. One that is handed may wait for another, or for its agent.
const (
	Open    State = "open"
	Handed  State = "handed"
	Working State = "working"
	Done    State = "done"
	Failed  State = "failed"
)

// Requests is what items need of the team's agents.
type Requests interface {
	// Check says why a request for an item, which begins with to, could not be sent.
	Check(tx *store.Tx, item Item, to string) error
	// Send writes a request of the owner's that follows from the message about, and so is not taken as typed by them.
	Send(tx *store.Tx, where talk.Where, words string, about room.ID, key string) (room.Event, error)
	// State says how a request stands.
	State(tx *store.Tx, request room.ID) State
	// Notice has this machine tell a message's thread something, once for a key.
	Notice(tx *store.Tx, in room.Event, key string, message room.Message) (room.ID, error)
}

// Dispatcher sends the items that this machine's owner has handed out, each when those before it are done.
type Dispatcher struct {
	Store    *store.Store
	Requests Requests
}

// StateOf says how an item stands.
func (d Dispatcher) StateOf(tx *store.Tx, item Item) State {
	switch {
	case !item.Handed():
		return Open
	case item.Message.IsZero():
		return Handed
	}
	return d.Requests.State(tx, item.Message)
}

// Awaited numbers the items that one comes after, and that are not done yet.
func (d Dispatcher) Awaited(tx *store.Tx, all Notes, item Item) []int {
	return slices.DeleteFunc(all.After(item), func(number int) bool { return d.StateOf(tx, all.Items[number-1]) == Done })
}

// IsDue reports whether an item goes when all are handed out.
func IsDue(tx *store.Tx, item Item) bool { return IsTicked(tx, item) && !item.Handed() }

// unsent holds the handings of this machine's that wait.
var unsent = store.NewTable[room.ID](store.Bound + "notes.unsent")

// Hand hands out an item of the notes in a thread. Its request will begin with to, such as @team.
func Hand(tx *store.Tx, in room.Header, item Item, to string) error {
	written, err := tx.Write(handed.Draft(in, handing{item, to}))
	if err != nil {
		return err
	}
	unsent.Put(tx, written.ID[:], written.ID)
	return nil
}

// CheckAndHand is Hand for an item that is open, that has failed, or that this machine has yet to send.
func (d Dispatcher) CheckAndHand(tx *store.Tx, in room.Header, item Item, to string) error {
	state := d.StateOf(tx, item)
	waitsHere := item.Message.IsZero() && item.By == tx.Device()
	if state != Open && state != Failed && !waitsHere {
		return fmt.Errorf("item %d is %s already, and nothing was handed out", item.Number, state)
	}
	// What could not be sent later is refused now.
	if err := d.Requests.Check(tx, item, to); err != nil {
		return fmt.Errorf("item %d: %w", item.Number, err)
	}
	if err := Hand(tx, in, item, to); err != nil {
		return fmt.Errorf("item %d: %w", item.Number, err)
	}
	return nil
}

// Run sends each item that was handed out once it waits for no other, until ctx ends.
func (d Dispatcher) Run(ctx context.Context) error {
	return d.Store.Changed().Until(ctx, func() (bool, error) {
		due, err := store.Read(d.Store, func(tx *store.Tx) []room.ID {
			return slices.DeleteFunc(unsent.All(tx), func(id room.ID) bool {
				_, all, item := readHanding(tx, id)
				return len(d.Awaited(tx, all, item)) > 0
			})
		})
		for _, id := range due {
			err = errors.Join(err, d.send(id))
		}
		return false, err
	})
}

// readHanding returns a handing's event, its notes and its item. The item is zero if it has been handed again since.
func readHanding(tx *store.Tx, id room.ID) (room.Event, Notes, Item) {
	stored, _ := tx.Event(id)
	all := Of(tx, stored.Stream.Space, stored.Thread)
	for _, item := range all.Items {
		if item.handing == id {
			return stored.Event, all, item
		}
	}
	return stored.Event, all, Item{}
}

// send writes the request of a handing, or else tells the call's thread why that was refused.
func (d Dispatcher) send(id room.ID) error {
	var refusal error
	err := d.Store.Update(func(tx *store.Tx) error {
		unsent.Delete(tx, id[:])
		event, _, item := readHanding(tx, id)
		if !item.Handed() {
			return nil
		}
		request, err := d.Requests.Send(tx, talk.Where{Space: item.Space}, requestText(item), event.Thread, "item "+id.String())
		if err != nil {
			refusal = err
			return err
		}
		draft := sent.Draft(room.Header{Stream: event.Stream, Thread: event.Thread}, sending{id, request.ID})
		draft.Insist = true
		_, err = tx.Write(draft)
		return err
	})
	if refusal == nil {
		return err
	}
	return d.Store.Update(func(tx *store.Tx) error {
		unsent.Delete(tx, id[:])
		event, _, item := readHanding(tx, id)
		_, err := d.Requests.Notice(tx, event, "unsent "+id.String(), room.Message{
			Text:     fmt.Sprintf("Item %d was not sent: %v. `/call run %[1]d` hands it out again.", item.Number, refusal),
			Mentions: []room.Mention{{Person: event.Person}},
		})
		return err
	})
}

// requestText returns the message that asks for an item. The item's words are others' and a model's, so they name nobody.
func requestText(item Item) string {
	words := item.Text
	if item.DoneWhen != "" {
		words += "\nDone when: " + item.DoneWhen
	}
	return item.To + " " + strings.ReplaceAll(words, "@", "@\u2060")
}
