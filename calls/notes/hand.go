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

// Desk sends the items that this machine's owner has handed out, each when those before it are done.
type Desk struct {
	Store *store.Store
	// Say writes a request of the owner's that follows from a message, and so is not taken as typed by them.
	Say func(tx *store.Tx, w talk.Where, words string, about room.ID, key string) (room.Event, error)
	// State says how a request stands.
	State  func(tx *store.Tx, request room.ID) State
	Notice func(tx *store.Tx, in room.Event, key string, m room.Message) (room.ID, error)
}

// StateOf says how an item stands.
func (d Desk) StateOf(tx *store.Tx, item Item) State {
	switch {
	case !item.Handed():
		return Open
	case item.Message.IsZero():
		return Handed
	}
	return d.State(tx, item.Message)
}

// Unticked holds the items that the owner leaves out when all are handed out.
var Unticked = store.NewTable[bool]("notes.unticked")

// unsent holds the handings of this machine's that wait.
var unsent = store.NewTable[room.ID](store.Bound + "notes.unsent")

// Hand hands an item out: to what its request is to begin with, such as @team.
func Hand(tx *store.Tx, in room.Header, item Item, to string) error {
	e, err := tx.Write(handed.Draft(in, handing{item, to}))
	unsent.Put(tx, e.ID[:], e.ID)
	return err
}

// Run sends them until ctx ends.
func (d Desk) Run(ctx context.Context) error {
	return d.Store.Changed().Until(ctx, func() (bool, error) {
		due, err := store.Read(d.Store, func(tx *store.Tx) []room.ID {
			return slices.DeleteFunc(unsent.All(tx), func(id room.ID) bool { _, _, waits := d.look(tx, id); return waits })
		})
		for _, id := range due {
			err = errors.Join(err, d.send(id))
		}
		return false, err
	})
}

// look finds a handing's item, unless it has been handed again since.
func (d Desk) look(tx *store.Tx, id room.ID) (e room.Event, item Item, waits bool) {
	stored, _ := tx.Event(id)
	n := Of(tx, stored.Stream.Space, stored.Thread)
	if at := slices.IndexFunc(n.Items, func(i Item) bool { return i.handing == id }); at >= 0 {
		item = n.Items[at]
	}
	return stored.Event, item, slices.ContainsFunc(n.After(item), func(number int) bool { return d.StateOf(tx, n.Items[number-1]) != Done })
}

func (d Desk) send(id room.ID) error {
	var refused error
	err := d.Store.Update(func(tx *store.Tx) error {
		unsent.Delete(tx, id[:])
		e, item, _ := d.look(tx, id)
		if !item.Handed() {
			return nil
		}
		words := item.Text
		if item.DoneWhen != "" {
			words += "\nDone when: " + item.DoneWhen
		}
		// Its words are others' and a model's, so they name nobody.
		var request room.Event
		if request, refused = d.Say(tx, talk.Where{Space: item.Space}, item.To+" "+strings.ReplaceAll(words, "@", "@\u2060"), e.Thread, "item "+id.String()); refused != nil {
			return refused
		}
		d := sent.Draft(room.Header{Stream: e.Stream, Thread: e.Thread}, sending{id, request.ID})
		d.Insist = true
		_, err := tx.Write(d)
		return err
	})
	if refused == nil {
		return err
	}
	return d.Store.Update(func(tx *store.Tx) error {
		unsent.Delete(tx, id[:])
		e, item, _ := d.look(tx, id)
		_, err := d.Notice(tx, e, "unsent "+id.String(), room.Message{
			Text: fmt.Sprintf("Item %d was not sent: %v. `/call run %[1]d` hands it out again.", item.Number, refused), Mentions: []room.Mention{{Person: e.Person}},
		})
		return err
	})
}
