package work

import (
	"errors"
	"fmt"

	"teamroom/agents/github"
	"teamroom/agents/pull"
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

func (d Deps) registerPullRequests(r *serve.Registry) {
	serve.One(r, api.PullRequest, d.pullRequest)
	r.OnlineWorkers.Add("pull requests", d.Pulls.Run)
	r.Cards.AddAt(45, "pull requests", func() []room.Card { return store.ReadOr(d.Store, nil, heldPushCards) })
}

// proposal is a branch that is ready to be pushed.
type proposal struct {
	tree   worktree.Tree
	commit string
	// warning begins the question about it, and makes a script be asked too.
	warning string
}

// pullRequest pushes a thread's work, and opens its pull request unless it has one.
func (d Deps) pullRequest(req *serve.Request, in api.PullRequestInput) (api.Text, error) {
	if in.Message != "" && in.Title+in.Body != "" {
		return api.Text{}, api.UsageError("give --message, or else --title and --body")
	}
	if err := d.refuseIfDiscarded(req, in.ID); err != nil {
		return api.Text{}, err
	}
	message, teamGoal, err := d.findGoal(req, in.ID)
	if err != nil {
		return api.Text{}, err
	}
	in.ID = message.ID.String()
	thread := talk.Where{Space: message.Stream.Space, Thread: message.Root()}
	if ended, err := d.refreshPullRequest(req, thread); err != nil || ended != "" {
		return api.Text{Text: ended}, err
	}
	var ready proposal
	if teamGoal != nil {
		ready, err = d.prepareGoal(req, *teamGoal)
	} else {
		ready, err = d.prepareWork(req, in)
	}
	if err != nil {
		return api.Text{}, err
	}
	plan, err := d.Pulls.Plan(req.Context, thread, ready.tree, ready.commit)
	if err != nil {
		return api.Text{}, err
	}
	words, err := d.confirmPullRequest(req, in, plan, ready.warning)
	if err != nil {
		return api.Text{}, err
	}
	address, err := d.Pulls.Send(req.Context, plan, words, in.Draft)
	if err == nil && plan.Address != "" {
		req.Hint(describeUpdate(plan, words) + text.When(in.Draft, " Only a new one can be made a draft from here."))
	}
	return api.Text{Text: address}, err
}

func describeUpdate(plan pull.Plan, words github.Text) string {
	if plan.IsPushed && words == (github.Text{}) {
		return "Its pull request has the newest work already."
	}
	return "Updated its pull request."
}

// refreshPullRequest brings a thread the news of its pull request. It returns the address of one that turns out to have ended.
func (d Deps) refreshPullRequest(req *serve.Request, thread talk.Where) (ended string, err error) {
	before, err := d.pieceIn(thread)
	if err != nil || before.PullRequest == "" {
		return "", err
	}
	if before.Branch.Landed {
		return "", errors.New("that work has landed already")
	}
	if err := d.Pulls.Refresh(req.Context, thread); err != nil {
		return "", fmt.Errorf("nothing was pushed, as %w", err)
	}
	after, err := d.pieceIn(thread)
	switch {
	case err != nil:
		return "", err
	case after.Branch.Landed:
		req.Hint("Its pull request was merged, so the work has landed.")
	case after.PullRequest == "":
		req.Hint("Its pull request has ended without this work, so nothing was pushed. `pr` again opens another.")
	default:
		return "", nil
	}
	return before.PullRequest, nil
}

func (d Deps) pieceIn(thread talk.Where) (work.Piece, error) {
	return store.Read(d.Store, func(tx *store.Tx) work.Piece {
		piece, _ := work.Of(tx, thread) // a thread with none has no pull request either
		return piece
	})
}

func (d Deps) prepareGoal(req *serve.Request, teamGoal goal.Goal) (proposal, error) {
	result, err := d.Goals.Result(req.Context, teamGoal)
	if err != nil {
		return proposal{}, err
	}
	warning := text.When(teamGoal.Ask.Person != d.Store.Me().ID, othersAsked)
	return proposal{tree: result, commit: result.Tip(req.Context, d.Git), warning: warning}, nil
}

func (d Deps) prepareWork(req *serve.Request, in api.PullRequestInput) (proposal, error) {
	own, err := d.findNewestWork(req, in.ID)
	if err != nil {
		return proposal{}, err
	}
	again := func(add bool) room.Action {
		repeated := in
		repeated.Add = add
		return api.PullRequest.Action(repeated)
	}
	if err := offerNewFiles(req, own.Work, in.Add, again); err != nil {
		return proposal{}, err
	}
	warning, err := heldWarning(req.Context, own.Work)
	if err != nil {
		return proposal{}, err
	}
	commit, err := own.Commit(req.Context)
	return proposal{tree: own.Tree, commit: commit, warning: warning + text.When(own.Shared, othersAsked)}, err
}

const othersAsked = "Others asked for the work, or wrote it. "

// heldPushCards offers to push the work that a pull request of the owner's lacks.
func heldPushCards(tx *store.Tx) []room.Card {
	var cards []room.Card
	for _, held := range pull.ListHeld(tx) {
		root := held.Piece.Thread.Thread
		thread := api.ThreadInput{ID: root.String()}
		review := api.OpenReview(root).Labelled("Review")
		review.Declines = true
		card := room.Card{
			ID: "push " + root.String(), Space: held.Piece.Thread.Space, Thread: root, Title: held.Name + " lacks the newest work",
			Body: held.Why, Whole: true, Prose: true,
			Actions: []room.Action{review, api.PullRequest.Action(api.PullRequestInput{ThreadInput: thread}).Labelled("Push it")},
		}
		if held.Piece.Comments > 0 {
			card.Actions = append(card.Actions, api.Fix.Action(thread).Labelled("Send comments"))
		}
		cards = append(cards, card)
	}
	return cards
}
