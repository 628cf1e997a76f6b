package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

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
func passes(tx *store.Tx, filter string, item personal.Item) bool {
	fresh := item.Fresh(tx)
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

// group is the items of one row, the newest first.
type group []personal.Item

// groupsOf returns the rows that a filter lists, the newest first. Once a pane is full it takes only what is unread.
func groupsOf(tx *store.Tx, filter string) []group {
	var groups []group
	indexOf := map[talk.Where]int{}
	for _, item := range personal.Inbox(tx, maxListed) {
		if !passes(tx, filter, item) {
			continue
		}
		index, begun := indexOf[item.Where]
		switch {
		case begun && isGrouped(item):
			groups[index] = append(groups[index], item)
		case len(groups) < rows.MaxListed || len(groups) < maxShown && item.Fresh(tx):
			if isGrouped(item) {
				indexOf[item.Where] = len(groups)
			}
			groups = append(groups, group{item})
		}
	}
	return groups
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
		for _, items := range groupsOf(tx, filter) {
			if row, stands := items.row(tx, filter == showDone); stands {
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
	if isGrouped(g[0]) {
		row, stands = g.conversationRow(tx)
	} else {
		var item api.InboxItem
		item, stands = inboxRow(tx, g[0])
		row = itemRow(item)
		row.Key = fmt.Sprint(g[0].Seq)
	}

	var all, unread []string
	for _, item := range g {
		all = append(all, fmt.Sprint(item.Seq))
		if isMessage(item) && item.Fresh(tx) {
			unread = append(unread, fmt.Sprint(item.Seq))
		}
	}
	if !isDone {
		row.Done = api.ClearActivity.Action(api.ClearActivityInput{Items: all})
		row.Undo = api.ClearActivity.Action(api.ClearActivityInput{Items: all, Undo: true, Unread: unread})
	}
	return row, stands
}

// conversationRow puts the newest messages of a thread or a direct conversation under its title.
func (g group) conversationRow(tx *store.Tx) (api.SheetRow, bool) {
	where := g[0].Where
	row := api.SheetRow{Label: spaces.Label(tx, where.Space), Do: api.Go(api.Place(where), room.ID{})}
	if root, found := talk.RootOf(tx, where); found {
		row.Label += " ↳ " + rows.Title(root)
	}
	var lines []string
	unread, mentions := 0, 0
	for _, item := range g {
		if item.Fresh(tx) {
			unread++
		}
		if item.Reason == personal.Mention && item.Fresh(tx) {
			mentions++
		}
		if len(lines) == rows.PreviewLines {
			continue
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
	row.Fresh = unread > 0
	switch {
	case row.Fresh:
		row.Value = text.When(mentions > 0, fmt.Sprintf("@%d · ", mentions)) + fmt.Sprint(unread, " unread")
	case where.Thread.IsZero():
		row.Value = text.Count(len(g), "message", "messages")
	default:
		row.Value = text.Count(len(g), "reply", "replies")
	}
	return row, true
}

func (i inbox) clearActivity(_ *serve.Request, in api.ClearActivityInput) error {
	return i.store.Update(func(tx *store.Tx) error {
		mark := personal.Item.MarkDone
		if in.Undo {
			mark = personal.Item.MarkNotDone
		}
		var unread []room.Event
		for _, arrival := range in.Items {
			seq, err := strconv.ParseUint(arrival, 10, 64)
			if err != nil {
				return fmt.Errorf("%.40q is not the number of an item", arrival)
			}
			// One that is gone was deleted meanwhile.
			item, exists := personal.ItemAt(tx, store.Seq(seq))
			if !exists {
				continue
			}
			if err := mark(item, tx); err != nil {
				return err
			}
			if slices.Contains(in.Unread, arrival) {
				unread = append(unread, tx.At(item.Seq).Event)
			}
		}
		return personal.MarkEachUnread(tx, unread...)
	})
}
