package spaces

import (
	"cmp"
	"slices"
	"time"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file has what a TUI's sidebar is arranged by: stars, the owner's choices, and how each conversation stands.

// quietAfter is how long after its last message a conversation counts as quiet.
const quietAfter = 7 * 24 * time.Hour

var (
	arrangements   = store.NewTable[api.Arrangement]("sidebar")
	arrangementKey = []byte("arrangement")
)

func (d Deps) registerSidebar(r *serve.Registry) {
	serve.Do(r, api.Star, d.star)
	serve.Do(r, api.Arrange, d.arrange)
	r.Menu(api.SpaceSheet).AddAt(25, "star", rows.OfSpace(addStar))
	r.Menu(api.OneToOneMenu).AddAt(15, "star", rows.OfSpace(addStar))
	// It comes after the sections that list the conversations and the threads.
	r.Overview.AddAt(5, "sidebar", serve.Section(d.fillSidebar))
}

func addStar(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	if personal.Starred.Get(tx, space.ID) != 0 {
		sheet.Setter("Unstar", "", api.StarAction(space.ID, true))
		return
	}
	sheet.Setter("Star", "keep it at the top of the sidebar", api.StarAction(space.ID, false))
}

func (d Deps) star(req *serve.Request, in api.StarInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		id, err := d.conversationToStar(req, tx, in)
		if err != nil {
			return "", err
		}
		if in.Off {
			return "Unstarred " + spaces.Label(tx, id) + ".", personal.Starred.Set(tx, id, 0)
		}
		if space := tx.Rules().Space(id); space.Direct != nil {
			if err := spaces.KeepListed(tx, space); err != nil {
				return "", err
			}
		}
		return "Starred " + spaces.Label(tx, id) + ".", personal.Starred.Set(tx, id, 1)
	})
}

func (d Deps) conversationToStar(req *serve.Request, tx *store.Tx, in api.StarInput) (room.SpaceID, error) {
	if in.To != "" {
		return spaces.OpenDirect(tx, in.To, roster.List(tx))
	}
	space, err := d.Places.Space(req, tx, in.Space)
	return space.ID, err
}

func (d Deps) arrange(_ *serve.Request, in api.Arrangement) error {
	return d.Store.Update(func(tx *store.Tx) error {
		arrangements.Put(tx, arrangementKey, in)
		return nil
	})
}

func (d Deps) fillSidebar(_ *serve.Request, overview *api.Overview) error {
	return d.Store.View(func(tx *store.Tx) error {
		overview.Arrangement, _ = arrangements.Get(tx, arrangementKey)
		mentions := personal.UnreadMentions(tx)
		drafts := map[talk.Where]bool{}
		for _, draft := range personal.Drafts(tx) {
			drafts[draft.Where] = true
			overview.Threads = withThread(tx, overview.Threads, draft.Where)
		}
		for i, thread := range overview.Threads {
			where := talk.Where(thread.Place)
			overview.Threads[i].ListState = api.ListState{Mentions: len(mentions[where]), HasDraft: drafts[where]}
		}
		for i, used := range byRecency(tx, overview.Spaces, overview.Directs) {
			where := talk.Where{Space: used.row.ID}
			used.row.ListState = api.ListState{Mentions: len(mentions[where]), HasDraft: drafts[where], Recency: i + 1, Quiet: used.quiet}
		}
		return nil
	})
}

// withThread adds a thread to a list that lacks it, so that its draft can be found again.
func withThread(tx *store.Tx, threads []api.Thread, where talk.Where) []api.Thread {
	isListed := slices.ContainsFunc(threads, func(thread api.Thread) bool { return thread.Place == api.Place(where) })
	if where.Thread.IsZero() || isListed || tx.Rules().Space(where.Space).Closed {
		return threads
	}
	root, found := talk.RootOf(tx, where)
	if !found {
		return threads
	}
	return append(threads, api.Thread{Place: api.Place(where), Title: rows.Title(root), Unread: personal.Unread(tx, where)})
}

// use is when a conversation was last written in, or else made.
type use struct {
	row   *api.Space
	last  room.Clock
	quiet bool
}

// byRecency returns the use of each conversation in some lists, the most recent first.
func byRecency(tx *store.Tx, lists ...[]api.Space) []use {
	var uses []use
	for _, list := range lists {
		for i := range list {
			uses = append(uses, useOf(tx, &list[i]))
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(b.last, a.last) })
	return uses
}

// useOf takes an imported message at its own time, as an import makes all of its spaces at once.
func useOf(tx *store.Tx, row *api.Space) use {
	quietBefore := room.Clock(tx.Now().Add(-quietAfter).UnixMicro())
	newest, hasMessages := talk.Newest(tx, talk.Where{Space: row.ID})
	if !hasMessages {
		made := tx.Rules().Space(row.ID).Since
		return use{row: row, last: made, quiet: made < quietBefore}
	}
	if newest.Clock() < quietBefore {
		return use{row: row, last: newest.Clock(), quiet: true}
	}
	message, _ := tx.Event(newest.ID())
	return use{row: row, last: newest.Clock(), quiet: message.Imported()}
}
