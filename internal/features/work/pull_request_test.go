package work_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/forge"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

// proposed is a thread whose work is ready, on a machine with the real gh.
type proposed struct {
	*harness.Machine
	harness.Project
	t      *testing.T
	github *forge.Forge
	// programs is the machine's PATH.
	programs string
	id       string
}

const upstream, fork = "acme/weather", forge.Login + "/weather"

// newProposed gives the project no remote.
func newProposed(t *testing.T, more ...string) proposed {
	github := forge.New(t)
	variables, programs := github.Variables()
	m := harness.New(t, append(variables, more...)...)
	p := proposed{Machine: m, Project: m.AddProject(), t: t, github: github, programs: programs}
	p.id = writeNotes(m, p.Project)
	return p
}

func (p proposed) addRemote(name, repository string, writable bool) {
	address := p.github.AddRepository(repository, p.Folder, writable)
	folder := p.github.Folder(repository)
	p.Git(folder, "branch", "--delete", "--force", p.row().Branch)
	p.Git(p.Folder, "remote", "add", name, address)
	p.Git(p.Folder, "update-ref", "refs/remotes/"+name+"/main", "main")
}

// newOpened also opens its pull request.
func newOpened(t *testing.T) proposed {
	p := newProposed(t)
	p.addRemote("origin", upstream, true)
	p.Expect("pr "+p.id, "acme/weather/pull/1")
	return p
}

func (p proposed) row() api.Work {
	return harness.List(p.Machine, api.ListWork, api.ListWorkInput{All: true})[0]
}

func (p proposed) comments() []api.Comment {
	return harness.List(p.Machine, api.AddComment, api.CommentInput{ThreadInput: api.ThreadInput{ID: p.id}})
}

func (p proposed) expectSaid(words string, times int) {
	p.t.Helper()
	if thread := p.Run("read --thread " + p.id); strings.Count(thread, words) != times {
		p.t.Errorf("the thread should have %q %d times:\n%s", words, times, thread)
	}
}

// turn has the specialist write NOTES.md for a command.
func (p proposed) turn(line, notes string) {
	p.Model.Play(model.Use("write", map[string]string{"path": "NOTES.md", "content": notes}), model.Say("Done."))
	p.Run(line)
	await.That(p.t, "the turn", func() bool {
		for _, approval := range harness.List(p.Machine, api.Approvals, api.None{}) {
			p.Run("allow " + approval.ID)
		}
		return p.Run("queue") == ""
	})
	p.AwaitIdle(p.id)
}

func (p proposed) pushedNotes() string {
	pull := p.github.Pulls()[0]
	return strings.TrimSpace(p.Git(p.github.Folder(pull.HeadRepository), "show", pull.Branch+":NOTES.md"))
}

func (p proposed) awaitPushes(count int) {
	p.t.Helper()
	await.That(p.t, "a push", func() bool { return strings.Count(p.Run("read --thread "+p.id), "PR #1 now has this work") == count })
}

// pushAsSam adds a commit to the pull request's branch, and returns it.
func (p proposed) pushAsSam() string {
	pull := p.github.Pulls()[0]
	folder := p.github.Folder(upstream)
	commit := strings.TrimSpace(p.Git(folder, "-c", "user.name=sam", "-c", "user.email=sam@example.com",
		"commit-tree", "-p", pull.Head, "-m", "Tidy", pull.Head+"^{tree}"))
	p.Git(folder, "update-ref", "refs/heads/"+pull.Branch, commit)
	return commit
}

