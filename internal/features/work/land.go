package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxPreviewed is the most files that a landing's preview names.
const maxPreviewed = 50

// findGoal returns the message that findMessage finds, and the team goal if that is the work that the message stands for.
func (d Deps) findGoal(req *serve.Request, id string) (message talk.Message, teamGoal *goal.Goal, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		message, err = caller.InThread(req, tx, id)
		if err != nil {
			return err
		}
		piece, _ := work.Of(tx, talk.Where{Space: message.Stream.Space, Thread: message.Root()})
		if newest, found := goal.NewestWork(tx, message.Event); found && !piece.Branch.ByHand {
			teamGoal = &newest
		}
		return nil
	})
	return message, teamGoal, err
}

// oneLanding is held during a landing, so that another starts from its result and does not meet git's locks.
var oneLanding sync.Mutex

func (d Deps) land(req *serve.Request, in api.LandInput) error {
	oneLanding.Lock()
	defer oneLanding.Unlock()
	if err := d.refuseIfDiscarded(req, in.ID); err != nil {
		return err
	}
	_, teamGoal, err := d.findGoal(req, in.ID)
	if err != nil {
		return err
	}
	if teamGoal != nil {
		return d.landGoal(req, *teamGoal, in)
	}
	own, err := d.findNewestWork(req, in.ID)
	if err != nil {
		return err
	}
	return d.offerIfConflict(req, in.ID, d.landWork(req, own, in))
}

// offerIfConflict returns the error of a landing.
// If that is a conflict, it is offered to the agent: in the TUI at once, and else by advice.
func (d Deps) offerIfConflict(req *serve.Request, id string, failure error) error {
	conflict, conflicts := errors.AsType[worktree.BranchConflict](failure)
	if !conflicts {
		return failure
	}
	piece, err := d.findPiece(req, id)
	if err != nil {
		return errors.Join(failure, err)
	}
	if agent, err := d.agentFor(piece); err != nil || agent.Device != d.Store.Device() {
		// An agent on another machine would merge that machine's branch, which may not be this one.
		return fmt.Errorf("%w, or ask one of your own agents in the thread to merge %s", failure, conflict.With)
	}
	if !req.Previews {
		return fmt.Errorf("%w, or have the agent do that with `teamroom update %s`", failure, piece.Thread.Thread.Short())
	}
	return d.offerConflict(req, piece, conflict.With, conflict.Files)
}

func howOf(in api.LandInput) worktree.How {
	return worktree.How{Squash: in.Squash, Message: in.Message}
}

// landWork merges an agent's branch into the branch that the owner has checked out.
func (d Deps) landWork(req *serve.Request, own threadWork, in api.LandInput) error {
	in.ID = own.message.ID.String()
	again := func(add bool) room.Action {
		repeated := in
		repeated.Add = add
		return api.Land.Action(repeated)
	}
	if err := offerNewFiles(req, own.Work, in.Add, again); err != nil {
		return err
	}
	warning, err := heldWarning(req.Context, own.Work)
	if err != nil {
		return err
	}
	if own.Shared {
		warning += sharedWarning
	}
	if err := d.confirmLanding(req, in, own.Tree, "", warning); err != nil {
		return err
	}
	landing, removed, err := own.Land(req.Context, howOf(in))
	if err != nil {
		return err
	}
	hint := describeLanding(landing)
	if !removed {
		hint += " " + own.WhyKept(req.Context, landing)
	}
	req.Hint(hint)
	thread := talk.Where{Space: own.message.Stream.Space, Thread: own.message.Root()}
	err = d.Store.Update(func(tx *store.Tx) error { return work.RecordLanding(tx, thread, own.commit) })
	words := fmt.Sprintf("Landed `%s` on `%s`.%s", own.Tree.Branch, landing.Onto, workspace.LandingNotes(landing))
	return errors.Join(err, d.notify(req, own.message, room.Message{Text: words}))
}

