package work

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/github"
	"teamroom/agents/pull"
	"teamroom/agents/worktree"
	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxRequest is how many bytes of a thread's request a pull request quotes, and maxCommits how many commits its preview names.
	maxRequest, maxCommits = 2000, 20

	whatFollows = "Changes that you later ask of your own agents are pushed to it, and you get a card for any other. " +
		"Its checks and reviews come to this thread. "
)

// confirmPullRequest shows a person what would go to GitHub and asks them, and returns the text to send.
// A script is asked only if there is a warning.
func (d Deps) confirmPullRequest(req *serve.Request, in api.PullRequestInput, plan pull.Plan, warning string) (github.Text, error) {
	if plan.IsPushed {
		return givenText(in, github.Text{}), nil
	}
	unpushed, err := plan.Tree.History().Unpushed(req.Context, d.Git, plan.Route.Remotes()...)
	if err != nil {
		return github.Text{}, err
	}
	if unpushed > 0 {
		warning += fmt.Sprintf("With the branch go %s that it builds on, which %s lacks. ",
			text.Count(unpushed, "commit", "commits"), plan.Route.BaseRemote)
	}
	isShown := (req.InTUI() || req.AtTerminal) && !req.Yes
	var proposed github.Text
	if plan.Address == "" {
		proposed, err = d.proposeText(req, plan, isShown)
	}
	words := givenText(in, proposed)
	switch {
	case err != nil:
		return words, err
	case plan.Address == "" && words.Title == "":
		return words, api.UsageError("a pull request needs a title")
	case isShown:
		return words, d.previewPullRequest(req, in, plan, warning, proposed)
	case warning != "":
		return words, req.Confirm(warning + "Push this branch as yours?")
	}
	return words, nil
}

// previewPullRequest asks about a plan, with the text, the commits and the files that it would send.
func (d Deps) previewPullRequest(req *serve.Request, in api.PullRequestInput, plan pull.Plan, warning string, proposed github.Text) error {
	contents, err := d.listContents(req, plan)
	if err != nil {
		return err
	}
	// A yes is for this commit alone, as the work may move on while the question is read.
	words := fmt.Sprintf("%sPush %s (%.8s) to %s", warning, plan.Branch, plan.Commit, nameOf(plan.Route.Head, plan.Route.HeadRemote))
	if plan.Address != "" {
		return req.Confirm(words+", and so update "+plan.Address+"?", contents)
	}
	ask := func(draft bool) string {
		base := nameOf(plan.Route.Base, plan.Route.BaseRemote)
		return whatFollows + words + ", and open a " + text.When(draft, "draft ") + "pull request on " + base + "?"
	}
	usual := ask(false)
	message := messageOf(proposed)
	// A yes to the question with choices covers each of them.
	hasChosen := in.Draft || in.Title+in.Body+in.Message != ""
	if hasChosen && !req.Agreed(api.NewQuestionID(usual, message, contents)) {
		return req.Confirm(ask(in.Draft), messageOf(givenText(in, proposed)), contents)
	}
	question, asks := errors.AsType[api.Question](req.Confirm(usual, message, contents))
	if !asks {
		return nil
	}
	question.Choices = pullRequestChoices(in.ThreadInput, message)
	return question
}

func nameOf(repo github.Repo, remote string) string {
	if repo == (github.Repo{}) {
		return remote
	}
	return repo.String()
}

// pullRequestChoices returns the ways to open one that a TUI offers.
func pullRequestChoices(thread api.ThreadInput, message string) []room.Action {
	open := func(draft bool, message string) room.Action {
		return api.PullRequest.Action(api.PullRequestInput{ThreadInput: thread, Draft: draft, Message: message})
	}
	edit := func(draft bool) room.Action {
		action := api.Prompt{Question: "Title, then text", Given: message}.For(open(draft, api.Asked))
		action.Multiline = true
		return action
	}
	return []room.Action{
		open(false, "").Labelled("Open it"),
		open(true, "").Labelled("Open it as a draft"),
		edit(false).Labelled("Edit the text, then open it…"),
		edit(true).Labelled("Edit the text, then open a draft…"),
	}
}

// listContents names the commits that a plan would push, and the files that its branch changes.
func (d Deps) listContents(req *serve.Request, plan pull.Plan) (string, error) {
	commits, err := worktree.Outgoing(req.Context, d.Git, plan.Tree.Project, plan.Commit, plan.Route.Remotes()...)
	if err != nil {
		return "", err
	}
	changes, err := plan.Tree.History().Changes(req.Context, d.Git)
	if err != nil {
		return "", err
	}
	var list strings.Builder
	for _, subject := range commits[:min(len(commits), maxCommits)] {
		list.WriteString("commit  " + subject + "\n")
	}
	if more := len(commits) - maxCommits; more > 0 {
		list.WriteString("and " + text.Count(more, "earlier commit", "earlier commits") + "\n")
	}
	return list.String() + changeTable(changes), nil
}

// proposeText writes a pull request from its commits. The thread's request is private to the room, so it is quoted only in
// a text that a person is shown.
func (d Deps) proposeText(req *serve.Request, plan pull.Plan, isShown bool) (github.Text, error) {
	message, err := plan.Tree.History().SquashMessage(req.Context, d.Git)
	if err != nil || !isShown {
		return textOf(message), err
	}
	request, err := store.Read(d.Store, func(tx *store.Tx) string { return firstRequest(tx, plan.Thread) })
	return textOf(message + quoteRequest(d.Pulls.Secrets().Mask(request))), err
}

// firstRequest returns the words with which an agent was first asked in a thread.
func firstRequest(tx *store.Tx, thread talk.Where) string {
	root, _ := talk.RootOf(tx, thread) // one that is deleted has no words
	turns := agents.Turns(tx, root.Event)
	if len(turns) == 0 || turns[0].Origin() == root.ID {
		return root.Text
	}
	request, _ := talk.Get(tx, turns[0].Origin())
	return request.Text
}

// handlePattern matches what GitHub would take for a mention of one of its accounts.
var handlePattern = lazyregexp.New(`(^|[\s(])(@[\w·.-]*\w)`)

func quoteRequest(request string) string {
	words := strings.Fields(request)
	start := slices.IndexFunc(words, func(word string) bool { return !strings.HasPrefix(word, "@") })
	if start < 0 {
		return ""
	}
	for _, name := range words[:start] {
		request = strings.TrimPrefix(strings.TrimSpace(request), name)
	}
	request = text.Clean(strings.TrimSpace(request))
	request = text.Head(request, maxRequest) + text.When(len(request) > maxRequest, "…")
	return "\n\nThe request was:\n\n> " + strings.ReplaceAll(handlePattern.ReplaceAllString(request, "$1`$2`"), "\n", "\n> ")
}

// givenText returns a text with those parts replaced that the caller gave.
func givenText(in api.PullRequestInput, proposed github.Text) github.Text {
	if in.Message != "" {
		return textOf(in.Message)
	}
	return github.Text{Title: cmp.Or(text.Line(in.Title), proposed.Title), Body: cmp.Or(in.Body, proposed.Body)}
}

// textOf takes a message's first line for the title.
func textOf(message string) github.Text {
	title, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return github.Text{Title: text.Line(title), Body: strings.TrimSpace(body)}
}

func messageOf(words github.Text) string { return strings.TrimSpace(words.Title + "\n\n" + words.Body) }
