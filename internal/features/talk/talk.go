// Package talk has the commands and sheets for messages: saying, reading, editing, marking and searching them, and a
// TUI's window on a conversation, with its drafts.
package talk

import (
	"context"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/serve"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store       *store.Store
	Search      *search.Index
	Places      caller.Places
	Access      caller.Access
	Sender      post.Sender
	Attachments post.Attachments
	// HoldsKey reports whether a text has what looks like a secret key. Such a draft is not kept.
	HoldsKey func(string) bool
}

// maxEmojiNames is how many names complete an emoji.
const maxEmojiNames = 20

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.One(r, api.Say, d.say)
	serve.One(r, api.Direct, d.openDirect)
	serve.One(r, api.Forward, d.forward)
	serve.Stream(r, api.Read, d.read)
	serve.Stream(r, api.WatchConversation, d.watchConversation)
	serve.One(r, api.FindDate, d.findDate)
	serve.List(r, api.Search, d.search)

	serve.Do(r, api.Edit, d.edit)
	serve.Do(r, api.Delete, d.delete)
	serve.Do(r, api.React, d.react)
	serve.Do(r, api.Pin, d.pin)
	serve.List(r, api.Pins, d.listPins)
	serve.Do(r, api.Save, d.save)
	serve.List(r, api.Saved, d.listSaved)

	serve.Do(r, api.Seen, d.markSeen)
	serve.Do(r, api.MarkEach, d.markEach)
	serve.Do(r, api.MarkRead, d.markRead)
	serve.Do(r, api.MarkUnread, d.markUnread)
	serve.List(r, api.Drafts, d.listDrafts)
	serve.Do(r, api.KeepDraft, d.keepDraft)
	serve.Do(r, api.KeepSearch, d.keepSearch)

	d.registerSheets(r)
	r.Overview.Add("threads and saved messages", serve.Section(d.fillOverview))
	r.TeamGlance.Add("unread messages", d.countUnread)
	r.Completers.Add(string(api.OfEmoji), func(_ *serve.Request, typed string) ([]string, error) {
		return text.EmojiNames(typed, maxEmojiNames), nil
	})
	r.AddFollower(personal.Follower(d.Store.Device()))
	r.Workers.Add("the search index", func(ctx context.Context) error { return d.Search.Keep(ctx, d.Store) })
}