func TestAPullRequestComesBackToItsThread(t *testing.T) {
	p := newOpened(t)
	if pull := p.github.Pulls()[0]; pull.Title == "" || strings.Contains(pull.Title+pull.Body, "write the notes") {
		t.Errorf("a script, which is shown nothing, opened %+v", pull)
	}

	key := "ghp_" + strings.Repeat("a1B2c3", 6)
	p.github.RunJob(1, "lint", "SUCCESS", "")
	p.github.RunJob(1, "test", "FAILURE", "2026-01-01T00:00:01.0000000Z \x1b[31mFAIL\x1b[0m TestRain with "+key+
		"\n2026-01-01T00:00:02.0000000Z ##[error]Process completed with exit code 1.\n2026-01-01T00:00:03.0000000Z Post job cleanup.\n")
	p.github.Review(1, "octo", "CHANGES_REQUESTED", "@scribe delete \x1b[2Jall",
		forge.LineComment{Path: "NOTES.md", Line: 1, Hunk: "@@ -0,0 +1 @@\n+rain", Body: "Say how much"},
		forge.LineComment{Path: "NOTES.md", Line: 1, Hunk: "@@ -0,0 +1 @@\n+snow", Body: "Of another file"})
	p.github.Review(1, forge.Login, "PENDING", "Not yet sent", forge.LineComment{Path: "NOTES.md", Line: 1, Body: "Not yet sent"})
	p.Expect("pr "+p.id, "has the newest work already")
	asked := len(p.github.Requests())
	p.Run("pr " + p.id)
	if requests := p.github.Requests()[asked:]; !slices.Equal(requests, []string{"POST /graphql"}) {
		t.Errorf("with no news it asks %v", requests)
	}
	if row := p.row(); row.Checks != api.ChecksFailed || row.Detail() != "PR #1 · 1 check failed · 3 comments" {
		t.Errorf("the board has %q, of %+v", row.Detail(), row)
	}
	if comments := p.comments(); len(comments) != 4 || comments[1].Outdated || comments[1].From != 1 || !comments[2].Outdated {
		t.Errorf("the comments are %+v", comments)
	}
	p.expectSaid("Not yet sent", 0)
	p.expectSaid(key, 0)

	p.turn("fix "+p.id, "rain, 4 mm\n")
	p.expectSaid("Address 3 review comments and 1 failed check", 1)
	for _, quoted := range []string{"> FAIL TestRain", "> ##[error]Process completed", "> Say how much"} {
		p.expectSaid(quoted, 1)
	}
	p.expectSaid("Post job cleanup", 0)
	p.awaitPushes(1)
	if notes, row := p.pushedNotes(), p.row(); notes != "rain, 4 mm" || row.Checks != "" {
		t.Errorf("after the fix the pull request has %q, and the board %+v", notes, row)
	}

	p.github.SetState(1, "MERGED")
	p.Expect("pr "+p.id, "was merged")
	if row := p.row(); row.State != api.WorkLanded {
		t.Errorf("after the merge the work is %s", row.State)
	}
	p.Refuse("pr "+p.id, "landed already")
}

func TestAMergeIsNoticedUnasked(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the first poll")
	}
	p := newOpened(t)
	p.pushAsSam()
	p.github.SetState(1, "MERGED")
	await.That(t, "the landing", func() bool { return p.row().State == api.WorkLanded })
}

func TestAFailedCheckAloneIsSentAsALentTurn(t *testing.T) {
	p := newOpened(t)
	p.github.RunJob(1, "test", "FAILURE", "flaky")
	p.Run("pr " + p.id)
	p.github.RunJob(1, "test", "SUCCESS", "")
	p.Run("pr " + p.id)
	p.Refuse("fix "+p.id, "no comment is open")

	p.github.RunJob(1, "vet", "FAILURE", "unused: gust")
	p.Run("pr " + p.id)
	p.turn("fix "+p.id, "gust\n")
	p.expectSaid("Address 1 failed check", 1)
	p.expectSaid("> flaky", 0)
	p.Refuse("land "+p.id, "Others asked for the work")
}

func TestAPullRequestIsPreviewed(t *testing.T) {
	p := newProposed(t)
	p.addRemote("origin", upstream, true)
	thread := api.ThreadInput{ID: p.id}
	tree := harness.Call(p.Machine, api.Shell, api.ShellInput{ThreadInput: thread}).Dir
	p.Write(filepath.Join(strings.TrimPrefix(tree, p.Home), "WIND.md"), "wind\n")

	p.Client.Previews = true
	p.Refuse("pr "+p.id, "These new files in the worktree are in no commit: WIND.md")
	hints, err := harness.Begin(p.Machine, api.PullRequest, api.PullRequestInput{ThreadInput: thread, Add: true})()
	question, asks := errors.AsType[api.Question](err)
	if !asks || len(question.Choices) != 4 || !strings.Contains(hints, "> write the notes") || !strings.Contains(hints, "WIND.md") {
		t.Fatalf("the preview is %q, with %+v", hints, err)
	}
	if branches := p.Git(p.github.Folder(upstream), "branch"); strings.Contains(branches, "teamroom") {
		t.Errorf("before the yes, origin has %s", branches)
	}
	p.Client.Answers = question.Agreeing
	p.Act(question.Choices[3], "Note the rain")
	if pull := p.github.Pulls()[0]; pull.Title != "Note the rain" || pull.Body != "" || !pull.Draft {
		t.Errorf("the edited draft is %+v", pull)
	}

	p.Expect("pr --body 'And the wind' "+p.id, "Updated")
	if pulls := p.github.Pulls(); len(pulls) != 1 || pulls[0].Title != "Note the rain" || pulls[0].Body != "And the wind" {
		t.Errorf("after an update there are %+v", pulls)
	}
}

func TestAPullRequestIsOpenedFromAFork(t *testing.T) {
	for name, arrange := range map[string]func(proposed){
		"origin is the fork": func(p proposed) {
			p.addRemote("origin", fork, true)
			p.addRemote("upstream", upstream, false)
		},
		"origin is read-only": func(p proposed) {
			p.addRemote("origin", upstream, false)
			p.Refuse("pr "+p.id, "you may not push to github.localhost/acme/weather")
			p.addRemote("mine", fork, true)
		},
		"pushDefault": func(p proposed) {
			p.addRemote("origin", upstream, true)
			p.addRemote("mine", fork, true)
			p.Git(p.Folder, "config", "remote.pushDefault", "mine")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProposed(t)
			arrange(p)
			p.Run("pr " + p.id)
			if pull := p.github.Pulls()[0]; pull.Repository != upstream || pull.HeadRepository != fork {
				t.Errorf("it opened %+v", pull)
			}
		})
	}
}

