package notify

import (
	"cmp"
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/named"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxListed is the most items that the command lists, and maxShown the most that a TUI shows or counts.
	maxListed = 1000
	maxShown  = 200
)

// inbox lists what was aimed at the owner.
type inbox struct {
	store *store.Store
	// waiting has what other features put first.
	waiting *named.List[func() []api.InboxItem]
}

func (i inbox) register(r *serve.Registry) {
	serve.List(r, api.Inbox, func(*serve.Request, api.None) ([]api.InboxItem, error) { return i.items(maxListed) })
	r.AddSheet(api.ActivitySheet, serve.OnChange, i.activitySheet)
	serve.Do(r, api.ClearActivity, i.clearActivity)
	serve.Do(r, api.SeeActivity, func(*serve.Request, api.None) error { return i.store.Update(personal.SeeInbox) })
	r.Overview.Add("inbox", serve.Section(i.countUnseen))
	r.TeamGlance.Add("reminders", i.countReminders)
}

func (i inbox) waitingItems() (items []api.InboxItem) {
	for _, list := range i.waiting.All() {
		items = append(items, list()...)
	}
	return items
}

func (i inbox) items(limit int) ([]api.InboxItem, error) {
	items := i.waitingItems()
	err := i.store.View(func(tx *store.Tx) error {
		for _, item := range personal.Inbox(tx, limit) {
			if row, stands := inboxRow(tx, item); stands {
				items = append(items, row)
			}
		}
		return nil
	})
	return items, err
}

// inboxRow returns an item's row, and false if its message was deleted or its reaction taken back.
func inboxRow(tx *store.Tx, item personal.Item) (api.InboxItem, bool) {
	event := tx.At(item.Seq)
	about := cmp.Or(event.Target, event.ID)
	if event.Kind == room.Said.Kind() {
		about = event.ID
	}
	message, found := talk.Get(tx, about)
	row := api.InboxItem{
		Reason: string(item.Reason),
		Author: tx.Rules().Speaker(event.Header),
		Text:   message.Text,
		Time:   time.UnixMicro(item.Wall),
		Unread: item.Fresh(tx),
	}
	if found {
		row.ID = message.ID.String()
		row.Space = spaces.Name(tx.Rules(), message.Stream.Space, tx.Me().ID)
		row.Thread = message.Thread
		row.Open = api.Go(api.Place(talk.WhereOf(message.Header)), message.ID)
	}

	if words, isReminder := personal.Reminded.Read(event.Event); isReminder {
		row.Author = ""
		row.Text = cmp.Or(words, message.Text)
		row.ID = cmp.Or(row.ID, event.ID.String())
		if timer, isOpen := schedule.OfAlert(tx, event.ID); isOpen {
			row.Open = api.Show(api.TimerSheet, timer.ID().String())
		}
		return row, true
	}
	if reaction, isReaction := room.Reacted.Read(event.Event); isReaction {
		row.Text = reaction.Emoji + " " + message.Text
		found = slices.ContainsFunc(message.Reactions, func(now talk.Reaction) bool {
			return now.Emoji == reaction.Emoji && slices.Contains(now.People, event.Person)
		})
	}
	return row, found && !message.Erased()
}

func (i inbox) countUnseen(_ *serve.Request, overview *api.Overview) error {
	return i.store.View(func(tx *store.Tx) error {
		for _, item := range personal.Inbox(tx, maxShown) {
			if item.Fresh(tx) {
				overview.ForYou++
			}
		}
		return nil
	})
}

// countReminders counts only those, as the other items are unread messages too.
func (i inbox) countReminders(glance *api.Glance) error {
	return i.store.View(func(tx *store.Tx) error {
		for _, item := range personal.Inbox(tx, personal.MaxUnread) {
			if item.Reason == personal.Reminder && item.Fresh(tx) {
				glance.Unread++
			}
		}
		return nil
	})
}
