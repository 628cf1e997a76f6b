// Package notes is a call's action items, and how they are handed out. They are
// events in the call's thread, so all in its conversation see the same.
package notes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const (
	listed room.KindOf[listing] = "call.items"
	handed room.KindOf[handing] = "call.hand"
	sent   room.KindOf[sending] = "call.sent"
)

// Limits.
const (
	MaxItems = 30
	MaxText  = 500
)

// Item is something to be done.
type Item struct {
	// ID stays the same when it is written again.
	ID   room.ID `cbor:"1,keyasint"`
	Text string  `cbor:"2,keyasint"`
	// Space is where it belongs, and Or is others that would do nearly as well.
	Space    room.SpaceID   `cbor:"3,keyasint"`
	Why      string         `cbor:"4,keyasint,omitempty"`
	Or       []room.SpaceID `cbor:"5,keyasint,omitempty"`
	Needs    []room.ID      `cbor:"6,keyasint,omitempty"`
	DoneWhen string         `cbor:"7,keyasint,omitempty"`

	// These follow from other events. To is what its request begins with, By whose machine is to send that, and Message the request.
	Number  int           `cbor:"-"`
	To      string        `cbor:"-"`
	By      room.DeviceID `cbor:"-"`
	Message room.ID       `cbor:"-"`
	handing room.ID
}

// Handed reports whether it has been handed out.
func (i Item) Handed() bool { return i.To != "" }

// listing adds items, or writes them again. One with a summary is the whole of the notes.
type listing struct {
	Items []Item `cbor:"1,keyasint,omitempty"`
	// Task is the agent's, in whose answer the summary is.
	Task room.ID `cbor:"2,keyasint,omitzero"`
}

// handing has the item as its writer saw it, as that is what they agreed to.
type handing struct {
	Item Item   `cbor:"1,keyasint"`
	To   string `cbor:"2,keyasint"`
}

type sending struct {
	Handing room.ID `cbor:"1,keyasint"`
	Message room.ID `cbor:"2,keyasint"`
}

const viewName = "notes"

// View indexes the notes' events by thread.
func View() store.View {
	return store.View{Name: viewName, Version: 1, Kinds: []room.Kind{listed.Kind(), handed.Kind(), sent.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		place := e.Place()
		if key := slices.Concat(e.Stream.Space[:], e.Thread[:], place[:]); e.Shown() && e.Stream.Part == room.Talk {
			tx.View(viewName).Put(key, e.Seq.Key())
		} else {
			tx.View(viewName).Delete(key)
		}
	}}
}

// Notes is a call's.
type Notes struct {
	Items []Item
	// Task is that of the last summary, if there is one.
	Task room.ID
}

func (n Notes) index(id room.ID) int {
	return slices.IndexFunc(n.Items, func(i Item) bool { return i.ID == id })
}

// Of returns the notes in a thread.
func Of(tx *store.Tx, space room.SpaceID, thread room.ID) (n Notes) {
	put := func(item Item) int {
		at := n.index(item.ID)
		if at < 0 && len(n.Items) < MaxItems {
			at, n.Items = len(n.Items), append(n.Items, Item{})
		}
		if item.Number = at + 1; at >= 0 {
			n.Items[at] = item
		}
		return at
	}
	for _, seq := range tx.View(viewName).Under(slices.Concat(space[:], thread[:])) {
		e := tx.At(store.ReadSeq(seq)).Event
		l, _ := listed.Read(e)
		for _, item := range l.Items {
			if at := n.index(item.ID); at < 0 || !n.Items[at].Handed() {
				put(item)
			}
		}
		n.Task = cmp.Or(l.Task, n.Task)
		if h, ok := handed.Read(e); ok && h.To != "" && e.Agent == "" {
			h.Item.To, h.Item.By, h.Item.handing = h.To, e.Device, e.ID
			put(h.Item)
		} else if s, ok := sent.Read(e); ok {
			if at := slices.IndexFunc(n.Items, func(i Item) bool { return i.handing == s.Handing && i.By == e.Device }); at >= 0 {
				n.Items[at].Message = s.Message
			}
		}
	}
	return n
}

// Add adds an item, or writes it again if it has an id.
func Add(tx *store.Tx, in room.Header, key string, item Item) error {
	item.ID = cmp.Or(item.ID, room.Hash("item", []byte(key)))
	_, err := tx.Write(listed.Draft(in, listing{Items: []Item{item}}).Keyed(key))
	return err
}

// After numbers the items that one waits for.
func (n Notes) After(item Item) (numbers []int) {
	for _, id := range item.Needs {
		if at := n.index(id); at >= 0 {
			numbers = append(numbers, at+1)
		}
	}
	return numbers
}

// About says where an item belongs and why, what it waits for, and when it is done.
func (n Notes) About(tx *store.Tx, item Item) string {
	about := "In " + tx.Rules().Label(item.Space, tx.Me().ID)
	if tx.Rules().Space(item.Space).Direct != nil {
		about = "In this conversation"
	}
	if item.Why != "" {
		about += ", as " + strings.TrimRight(text.Line(item.Why), ".")
	}
	if after := n.After(item); after != nil {
		about += ". After " + strings.ReplaceAll(strings.Trim(fmt.Sprint(after), "[]"), " ", ", ")
	}
	if item.DoneWhen != "" {
		about += ". Done when: " + strings.TrimRight(text.Line(item.DoneWhen), ".")
	}
	return about + "."
}

const heading, listHeading = "**Notes**\n\n", "\n\nAction items:"

// Summary is that part of the notes' message.
func Summary(message string) string {
	summary, _, _ := strings.Cut(strings.TrimPrefix(message, heading), listHeading)
	return summary
}

// List returns the items in Markdown, after an empty line.
func (n Notes) List(tx *store.Tx) (list string) {
	for _, item := range n.Items {
		list += fmt.Sprintf("\n%d. **%s** %s", item.Number, text.Line(item.Text), n.About(tx, item))
	}
	if list == "" {
		return ""
	}
	return listHeading + list + "\n\n`/call notes` hands them out."
}

// Spaces lists where a conversation's items may belong: there, and where all who read it may read too.
func Spaces(tx *store.Tx, here room.SpaceID) []rules.Space {
	state := tx.Rules()
	return slices.DeleteFunc(state.SpacesOf(tx.Me().ID), func(s rules.Space) bool {
		return s.ID != here && (s.Direct != nil || s.Archived || s.Meeting || slices.ContainsFunc(state.People(), func(p rules.Person) bool {
			return state.MayRead(p.ID, room.TalkIn(here)) && !state.MayRead(p.ID, room.TalkIn(s.ID))
		}))
	})
}
