package work_test

import (
	"errors"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

// thread is one in which the project's specialist works.
type thread struct {
	*harness.Machine
	harness.Project
	t  *testing.T
	id string
}

func write(path, content string) model.Step {
	return model.Use("write", map[string]string{"path": path, "content": content})
}

// newThread has card.txt written in two turns, of which only the first names its commit.
func newThread(t *testing.T) thread {
	m := harness.New(t)
	th := thread{Machine: m, Project: m.AddProject(), t: t}
	th.commitOnMain("card.txt", "wind\n", "Show the wind")
	th.Model.Play(write("card.txt", "wind\ngusts\n"), model.Say("Gusts show.\n\nCommit: Show gusts under the wind").If("Show the wind"))
	th.id = m.Say("@scribe gusts pls")
	m.AwaitIdle(th.id)
	th.ask("try again with quotes", write("card.txt", "wind\n\"gusts\"\n"))
	return th
}

func (th thread) ask(words string, steps ...model.Step) {
	th.Model.Play(append(steps, model.Say("Done."))...)
	harness.Call(th.Machine, api.Say, api.SayInput{Where: api.Where{Thread: th.id}, Text: words})
	th.AwaitIdle(th.id)
}

func (th thread) commitOnMain(path, content, subject string) {
	th.Write("weather/"+path, content)
	th.Git(th.Folder, "add", path)
	th.Git(th.Folder, "commit", "-qm", subject)
}

func (th thread) worktree() string {
	launch := harness.Call(th.Machine, api.Shell, api.ShellInput{ThreadInput: api.ThreadInput{ID: th.id}})
	return strings.TrimPrefix(launch.Dir, th.Home+"/")
}

func (th thread) expectCard(want string) {
	th.t.Helper()
	if got := th.Read(th.worktree() + "/card.txt"); got != want {
		th.t.Fatalf("the worktree has %q, want %q", got, want)
	}
}

func (th thread) expectLog(format, want string) {
	th.t.Helper()
	if got := th.Git(th.Folder, "log", "--first-parent", "--format="+format, "-2"); got != want {
		th.t.Errorf("main has\n%s\nwant\n%s", got, want)
	}
}

func TestCommitsAreNamedByTheAgentOrFromTheChange(t *testing.T) {
	th := newThread(t)
	if said := th.Run("read --thread " + th.id); strings.Contains(said, "Commit:") {
		t.Errorf("the thread has %s", said)
	}
	th.Run("land " + th.id)
	th.expectLog("%s", "Update card.txt\nShow gusts under the wind")
}

func TestATurnIsUndoneAndBroughtBack(t *testing.T) {
	th := newThread(t)
	th.Write(th.worktree()+"/mine.txt", "my notes\n")
	th.Expect("undo "+th.id, "Undid the last change")
	th.expectCard("wind\ngusts\n")
	th.Expect("diff "+th.id, "+gusts")
	th.Run("undo " + th.id)
	th.expectCard("wind\n\"gusts\"\n")

	th.Run("undo " + th.id)
	th.ask("now knots", write("knots.txt", "knots\n"))
	if !strings.Contains(th.Model.Newest(), "Undid the last change") || th.Read(th.worktree()+"/mine.txt") == "" {
		t.Error("the agent was not told, or the owner's file is gone")
	}
	th.Expect("work", "ready", "2 files +2 −0")
}

func TestUndoLosesNoChangeMadeByHand(t *testing.T) {
	th := newThread(t)
	th.Write(th.worktree()+"/card.txt", "by hand\n")
	th.Refuse("undo "+th.id, "changed by hand")
	th.expectCard("by hand\n")
}

func TestUndoingTheOnlyTurnLeavesNoChanges(t *testing.T) {
	m := harness.New(t)
	th := thread{Machine: m, Project: m.AddProject(), t: t}
	th.Model.Play(write("card.txt", "gusts\n"), model.Say("Written."))
	th.id = m.Say("@scribe gusts")
	m.AwaitIdle(th.id)
	m.Run("undo " + th.id)
	m.Refuse("land "+th.id, "nothing to land")
	m.Refuse("review scribe "+th.id, "no agent has changed a file")
	m.Expect("work --all", "answered")

	m.Write(th.worktree()+"/card.txt", "mine\n")
	m.Refuse("undo "+th.id, "would be overwritten")
	th.expectCard("mine\n")
}

func TestUpdateBringsInTheDefaultBranch(t *testing.T) {
	th := newThread(t)
	th.Expect("update "+th.id, "up to date")
	th.commitOnMain("rain.txt", "rain\n", "Show rain")
	th.Expect("update "+th.id, "Merged `main`")
	if diff := th.Run("diff " + th.id); strings.Contains(diff, "rain") || th.Read(th.worktree()+"/rain.txt") == "" {
		t.Errorf("the worktree lacks main's file, or the diff has it:\n%s", diff)
	}
	th.Run("undo " + th.id)
	if diff := th.Run("diff " + th.id); strings.Contains(diff, "rain") || !strings.Contains(diff, "gusts") {
		t.Errorf("after the update is undone the diff is\n%s", diff)
	}
}

func TestAConflictIsOfferedToTheAgent(t *testing.T) {
	th := newThread(t)
	th.commitOnMain("card.txt", "wind\nrain\n", "Show rain")
	th.Refuse("land --yes "+th.id, "have the agent do that with `teamroom update")
	th.Refuse("update "+th.id, "conflicts with main in card.txt, and nothing was changed. Ask rin·scribe to resolve that?")
	th.expectCard("wind\n\"gusts\"\n")

	th.Model.Play(
		model.Use("run", map[string]string{"command": "git merge main"}).If("git merge main"),
		write("card.txt", "wind\nrain\ngusts\n"), model.Say("Resolved."),
	)
	th.Expect("update --yes "+th.id, "Asked rin·scribe")
	th.Run("allow " + th.NextApproval().ID)
	th.AwaitIdle(th.id)
	th.Run("land --squash " + th.id)
	th.expectLog("%s", "Show gusts under the wind\nShow rain")
	if got := th.Read("weather/card.txt"); got != "wind\nrain\ngusts\n" {
		t.Errorf("main has %q", got)
	}
}

func TestWorkLandsAsOneCommit(t *testing.T) {
	th := newThread(t)
	th.commitOnMain("rain.txt", "rain\n", "Show rain")
	th.Refuse("land --message ' ' "+th.id, "--message is empty")
	th.Run("land --squash " + th.id)
	th.expectLog("%an, %cn: %B",
		"rin·scribe, rin: Show gusts under the wind\n\n- Update card.txt\n\nAsked by rin in teamroom.\n\nrin, rin: Show rain")
	if left := th.Git(th.Folder, "branch", "--list", "teamroom/*") + th.Git(th.Folder, "log", "--merges"); left != "" {
		t.Errorf("a branch or a merge is left: %s", left)
	}
}

func TestTheSecondOfTwoLandingsAtOnceIsToldOfTheFirst(t *testing.T) {
	th := newThread(t)
	results := make(chan error)
	for range 2 {
		go func() {
			_, err := th.Try("land --squash " + th.id)
			results <- err
		}()
	}
	refusals := errors.Join(<-results, <-results)
	if refusals == nil || refusals.Error() != "that work has landed already" {
		t.Errorf("the refusals are %v", refusals)
	}
	th.expectLog("%s", "Show gusts under the wind\nShow the wind")
}

func TestAWorktreeThatIsKeptGoesOnFromItsSquash(t *testing.T) {
	th := newThread(t)
	th.Write(th.worktree()+"/mine.txt", "my notes\n")
	th.Expect("land --squash --message 'Show gusts' "+th.id, "The worktree stays")
	th.ask("@scribe now knots", write("knots.txt", "knots\n"))
	th.Expect("work", "ready", "1 file +1 −0")
	th.Run("land --message 'Bring in knots' " + th.id)
	th.expectLog("%s", "Bring in knots\nShow gusts")
}
