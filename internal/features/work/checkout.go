package work

import (
	"errors"
	"fmt"
	"strings"

	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) registerTakingOver(r *serve.Registry) {
	d.Agents.Newest = work.NewestIn
	serve.One(r, api.Checkout, d.checkout)
	serve.Do(r, api.HandBack, d.handBack)
	r.AddFollower(work.DoubleLandingFollower())
}

// threadState is how a thread's work stands, and what this machine has of it.
type threadState struct {
	message talk.Message
	title   string
	piece   work.Piece
	newest  workspace.Newest
	trees   []workspace.Work
	// mayFinish says that the owner may land it or open its pull request.
	mayFinish bool
}

func (d Deps) findState(req *serve.Request, id string) (state threadState, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		state.message, err = caller.InThread(req, tx, id)
		if err != nil {
			return err
		}
		thread := talk.Where{Space: state.message.Stream.Space, Thread: state.message.Root()}
		root, _ := talk.RootOf(tx, thread)
		state.title = rows.Title(root)
		state.piece, _ = work.Of(tx, thread) // with none it has no branch either
		state.newest = work.NewestIn(tx, thread)
		state.trees = d.Agents.AllWorkIn(tx, state.message.Event)
		state.mayFinish = work.ReviewOf(tx, thread).MayFinish(state.piece, tx.Me().ID)
		return nil
	})
	return state, err
}

func (s threadState) isAtWork() bool {
	return s.piece.State == work.Working || s.piece.State == work.Queued
}

func (d Deps) checkout(req *serve.Request, in api.ThreadInput) (api.Text, error) {
	state, err := d.findState(req, in.ID)
	if err != nil {
		return api.Text{}, err
	}
	if err := work.CheckOpen(state.piece); err != nil {
		return api.Text{}, err
	}
	own, err := d.Agents.Checkout(req.Context, state.message.Event, state.title)
	if err != nil {
		return api.Text{}, err
	}
	omissions, err := own.Omissions(req.Context)
	if err != nil {
		d.Log.Info("cannot tell what a checkout lacks", "dir", own.Tree.Dir, "why", err)
	}
	req.Hintf("Commit there, and `teamroom handback %s` posts that in the thread.%s%s", state.piece.Thread.Thread.Short(),
		text.When(own.Shared, " Nothing of the branch was run. Its scripts, hooks and settings are others', and run as you."), omissions)
	return api.Text{Text: own.Tree.Dir}, nil
}

func (d Deps) handBack(req *serve.Request, in api.TakeInput) error {
	state, err := d.findState(req, in.ID)
	if err != nil {
		return err
	}
	if err := work.CheckOpen(state.piece); err != nil {
		return err
	}
	thread := state.piece.Thread.Thread.Short()
	if len(state.trees) == 0 || !state.trees[len(state.trees)-1].IsCheckout() {
		return fmt.Errorf("you have no checkout of that work; `teamroom checkout %s` makes one", thread)
	}
	if state.isAtWork() {
		return errors.New("an agent is at work in that thread, and would not see your commits; hand back once it has answered")
	}
	own := state.trees[len(state.trees)-1]
	again := func(add bool) room.Action {
		return api.HandBack.Action(api.TakeInput{ThreadInput: in.ThreadInput, Add: add})
	}
	if err := prepareToShare(req, own, in.Add, again); err != nil {
		return err
	}
	notice, changes, err := own.HandBack(req.Context, state.newest)
	if err == nil {
		notice.Text = "Handed the work back, with changes of my own." + workspace.Summary(own.Tree.Branch, changes)
		err = d.Store.Update(func(tx *store.Tx) error { return work.HandBack(tx, state.piece.Thread, notice) })
	}
	if errors.Is(err, workspace.ErrMovedOn) {
		return fmt.Errorf("%w; `teamroom checkout %s` merges that with your commits, and then hand back again", err, thread)
	}
	if err == nil {
		req.Hint("Your commits are now the thread's newest work.")
	}
	return err
}

// prepareToShare offers a checkout's new files, and asks before it goes without those that may have secrets.
func prepareToShare(req *serve.Request, own workspace.Work, add bool, again func(add bool) room.Action) error {
	if err := offerNewFiles(req, own, add, again); err != nil {
		return err
	}
	held, err := own.Held(req.Context)
	if err != nil || len(held) == 0 {
		return err
	}
	return req.Confirmf("These files may have secrets, so your changes to them stay in the worktree: %s. Hand back the rest?", listFiles(held))
}

func listFiles(paths []string) string { return text.Clip(strings.Join(paths, ", "), maxListed) }

// offerNewFiles commits the files that were made by hand in a tree if add is set, and otherwise asks a person whether to.
// A script is not asked, and goes without them. again returns the caller's command, with or without add.
func offerNewFiles(req *serve.Request, tree workspace.Work, add bool, again func(add bool) room.Action) error {
	if !add && !req.InTUI() && !req.AtTerminal {
		return nil
	}
	// What a turn made and could not commit is not offered, as it is taken in any case.
	if _, err := tree.Held(req.Context); err != nil {
		return err
	}
	paths, err := tree.NewFiles(req.Context)
	switch {
	case err != nil || len(paths) == 0:
		return err
	case add:
		return tree.Add(paths)
	case !req.InTUI():
		return req.Confirmf("These new files in the worktree are in no commit, and --add would take them too: %s. Hand back without them?",
			listFiles(paths))
	}
	question, asks := errors.AsType[api.Question](req.Confirmf("These new files in the worktree are in no commit: %s.", listFiles(paths)))
	if !asks {
		return nil
	}
	question.Choices = []room.Action{again(true).Labelled("Add them to the work"), again(false).Labelled("Leave them out")}
	return question
}

// findNewestWork returns the tree from which a thread's work is landed or proposed. If none of this
// machine's has the newest work, that is the owner's checkout, which is made or brought up to date.
func (d Deps) findNewestWork(req *serve.Request, id string) (threadWork, error) {
	state, err := d.findState(req, id)
	if err != nil {
		return threadWork{}, err
	}
	if state.newest.Work == "" || state.newest.Landed && len(state.trees) > 0 && !state.landedByOther(d.Store.Me().ID) {
		return d.findWork(req, id)
	}
	if state.newest.Landed {
		return threadWork{}, d.landedAlready(state)
	}
	found := threadWork{message: state.message, commit: state.newest.Work}
	var isHere bool
	if found.Work, isHere = work.HolderOf(state.trees, state.newest); isHere {
		return found, nil
	}
	switch {
	case !state.mayFinish:
		return found, errors.New("only the person who asked for that work, or one who has made some of it, may; `checkout` gives you a copy")
	case state.isAtWork():
		return found, errors.New("an agent is at work in that thread; wait for its answer, or stop it")
	}
	found.Work, err = d.Agents.Checkout(req.Context, state.message.Event, state.title)
	return found, err
}

func (s threadState) landedByOther(you room.PersonID) bool {
	return !s.piece.LandedBy.IsZero() && s.piece.LandedBy != you
}

func (d Deps) landedAlready(state threadState) error {
	if state.landedByOther(d.Store.Me().ID) {
		return fmt.Errorf("%s has landed that work already; pull it once they have pushed", d.Store.Rules().Handle(state.piece.LandedBy))
	}
	return errors.New("that work has landed already")
}
