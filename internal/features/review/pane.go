package review

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxViewed is how many ticks a thread keeps, and maxWholeFile the bytes of the largest file that more lines are shown of.
	maxViewed    = 5000
	maxWholeFile = 4 << 20
)

// progress is how far the owner has got with a thread's review, on this machine.
type progress struct {
	// Looked has the newest diff that they have opened, and LookedBefore the one before that.
	Looked, LookedBefore room.ID
	// Viewed is the files that they have ticked off, each as it then was.
	Viewed []string
}

var progressByThread = store.NewTable[progress]("review.progress")

func (d Deps) watch(req *serve.Request, in api.ReviewPageInput, give func(api.ReviewPage)) error {
	found, err := d.findSubject(req, in.ID)
	if err != nil {
		return err
	}
	seen, err := store.Read(d.Store, func(tx *store.Tx) progress {
		seen, _ := progressByThread.Get(tx, found.thread.Key())
		return seen
	})
	if err != nil {
		return err
	}
	scope, err := found.chooseScope(in, seen)
	if err != nil {
		return err
	}
	source := d.diffsOf(req, found.thread)
	patch, err := source.patch(scope)
	if err != nil {
		return err
	}
	if scope.To == found.newest && seen.Looked != scope.To {
		seen.Looked, seen.LookedBefore = scope.To, seen.Looked
	}
	stream := pageStream{diffs: source, scope: scope, seen: seen, give: give, patch: &patch}
	return req.Watch(func() (bool, error) { return false, stream.sendIfChanged() })
}

// chooseScope returns what a caller is to be shown.
func (s subject) chooseScope(in api.ReviewPageInput, seen progress) (api.Scope, error) {
	switch {
	case !in.Scope.To.IsZero():
		return in.Scope, nil
	case in.Last:
		return s.lastTurn()
	case s.shown == s.newest && seen.Looked != s.newest && s.review.Index(seen.Looked) >= 0:
		return api.Scope{From: seen.Looked, To: s.newest}, nil
	}
	return api.Scope{To: s.shown}, nil
}

// pageStream sends one scope of a review, and then its comments and its state whenever those change.
type pageStream struct {
	diffs
	scope api.Scope
	seen  progress
	give  func(api.ReviewPage)
	// patch is nil once it has been sent.
	patch *string
	// sent and sentComments are what the last page was made of.
	sent         api.ReviewPage
	sentComments []comment
}

func (s *pageStream) sendIfChanged() error {
	var page api.ReviewPage
	var comments []comment
	err := s.Store.View(func(tx *store.Tx) error {
		page = s.page(tx)
		comments = commentsOf(tx, s.thread)
		return nil
	})
	if err != nil || s.patch == nil && reflect.DeepEqual(page, s.sent) && reflect.DeepEqual(comments, s.sentComments) {
		return err
	}
	s.sent, s.sentComments = page, comments
	page.Comments = s.rows(comments, s.scope.To)
	if s.patch == nil {
		s.give(page)
		return nil
	}
	page.Diff, page.Viewed = s.patch, s.seen.Viewed
	s.patch = nil
	s.give(page)
	if err := s.req.Flush(); err != nil {
		return err
	}
	return s.updateProgress(s.thread, func(stored *progress) { stored.Looked, stored.LookedBefore = s.seen.Looked, s.seen.LookedBefore })
}

func (s *pageStream) page(tx *store.Tx) api.ReviewPage {
	root, _ := talk.RootOf(tx, s.thread)
	piece, _ := work.Of(tx, s.thread)
	page := api.ReviewPage{
		Place: api.Place(s.thread), Title: rows.Title(root), Scope: s.scope, Scopes: scopesOf(tx, s.thread, s.scope, s.seen),
		Work: rows.WorkStatus(tx, piece), HasProject: workspace.Folder(tx, s.thread.Space) != "",
	}
	page.Scope.Label = "as it was earlier"
	for _, offered := range slices.Backward(page.Scopes) {
		if offered.From == s.scope.From && offered.To == s.scope.To && (s.scope.Label == "" || s.scope.Label == offered.Label) {
			page.Scope.Label = offered.Label
		}
	}
	return page
}