// landGoal merges a team goal's result into the project's default branch.
func (d Deps) landGoal(req *serve.Request, teamGoal goal.Goal, in api.LandInput) error {
	result, err := d.Goals.Result(req.Context, teamGoal)
	if err != nil {
		return err
	}
	warning := text.When(teamGoal.Ask.Person != d.Store.Me().ID, sharedWarning)
	in.ID = cmp.Or(in.ID, teamGoal.Ask.ID.String())
	if err := d.confirmLanding(req, in, result, worktree.DefaultBranch(req.Context, d.Git, result.Project), warning); err != nil {
		return err
	}
	landing, err := d.Goals.Land(req.Context, teamGoal, howOf(in))
	if err != nil {
		return err
	}
	req.Hint(describeLanding(landing))
	return nil
}

// heldWarning begins a question about taking work of which some files are held. It is empty if none is.
func heldWarning(ctx context.Context, tree workspace.Work) (string, error) {
	held, err := tree.Held(ctx)
	if err != nil || len(held) == 0 {
		return "", err
	}
	return fmt.Sprintf("These files may have secrets, and stay in the worktree unless you release them with `teamroom files --release`: %s. ",
		listFiles(held)), nil
}

// sharedWarning begins a question about landing work that others asked for.
const sharedWarning = othersAsked + "Once it has landed, its scripts, hooks and settings can run as you. "

// confirmLanding asks before a branch is merged, if there is a warning or the caller wants a preview.
// If onto is empty, the branch goes into the checkout's current one.
func (d Deps) confirmLanding(req *serve.Request, in api.LandInput, tree worktree.Tree, onto, warning string) error {
	if !req.Previews && warning == "" {
		return nil
	}
	// A yes is for this commit alone, as the work may move on while the question is read.
	named := fmt.Sprintf("%s (%.8s)", tree.Branch, tree.Tip(req.Context, d.Git))
	if !req.Previews {
		return req.Confirm(warning + "That is " + named + ". Land this branch?")
	}
	if onto == "" {
		current, err := d.Git.Run(req.Context, tree.Project, "branch", "--show-current")
		if err != nil {
			return err
		}
		if current == "" {
			return errors.New("your checkout is on no branch; switch to the one to land on")
		}
		onto = current
	}
	changes, err := tree.History().Changes(req.Context, d.Git)
	if err != nil {
		return err
	}
	message, err := tree.History().SquashMessage(req.Context, d.Git)
	if err != nil {
		return err
	}
	words := fmt.Sprintf("%sLand this work on %s? That is %s, and goes into %s.", warning, onto, named, tree.Project.Dir)
	table := changeTable(changes)
	// A yes to the question with choices covers each of them.
	if howOf(in) != (worktree.How{}) && !req.Agreed(api.NewQuestionID(words, message, table)) {
		return req.Confirm(words, cmp.Or(in.Message, message), table)
	}
	question, asks := errors.AsType[api.Question](req.Confirm(words, message, table))
	if !asks {
		return nil
	}
	question.Choices = landingChoices(in.ThreadInput, message)
	return question
}

// landingChoices returns the ways to land that a TUI offers. The first squashes, with a message.
func landingChoices(thread api.ThreadInput, message string) []room.Action {
	squash := func(message string) room.Action {
		return api.Land.Action(api.LandInput{ThreadInput: thread, Squash: true, Message: message})
	}
	edit := api.Prompt{Question: "Commit message", Given: message}.For(squash(api.Asked))
	edit.Multiline = true
	return []room.Action{
		squash(message).Labelled("Squash and land"),
		edit.Labelled("Edit the message, then land…"),
		api.Land.Action(api.LandInput{ThreadInput: thread}).Labelled("Merge, keeping its commits"),
	}
}

func changeTable(changes []worktree.Change) string {
	if len(changes) == 0 {
		return "The branch changes no file yet."
	}
	var lines []string
	for _, change := range changes[:min(len(changes), maxPreviewed)] {
		lines = append(lines, changeRow(change).String())
	}
	more := len(changes) - len(lines)
	return text.Table(lines) + text.When(more > 0, "\nand "+text.Count(more, "more file", "more files"))
}

// describeLanding is what the owner is told of a landing.
func describeLanding(landing worktree.Landing) string {
	words := "Landed on " + landing.Onto + "." + workspace.LandingNotes(landing)
	if landing.Unfinished != nil {
		words += " " + text.Clip(landing.Unfinished.Error(), maxListed) + "."
	}
	return words
}
