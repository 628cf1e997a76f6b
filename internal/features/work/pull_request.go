package work

import (
	"errors"

	"teamroom/agents/work"
	"teamroom/agents/worktree"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// pullRequest pushes a thread's work, opens a pull request and tells the thread.
func (d Deps) pullRequest(req *serve.Request, in api.ThreadInput) (api.Text, error) {
	if err := d.refuseIfDiscarded(req, in.ID); err != nil {
		return api.Text{}, err
	}
	message, teamGoal, err := d.findGoal(req, in.ID)
	if err != nil {
		return api.Text{}, err
	}
	var link string
	if teamGoal != nil {
		link, err = d.proposeGoal(req, *teamGoal)
	} else {
		link, err = d.proposeWork(req, in.ID)
	}
	if err != nil {
		return api.Text{}, err
	}
	err = d.Store.Update(func(tx *store.Tx) error {
		return work.RecordPullRequest(tx, talk.Where{Space: message.Stream.Space, Thread: message.Root()}, link)
	})
	return api.Text{Text: link}, errors.Join(err, d.notify(req, message, room.Message{Text: "Opened a pull request: " + link}))
}

func (d Deps) proposeGoal(req *serve.Request, teamGoal goal.Goal) (link string, err error) {
	result, err := d.Goals.Result(req.Context, teamGoal)
	if err != nil {
		return "", err
	}
	warning := text.When(teamGoal.Ask.Person != d.Store.Me().ID, othersAsked(result))
	if err := d.confirmPush(req, result, warning); err != nil {
		return "", err
	}
	return d.Agents.Branches.Propose(req.Context, result)
}

func (d Deps) proposeWork(req *serve.Request, id string) (link string, err error) {
	work, err := d.findNewestWork(req, id)
	if err != nil {
		return "", err
	}
	warning, err := heldWarning(req.Context, work.Work)
	if err != nil {
		return "", err
	}
	warning += text.When(work.Shared, othersAsked(work.Tree))
	if err := d.confirmPush(req, work.Tree, warning); err != nil {
		return "", err
	}
	return work.Propose(req.Context)
}

func othersAsked(tree worktree.Tree) string {
	return "Others asked for the work on " + tree.Branch + ". "
}

// confirmPush asks before a branch is pushed, if there is a warning or commits that origin lacks would go with it.
func (d Deps) confirmPush(req *serve.Request, tree worktree.Tree, warning string) error {
	unpushed, err := tree.History().Unpushed(req.Context, d.Git)
	if err != nil {
		return err
	}
	if unpushed > 0 {
		warning += "With the branch go " + text.Count(unpushed, "commit", "commits") + " that it builds on, which origin lacks. "
	}
	if warning == "" {
		return nil
	}
	return req.Confirm(warning + "Push it as yours?")
}
