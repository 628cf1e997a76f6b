package talk

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file has the panes of what is unread and of threads.

// unreadsSheet lists first what names the owner, and then direct conversations, threads and spaces. A muted one must name them.
func unreadsSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Unreads"
	mentions := personal.UnreadMentions(tx)
	var directs, others []talk.Where
	for _, space := range spaces.Mine(tx) {
		where := talk.Where{Space: space.ID}
		switch {
		case tx.Rules().Left(tx.Me().ID, space.ID) || personal.Muted.Holds(tx, space.ID) && len(mentions[where]) == 0:
		case space.Direct != nil:
			directs = append(directs, where)
		default:
			others = append(others, where)
		}
	}

	var naming, rest []talk.Where
	for _, where := range slices.Concat(directs, personal.Threads(tx, searchedThreads), others) {
		switch {
		case len(mentions[where]) > 0:
			naming = append(naming, where)
		case personal.HasUnread(tx, where):
			rest = append(rest, where)
		}
	}
	if len(naming)+len(rest) == 0 {
		sheet.Note = "You have read everything."
		return nil
	}
	sheet.Row("Have your agent sum it all up", "", api.ShowSummary(api.Everywhere))
	addConversations(sheet, tx, append(naming, rest...), mentions)
	return nil
}

// threadsSheet lists the owner's threads, the unread ones first.
func threadsSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Threads"
	var unread, read []talk.Where
	for _, thread := range personal.Threads(tx, searchedThreads) {
		if personal.HasUnread(tx, thread) {
			unread = append(unread, thread)
		} else {
			read = append(read, thread)
		}
	}
	addConversations(sheet, tx, append(unread, read...), personal.UnreadMentions(tx))
	sheet.NoteIfEmpty("Threads that you start, reply in, follow or are mentioned in are listed here.")
	return nil
}

// addConversations adds as many as are wanted. The unread ones are first.
func addConversations(sheet *serve.Sheet, tx *store.Tx, all []talk.Where, mentions map[talk.Where][]store.Seq) {
	for _, where := range all {
		if len(sheet.Rows) >= sheet.Wanted {
			sheet.HasMore = true
			if !personal.HasUnread(tx, where) {
				return
			}
			sheet.UnreadBeyond++
			continue
		}
		space := spaces.Label(tx, where.Space)
		if where.Thread.IsZero() {
			sheet.Rows = append(sheet.Rows, rows.Conversation(tx, space, where, mentions[where]))
			continue
		}
		root, found := talk.RootOf(tx, where)
		if found && (!root.Erased() || personal.HasUnread(tx, where)) {
			sheet.Rows = append(sheet.Rows, rows.Conversation(tx, rows.ThreadLabel(root, space), where, mentions[where]))
		}
	}
}