// scopesOf lists the whole branch, what has changed since the owner last looked, and then each change, newest first.
func scopesOf(tx *store.Tx, thread talk.Where, shown api.Scope, seen progress) []api.Scope {
	review := work.ReviewOf(tx, thread)
	newest, found := review.Newest()
	if carrier, _ := talk.Get(tx, newest.Message); !found || diffIndex(carrier) < 0 {
		return []api.Scope{{To: shown.To, Label: "whole branch"}}
	}
	scopes := []api.Scope{{To: newest.Message, Label: "whole branch"}}
	since := seen.Looked
	if since == newest.Message {
		since = seen.LookedBefore
	}
	if review.Index(since) >= 0 {
		scopes = append(scopes, api.Scope{From: since, To: newest.Message, Label: "since you last looked"})
	}
	for i, revision := range slices.Backward(review.Revisions) {
		label := fmt.Sprintf("change %d, by %s", i+1, roster.NameOf(tx.Rules(), revision.Maker))
		if revision.IsNotice {
			label = fmt.Sprintf("change %d, by %s", i+1, tx.Rules().Handle(revision.Maker.Person))
		}
		if review.IsUndone(revision.Message) {
			label += ", undone"
		}
		scopes = append(scopes, api.Scope{From: review.Preceding(revision), To: revision.Message, Label: label})
	}
	return scopes
}

func (d Deps) updateProgress(thread talk.Where, change func(*progress)) error {
	return d.Store.Update(func(tx *store.Tx) error {
		stored, _ := progressByThread.Get(tx, thread.Key())
		change(&stored)
		progressByThread.Put(tx, thread.Key(), stored)
		return nil
	})
}

func (d Deps) markViewed(_ *serve.Request, in api.ViewedInput) error {
	return d.updateProgress(talk.Where(in.Place), func(stored *progress) {
		stored.Viewed = slices.DeleteFunc(stored.Viewed, func(file string) bool { return file == in.File })
		if in.Viewed {
			stored.Viewed = append(stored.Viewed[max(0, len(stored.Viewed)-maxViewed):], in.File)
		}
	})
}

// wholeFile returns a file as the branch of a message has it. Nothing of that branch is checked out or run.
func (d Deps) wholeFile(req *serve.Request, in api.ShowInput) (api.Text, error) {
	found, err := d.findSubject(req, in.ID)
	if err != nil {
		return api.Text{}, err
	}
	var folder string
	var bundles []room.ID
	err = d.Store.View(func(tx *store.Tx) error {
		piece, _ := work.Of(tx, found.thread)
		folder = workspace.Folder(tx, found.thread.Space)
		bundles = append([]room.ID{found.shown}, piece.Branch.Bundles...)
		return nil
	})
	index := found.review.Index(found.shown)
	switch {
	case err != nil:
		return api.Text{}, err
	case folder == "":
		return api.Text{}, errors.New("more lines need the project; name your checkout with `teamroom space add`")
	case index < 0:
		return api.Text{}, errors.New("more lines are shown only of the thread's own branch")
	}
	project, err := d.Agents.Projects.Open(req.Context, folder)
	if err != nil {
		return api.Text{}, err
	}
	commit := found.review.Revisions[index].Commit
	if err := d.Agents.Branches.Bring(req.Context, project, room.TalkIn(found.thread.Space), bundles, commit); err != nil {
		return api.Text{}, err
	}
	content, err := worktree.ReadStored(req.Context, d.Git, project, commit, in.Path, maxWholeFile)
	if err != nil || bytes.ContainsRune(content, 0) {
		return api.Text{}, errors.New("that file is too large, in a submodule or not text")
	}
	return api.Text{Text: string(content)}, nil
}
