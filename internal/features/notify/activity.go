package notify

import (
	"cmp"
	"fmt"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file has the Activity pane: the inbox with a thread's or a direct conversation's messages together.

// The filters of Activity.
const (
	showAll       = "all"
	showUnread    = "unread"
	showMentions  = "mentions"
	showReplies   = "replies"
	showReactions = "reactions"
	showDone      = "done"
)

// passes reports whether a filter lists an item. An unread message is never hidden as done.
func passes(tx *store.Tx, filter string, item personal.Item, fresh bool) bool {
	if done := !fresh && item.IsDone(tx); done || filter == showDone {
		return done && filter == showDone
	}
	switch filter {
	case showUnread:
		return fresh
	case showMentions:
		return item.Reason == personal.Mention || item.Reason == personal.Keyword
	case showReplies:
		return isMessage(item) && !item.Where.Thread.IsZero()
	case showReactions:
		return item.Reason == personal.Reaction
	}
	return true
}

func isMessage(item personal.Item) bool {
	return item.Reason != personal.Reaction && item.Reason != personal.Reminder
}

// isGrouped reports whether an item is listed with the others of its conversation.
func isGrouped(item personal.Item) bool {
	return isMessage(item) && !item.Where.Thread.IsZero() || item.Reason == personal.Direct
}

// group is the items of one row, the newest first, and those of them that are unread.
type group struct {
	items, unread []personal.Item
}

// groupsOf returns the rows that a filter lists: the unread ones, and then the rest, each with the newest first.
func groupsOf(tx *store.Tx, filter string) (unread, read []*group) {
	var all []*group
	byPlace := map[talk.Where]*group{}
	for _, item := range personal.Inbox(tx, maxListed) {
		fresh := item.Fresh(tx)
		if !passes(tx, filter, item, fresh) {
			continue
		}
		g, begun := byPlace[item.Where]
		if !begun || !isGrouped(item) {
			g = &group{}
			all = append(all, g)
		}
		if isGrouped(item) {
			byPlace[item.Where] = g
		}
		g.items = append(g.items, item)
		if fresh {
			g.unread = append(g.unread, item)
		}
	}
	for _, g := range all {
		if len(g.unread) > 0 {
			unread = append(unread, g)
		} else {
			read = append(read, g)
		}
	}
	return unread, read
}

func (i inbox) activitySheet(sheet *serve.Sheet) error {
	sheet.Title = "Activity"
	sheet.Filters = []string{showAll, showUnread, showMentions, showReplies, showReactions, showDone}
	sheet.OnClose = api.SeeActivity.Action(api.None{})
	filter := cmp.Or(sheet.Of, showAll)
	if filter == showAll || filter == showUnread {
		for _, item := range i.waitingItems() {
			sheet.Rows = append(sheet.Rows, itemRow(item))
		}
	}
	err := i.store.View(func(tx *store.Tx) error {
		unread, read := groupsOf(tx, filter)
		for i, g := range slices.Concat(unread, read) {
			if len(sheet.Rows) >= sheet.Wanted {
				sheet.HasMore = true
				sheet.UnreadBeyond = max(0, len(unread)-i)
				break
			}
			if row, stands := g.row(tx, filter == showDone); stands {
				sheet.Rows = append(sheet.Rows, row)
			}
		}
		return nil
	})
	if filter != showAll {
		sheet.NoteIfEmpty("Nothing of the past 14 days passes this filter.")
		return err
	}
	sheet.NoteIfEmpty("Mentions, direct messages, replies, reactions and reminders of the past 14 days are listed here, until they are done.")
	return err
}

func itemRow(item api.InboxItem) api.SheetRow {
	row := api.SheetRow{Label: "Reminder", Value: rows.BriefTime(item.Time), Text: rows.Preview(item.Text), Fresh: item.Unread, Do: item.Open}
	if item.Author != "" {
		row.Label = item.Author
		row.Value = cmp.Or(text.When(item.Reason == string(personal.Mention), "@"), item.Reason) + " · " + row.Value
	}
	if item.Space != "" {
		row.Label += " in " + api.Label(item.Space)
	}
	return row
}

// row returns the group's row, and false if what it is about has gone.
func (g group) row(tx *store.Tx, isDone bool) (row api.SheetRow, stands bool) {
	if isGrouped(g.items[0]) {
		row, stands = g.conversationRow(tx)
	} else {
		var item api.InboxItem
		item, stands = inboxRow(tx, g.items[0])
		row = itemRow(item)
		row.Key = fmt.Sprint(g.items[0].Seq)
	}

	if !isDone {
		g.offerDone(tx, &row)
	}
	return row, stands
}

// offerDone gives the group's row what marks it done, and what takes back no more than that changes.
func (g group) offerDone(tx *store.Tx, row *api.SheetRow) {
	var all, notDone, unread []store.Seq
	for _, item := range g.items {
		all = append(all, item.Seq)
		if !item.IsDone(tx) {
			notDone = append(notDone, item.Seq)
		}
	}
	for _, item := range g.unread {
		if isMessage(item) {
			unread = append(unread, item.Seq)
		}
	}
	row.Reads = api.PackArrivals(unread)
	row.Done = api.ClearActivity.Action(api.ClearActivityInput{Items: api.PackArrivals(all)})
	if len(notDone) > 0 {
		row.Undo = api.ClearActivity.Action(api.ClearActivityInput{Items: api.PackArrivals(notDone), Undo: true})
	}
}

// conversationRow puts the newest messages of a thread or a direct conversation under its title.
func (g group) conversationRow(tx *store.Tx) (api.SheetRow, bool) {
	where := g.items[0].Where
	row := api.SheetRow{Label: spaces.Label(tx, where.Space), Do: api.Go(api.Place(where), room.ID{})}
	if root, found := talk.RootOf(tx, where); found {
		row.Label = rows.ThreadLabel(root, row.Label)
	}
	var lines []string
	for _, item := range g.items {
		if len(lines) == rows.PreviewLines {
			break
		}
		if message, isShown := talk.Read(tx, tx.At(item.Seq)); isShown {
			lines = append(lines, rows.SpokenLine(message.Author(tx.Rules()), message.Text, message.Files))
		}
	}
	if len(lines) == 0 {
		return row, false
	}

	slices.Reverse(lines)
	row.Text, row.More = lines[0], lines[1:]
	row.Fresh = len(g.unread) > 0
	mentions := 0
	for _, item := range g.unread {
		if item.Reason == personal.Mention {
			mentions++
		}
	}
	switch {
	case row.Fresh:
		row.Value = text.When(mentions > 0, fmt.Sprintf("@%d · ", mentions)) + fmt.Sprint(len(g.unread), " unread")
	case where.Thread.IsZero():
		row.Value = text.Count(len(g.items), "message", "messages")
	default:
		row.Value = text.Count(len(g.items), "reply", "replies")
	}
	return row, true
}

func (i inbox) clearActivity(_ *serve.Request, in api.ClearActivityInput) error {
	arrivals, err := api.UnpackArrivals(in.Items)
	if err != nil {
		return err
	}
	mark := personal.Item.MarkDone
	if in.Undo {
		mark = personal.Item.MarkNotDone
	}
	return i.store.Update(func(tx *store.Tx) error {
		for _, arrival := range arrivals {
			// One that is gone was deleted meanwhile.
			item, exists := personal.ItemAt(tx, store.Seq(arrival))
			if !exists {
				continue
			}
			if err := mark(item, tx); err != nil {
				return err
			}
		}
		return nil
	})
}
