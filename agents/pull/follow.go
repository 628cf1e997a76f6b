package pull

import (
	"context"
	"errors"
	"slices"
	"time"

	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A push runs the repository's CI with the rights of the one who pushes. So a new revision is pushed unasked only
// if it was made on this machine, at the owner's own request. Any other is held until they run `pr`.

// pushTimeout bounds a push that nobody watches.
const pushTimeout = 5 * time.Minute

// Why a revision is held.
var (
	errNotOwn   = errors.New("others asked for this change or made it, and a push runs the checks with your rights")
	errUnpushed = errors.New("it builds on commits of yours that are not pushed")
	errSigned   = errors.New("your commits are signed, and your key vouches only for what you have seen")
	errRestored = errors.New("an undo has brought back a change that you never pushed")
	errEmpty    = errors.New("the branch now changes nothing")
	errNoTree   = errors.New("its worktree is gone")
)

// isBehind reports whether the thread has a commit that is neither pushed nor held.
func (w watched) isBehind() bool {
	commit := w.piece.Branch.Commit
	return commit != "" && commit != w.lastPush().Work && commit != w.Held
}

// follow pushes a thread's newest commit, or else holds it.
func (r *Requests) follow(ctx context.Context, w watched) error {
	// The pull request may have been merged since the last poll. If that cannot be known, git may still be able to push.
	if err := r.refresh(ctx, w.Thread); err != nil {
		r.Log.Info("a pull request could not be polled before a push", "pr", w.Address, "why", err)
	}
	w, found, err := r.findLive(w.Thread)
	if !found || !w.isBehind() {
		return err
	}
	failure := r.pushUnasked(ctx, &w)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.Store.Update(func(tx *store.Tx) error {
		if failure == nil {
			w.save(tx)
			return w.notifyOfPush(tx, w.Address)
		}
		wasHeld := w.Held != ""
		w.Held, w.WhyHeld = w.piece.Branch.Commit, failure.Error()
		w.save(tx)
		if wasHeld || w.Head == w.Held {
			return nil
		}
		// Git's errors can name the owner's files, so only their card says why.
		return w.notify(tx, "%s lacks this change until %s pushes it with `pr`.", w.name(), tx.Me().Handle)
	})
}

func (r *Requests) pushUnasked(ctx context.Context, w *watched) error {
	var holder workspace.Work
	var restored []string
	err := r.Store.View(func(tx *store.Tx) error {
		root := room.Event{Header: room.Header{Stream: room.TalkIn(w.Thread.Space), Thread: w.Thread.Thread}}
		var isOwn, isHere bool
		restored, isOwn = ownChangesSince(tx, root, w.lastPush().Work)
		if !isOwn {
			return errNotOwn
		}
		holder, isHere = work.HolderOf(r.Agents.AllWorkIn(tx, root), work.NewestIn(tx, w.Thread))
		if !isHere {
			return errNoTree
		}
		piece, _ := work.Of(tx, w.Thread)
		w.piece.Branch = piece.Branch
		return nil
	})
	if err != nil {
		return err
	}
	if !w.piece.HasChanges() {
		return errEmpty
	}
	ctx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	ownerGit := r.Agents.Projects.Git()
	config, err := ownerGit.Config(ctx, holder.Tree.Project)
	if err != nil {
		return err
	}
	if config.Bool("commit.gpgsign") {
		return errSigned
	}
	tree := holder.Tree
	for _, commit := range restored {
		hasIt := func(earlier push) bool { return worktree.Within(ctx, ownerGit, tree.Project, commit, earlier.Head) }
		if !slices.ContainsFunc(w.Pushes, hasIt) {
			return errRestored
		}
	}
	tree.Base = w.piece.Branch.Base
	unpushed, err := tree.History().Unpushed(ctx, ownerGit, w.Route.Remotes()...)
	if err != nil {
		return err
	}
	if unpushed > 0 {
		return errUnpushed
	}
	commit := w.piece.Branch.Commit
	_, err = r.push(ctx, &w.watch, Plan{Tree: tree, Commit: commit, Work: commit})
	return err
}

// ownChangesSince reports whether the owner asked for, and this machine made, every revision of a thread since the last one with a
// commit. It returns the earlier commits that those went back to, which may be anyone's.
func ownChangesSince(tx *store.Tx, inThread room.Event, since string) (restored []string, areOwn bool) {
	revisions := work.ReviewOf(tx, talk.Where{Space: inThread.Stream.Space, Thread: inThread.Root()}).Revisions
	turns := agents.Turns(tx, inThread)
	for i, revision := range slices.Backward(revisions) {
		if revision.Commit == since {
			return restored, true
		}
		if revision.Maker.Device != tx.Device() || !isAskedByOwner(tx, revision, turns) {
			break
		}
		if slices.ContainsFunc(revisions[:i], func(earlier work.Revision) bool { return earlier.Commit == revision.Commit }) {
			restored = append(restored, revision.Commit)
		}
	}
	return nil, false
}

func isAskedByOwner(tx *store.Tx, revision work.Revision, turns []agents.Turn) bool {
	me := tx.Me().ID
	if revision.IsNotice {
		notice, _ := tx.Event(revision.Message)
		return revision.Maker.Agent == "" || work.Requester(tx, notice.Event) == me
	}
	index := slices.IndexFunc(turns, func(turn agents.Turn) bool { return turn.Said == revision.Message })
	if index < 0 {
		return false
	}
	turn := turns[index]
	origin, _ := tx.Event(turn.Origin())
	return turn.Ask.Person == me && origin.Person == me && origin.Agent == "" && !agents.OthersRepliedTo(tx, turn)
}

// Held is a pull request that lacks its thread's newest work, and waits for the owner to push that.
type Held struct {
	Piece work.Piece
	// Name is "PR #212", and Why a sentence.
	Name, Why string
}

// ListHeld returns all of those.
func ListHeld(tx *store.Tx) []Held {
	var all []Held
	live, _ := listWatched(tx)
	for _, w := range live {
		if w.Held == w.piece.Branch.Commit && w.Held != w.Head && w.Held != w.lastPush().Work {
			all = append(all, Held{Piece: w.piece, Name: w.name(), Why: text.Sentence(w.WhyHeld)})
		}
	}
	return all
}
