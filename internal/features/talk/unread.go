package talk

import (
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// searchedThreads is how many of the owner's threads, the most recent, are looked through for unread replies.
	searchedThreads = 2000
	// listedThreads is how many threads a TUI lists, besides the unread ones.
	listedThreads = 5
)

func (d Deps) markSeen(_ *serve.Request, in api.SeenInput) error {
	return d.Store.Update(func(tx *store.Tx) error {
		if len(in.Each) == 0 {
			return personal.MarkRead(tx, talk.Where(in.Place), store.Seq(in.UpTo))
		}
		var arrivals []store.Seq
		for _, arrival := range in.Each {
			arrivals = append(arrivals, store.Seq(arrival))
		}
		return personal.MarkEachRead(tx, talk.Where(in.Place), arrivals)
	})
}

func (d Deps) markEach(_ *serve.Request, in api.MarkEachInput) error {
	arrivals, err := api.UnpackArrivals(in.Messages)
	if err != nil {
		return err
	}
	return d.Store.Update(func(tx *store.Tx) error {
		for where, messages := range messagesAt(tx, arrivals) {
			if in.Unread {
				err = personal.MarkEachUnread(tx, messages...)
			} else {
				err = personal.MarkEachRead(tx, where, arrivalsOf(messages))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// messagesAt returns, by conversation, the messages with some arrivals that have not been deleted.
func messagesAt(tx *store.Tx, arrivals []uint64) map[talk.Where][]store.Stored {
	found := map[talk.Where][]store.Stored{}
	last := uint64(tx.Last())
	for _, arrival := range arrivals {
		if arrival == 0 || arrival > last {
			continue
		}
		if event := tx.At(store.Seq(arrival)); event.Kind == room.Said.Kind() && event.Shown() {
			where := talk.WhereOf(event.Header)
			found[where] = append(found[where], event)
		}
	}
	return found
}

func arrivalsOf(messages []store.Stored) (arrivals []store.Seq) {
	for _, message := range messages {
		arrivals = append(arrivals, message.Seq)
	}
	return arrivals
}

func (d Deps) markRead(req *serve.Request, in api.MarkReadInput) error {
	if in.All {
		return d.Store.Update(markEverythingRead)
	}
	return d.Store.Update(func(tx *store.Tx) error {
		where, err := d.Places.Where(req, tx, in.Where)
		if err != nil {
			return err
		}
		return personal.MarkRead(tx, where, tx.Last())
	})
}

func markEverythingRead(tx *store.Tx) error {
	for _, space := range tx.Rules().Spaces() {
		if err := personal.MarkAllRead(tx, space.ID); err != nil {
			return err
		}
	}
	return personal.SeeInbox(tx)
}

func (d Deps) markUnread(_ *serve.Request, in api.MessageInput) error {
	return d.Store.Update(func(tx *store.Tx) error {
		message, err := talk.Find(tx, in.ID)
		if err != nil {
			return err
		}
		return personal.MarkUnread(tx, message.Event)
	})
}

// countUnread leaves out the spaces that are muted.
func (d Deps) countUnread(glance *api.Glance) error {
	return d.Store.View(func(tx *store.Tx) error {
		for _, space := range spaces.Mine(tx) {
			if !tx.Rules().Left(tx.Me().ID, space.ID) && !personal.Muted.Holds(tx, space.ID) {
				glance.Unread += personal.Unread(tx, talk.Where{Space: space.ID})
			}
		}
		for _, thread := range personal.Threads(tx, searchedThreads) {
			if !personal.HasUnread(tx, thread) {
				continue
			}
			if _, isShown := talk.RootOf(tx, thread); isShown {
				glance.Unread += personal.UnreadOnlyIn(tx, thread)
			}
		}
		return nil
	})
}

func (d Deps) fillOverview(_ *serve.Request, overview *api.Overview) error {
	return d.Store.View(func(tx *store.Tx) error {
		for _, where := range personal.Threads(tx, searchedThreads) {
			if len(overview.Threads) >= listedThreads && !personal.HasUnread(tx, where) {
				continue
			}
			if thread, isListed := rows.Thread(tx, where); isListed {
				overview.Threads = append(overview.Threads, thread)
			}
		}
		overview.Later += len(personal.SavedMessages(tx))
		return nil
	})
}
