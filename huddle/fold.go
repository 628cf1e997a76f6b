package huddle

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// begun returns a message's huddle with only its Ask and Sort, and reports whether the message begins one.
func begun(tx *store.Tx, message room.ID) (Huddle, bool) {
	ask, found := talk.Get(tx, message)
	if !found || !ask.Shown() || !agents.Together(ask.Event) {
		return Huddle{Ask: ask}, false
	}
	return Huddle{Ask: ask, Sort: cmp.Or(ask.Wakes, All)}, true
}

// Fold returns the huddle of a message, if it has one of any sort.
func (hs *Huddles) Fold(tx *store.Tx, message room.ID) (Huddle, bool) {
	h, found := begun(tx, message)
	if found {
		h.fold(tx, hs.sorts[h.Sort].Sort)
	}
	return h, found
}

// Fold returns the huddle of a message, if it has one of this sort.
func (sort Sort) Fold(tx *store.Tx, message room.ID) (Huddle, bool) {
	h, found := begun(tx, message)
	if !found || h.Sort != sort.Name {
		return h, false
	}
	h.fold(tx, sort)
	return h, true
}

// fold fills in all that has come of the huddle's message.
func (h *Huddle) fold(tx *store.Tx, sort Sort) {
	h.Events = about(tx, h.Ask.Stream.Space, h.Ask.ID)
	h.foldBidding(sort)
	h.Turns = slices.DeleteFunc(agents.Turns(tx, h.Ask.Event), func(t agents.Turn) bool {
		return t.Origin() != h.Ask.ID || t.Ask.Device != h.Keeper
	})
	for _, e := range h.Events {
		switch {
		case e.Kind == stopped.Kind() && h.MayStop(tx, e.Person):
			h.Over = true
			h.StoppedBy = e.Person
		case e.Kind == ended.Kind() && e.Device == h.Keeper:
			h.Over = true
		}
	}
}

// foldBidding sets the huddle's terms, its bids, those that were chosen, and its keeper.
func (h *Huddle) foldBidding(sort Sort) {
	for _, e := range h.Events {
		if e.Device != h.Ask.Device {
			continue
		}
		if terms, ok := agreed.Read(e); ok {
			h.Terms = terms
		}
		if c, ok := closed.Read(e); ok {
			h.closes = append(h.closes, c)
		}
	}
	if len(h.closes) > 0 {
		h.Lead = h.closes[0].Lead
	}
	h.Bids, h.Bidden = h.bids(sort)
	h.Keeper = h.Ask.Device
	if len(h.closes) == 0 {
		return
	}
	h.Chosen = h.counted(h.closes[len(h.closes)-1])
	if sort.NeedsProject && !h.AskerHasFolder() && len(h.Chosen) > 0 {
		h.Keeper = h.Chosen[0].Agent.Device
	}
}

// In returns the huddles of this sort in a message's thread, the newest first.
func (sort Sort) In(tx *store.Tx, message room.Event) []Huddle {
	return foldThread(tx, message, sort.Fold)
}

// foldThread returns the huddles that fold finds in a message's thread, the newest first.
func foldThread(tx *store.Tx, message room.Event, fold func(*store.Tx, room.ID) (Huddle, bool)) []Huddle {
	var all []Huddle
	root := message.Root()
	for _, id := range asksByThread(tx).Down(root[:], store.Past(root[:])) {
		if h, ok := fold(tx, room.ID(id)); ok {
			all = append(all, h)
		}
	}
	return all
}

// Newest yields the huddles of this sort that you may read, the newest first. AsksView must have been given the sort.
func (sort Sort) Newest(tx *store.Tx) iter.Seq[Huddle] {
	return func(yield func(Huddle) bool) {
		for _, id := range asksByTime(tx, sort).Down(nil, nil) {
			h, found := sort.Fold(tx, room.ID(id))
			if found && tx.Rules().MayRead(tx.Me().ID, h.Ask.Stream) && !yield(h) {
				return
			}
		}
	}
}

// Stop ends those of a thread's huddles that are under way and that you may stop, and counts them.
func (hs *Huddles) Stop(tx *store.Tx, message room.Event) (count int, err error) {
	for _, h := range foldThread(tx, message, hs.Fold) {
		if h.Over || !h.MayStop(tx, tx.Me().ID) {
			continue
		}
		_, failed := tx.Write(stopped.Draft(h.Header(), struct{}{}))
		err = errors.Join(err, failed)
		count++
	}
	return count, err
}

const asksView = "huddles.asks"

func asksByThread(tx *store.Tx) store.Index { return tx.View(asksView).Sub([]byte("threads")) }

func asksByTime(tx *store.Tx, sort Sort) store.Index {
	return tx.View(asksView).Sub([]byte("sort " + sort.Name))
}

// AsksView indexes the messages that begin huddles by thread, and those of some sorts by time too.
// Its version must be raised when a team lists another sort.
func AsksView(listed ...Sort) store.View {
	return store.View{Name: asksView, Version: 1, Kinds: []room.Kind{room.Said.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		if !agents.Together(e.Event) {
			return
		}
		place := e.Place()
		root := e.Root()
		asksByThread(tx).Put(slices.Concat(root[:], place[:]), e.ID[:])
		message, _ := room.Said.Read(e.Event)
		for _, sort := range listed {
			if message.Wakes == sort.Name {
				asksByTime(tx, sort).Put(place[:], e.ID[:])
			}
		}
	}}
}