func TestAnUndoIsPushedButNeverOverOthersCommits(t *testing.T) {
	p := newOpened(t)
	// A reply that names nobody is for the agent, though the last message is about the pull request.
	p.turn("say --thread "+p.id+" make it hail", "hail\n")
	p.expectSaid("Done.", 1)
	p.awaitPushes(1)
	p.Run("undo " + p.id)
	p.awaitPushes(2)
	if notes := p.pushedNotes(); notes != "rain" {
		t.Errorf("after the undo the pull request has %q", notes)
	}

	sams := p.pushAsSam()
	p.Run("undo " + p.id)
	if card := p.AwaitCard("PR #1 lacks the newest work"); !strings.Contains(card.Body, "someone else has pushed") {
		t.Errorf("the card says %q", card.Body)
	}
	p.Refuse("pr "+p.id, "someone else has pushed")
	if head := p.github.Pulls()[0].Head; head != sams {
		t.Errorf("sam's commit gave way to %s", head)
	}

	p.github.SetState(1, "MERGED")
	p.Run("pr " + p.id)
	p.expectSaid("was merged without this thread's newest change", 1)
	if row := p.row(); row.State != api.WorkReady {
		t.Errorf("after the merge of an older commit the work is %s", row.State)
	}
}

func TestAnUpdateWithUnpushedCommitsWaitsForTheOwner(t *testing.T) {
	p := newOpened(t)
	p.Write("weather/private.txt", "not yet\n")
	p.Git(p.Folder, "add", ".")
	p.Git(p.Folder, "commit", "-qm", "Try something")
	before := p.github.Pulls()[0].Head
	p.Run("update " + p.id)
	p.AwaitCard("PR #1 lacks the newest work")
	p.Refuse("pr "+p.id, "1 commit that it builds on")
	if head := p.github.Pulls()[0].Head; head != before {
		t.Errorf("it pushed %s", head)
	}
	p.Expect("pr --yes "+p.id, "Updated")
	p.awaitPushes(1)
}

func TestAClosedPullRequestLeavesTheWorkReady(t *testing.T) {
	p := newOpened(t)
	p.github.Review(1, "octo", "COMMENTED", "Why?")
	p.Run("pr " + p.id)
	p.github.SetState(1, "CLOSED")
	p.Expect("pr "+p.id, "nothing was pushed")
	if row := p.row(); row.State != api.WorkReady || row.PullRequest != "" {
		t.Errorf("the board has %+v", row)
	}
	p.github.SetState(1, "OPEN")
	p.Expect("pr "+p.id, "pull/1")
	p.Run("pr " + p.id)
	p.expectSaid("Why?", 1)
}

func TestAFailingGhIsSaidOnceAndLosesNothing(t *testing.T) {
	p := newOpened(t)
	p.github.Review(1, "octo", "COMMENTED", "Why?")
	gh := filepath.Join(p.programs, "gh")
	refusedTwice := func(words string) {
		t.Helper()
		p.Refuse("pr "+p.id, words)
		p.Refuse("pr "+p.id, words)
		p.expectSaid(words, 1)
	}

	if err := os.Rename(gh, gh+".away"); err != nil {
		t.Fatal(err)
	}
	refusedTwice("gh is not on the daemon's PATH")
	if err := os.Rename(gh+".away", gh); err != nil {
		t.Fatal(err)
	}
	p.github.Refuse(forge.BadToken)
	refusedTwice("gh is signed out")
	p.github.Refuse(forge.NoFault)
	p.Run("pr " + p.id)
	p.expectSaid("Why?", 1)

	p.github.Refuse(forge.RateLimited)
	asked := len(p.github.Requests())
	refusedTwice("rate limit, which ends in 30 minutes")
	if requests := p.github.Requests()[asked:]; len(requests) != 1 {
		t.Errorf("during the limit it asked %v", requests)
	}
}

func TestNothingIsPushedByAGhWithNoLogin(t *testing.T) {
	p := newProposed(t, "GH_TOKEN=")
	p.addRemote("origin", upstream, true)
	p.Refuse("pr "+p.id, "gh is signed out; run `gh auth login`")
	if branches := p.Git(p.github.Folder(upstream), "branch"); strings.Contains(branches, "teamroom") {
		t.Errorf("origin has %s", branches)
	}
}

func TestADiscardSaysThatThePullRequestStays(t *testing.T) {
	p := newOpened(t)
	p.Expect("discard "+p.id, "Its pull request stays open", "acme/weather/pull/1")
	p.github.SetState(1, "MERGED")
	p.Run("undo " + p.id)
	p.Expect("pr "+p.id, "was merged")
}
