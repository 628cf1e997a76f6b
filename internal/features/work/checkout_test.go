package work_test

import (
	"os"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

// checkout returns the folder of the owner's own worktree, from their home.
func (th thread) checkout() string {
	return strings.TrimPrefix(harness.Call(th.Machine, api.Checkout, api.ThreadInput{ID: th.id}).Text, th.Home+"/")
}

func (th thread) commitIn(folder, path, content string) {
	th.Write(folder+"/"+path, content)
	th.Git(th.Home+"/"+folder, "add", path)
	th.Git(th.Home+"/"+folder, "commit", "-qm", "Write "+path)
}

func TestWorkIsTakenOverAndHandedBack(t *testing.T) {
	th := newThread(t)
	th.Refuse("handback "+th.id, "you have no checkout")
	th.Write("ran", "")
	hook := th.Write("weather/.git/hooks/post-checkout", "#!/bin/sh\necho ran >"+th.Home+"/ran\n")
	if err := os.Chmod(hook, 0o700); err != nil {
		t.Fatal(err)
	}
	mine := th.checkout()
	if th.Read(mine+"/card.txt") != "wind\n\"gusts\"\n" || th.Read("ran") != "" {
		t.Fatalf("the checkout lacks the work, or %s ran", hook)
	}
	th.Refuse("handback "+th.id, "nothing that the thread lacks")
	th.commitIn(mine, "knots.txt", "knots\n")
	th.Run("handback " + th.id)
	th.Expect("diff "+th.id, "+knots", "gusts")

	th.ask("@scribe and rain", write("rain.txt", "rain\n"))
	th.Expect("work", "3 files")
	th.Run("land --squash " + th.id)
	if th.Read("weather/knots.txt") == "" || th.Read("weather/rain.txt") == "" {
		t.Error("main lacks some of the work")
	}
	th.awaitNoBranches()
}

func TestARenamedFileCountsOnce(t *testing.T) {
	th := newThread(t)
	mine := th.checkout()
	th.Git(th.Home+"/"+mine, "checkout", "main", "--", "card.txt")
	th.Git(th.Home+"/"+mine, "mv", "card.txt", "a card.txt")
	th.commitIn(mine, "knots.txt", "knots\n")
	th.Run("handback " + th.id)
	th.Expect("work", "2 files +1 −0")
	th.ask("and rain", write("rain.txt", "rain\n"))
	th.Expect("files "+th.id, "card.txt → a card.txt", "knots.txt")

	th.Git(th.Home+"/"+th.checkout(), "mv", "knots.txt", "unit.txt")
	th.Run("handback " + th.id)
	th.Expect("read --thread "+th.id, "`knots.txt → unit.txt` +0 −0")
}

func (th thread) awaitNoBranches() {
	th.t.Helper()
	await.That(th.t, "the branches to be deleted", func() bool { return th.Git(th.Folder, "branch", "--list", "teamroom/*") == "" })
}

func TestAHandBackAfterTheWorkMovedOnLosesNothing(t *testing.T) {
	th := newThread(t)
	mine := th.checkout()
	th.commitIn(mine, "knots.txt", "knots\n")
	th.Run("undo " + th.id)
	th.Refuse("handback "+th.id, "has moved on")
	th.checkout()
	if th.Read(mine+"/card.txt") != "wind\ngusts\n" || th.Read(mine+"/knots.txt") == "" {
		t.Fatal("the checkout has the undone turn, or has lost its own commit")
	}

	th.commitIn(mine, "card.txt", "mine\n")
	th.ask("in capitals", write("card.txt", "WIND\n"))
	_, err := th.Try("checkout " + th.id)
	if err == nil || !strings.Contains(err.Error(), "conflicts with yours in card.txt") || th.Read(mine+"/card.txt") != "mine\n" {
		t.Fatalf("a conflict gave %v", err)
	}
	_, advice, _ := strings.Cut(err.Error(), "`git merge ")
	commit, _, _ := strings.Cut(advice, "`")
	th.Git(th.Home+"/"+mine, "merge", "-q", "-X", "ours", "-m", "Merge", commit)
	th.Run("handback " + th.id)
	th.Expect("diff "+th.id, "+mine", "+knots")
}

func TestWorkThatWasHandedBackIsUpdatedUndoneAndLanded(t *testing.T) {
	th := newThread(t)
	mine := th.checkout()
	th.commitIn(mine, "knots.txt", "knots\n")
	th.Run("handback " + th.id)
	th.Run("undo " + th.id)
	th.Expect("work", "1 file")
	th.Run("undo " + th.id)
	th.commitOnMain("rain.txt", "rain\n", "Show rain")
	th.Expect("update "+th.id, "Merged `main`")
	th.Expect("work", "2 files")

	th.commitIn(mine, "draft.txt", "not for others\n")
	th.Refuse("update "+th.id, "hand those back first")
	th.Git(th.Home+"/"+mine, "reset", "-q", "--hard", "HEAD~")
	th.Run("land " + th.id)
	th.Expect("work --all", "landed")
	th.Refuse("checkout "+th.id, "has landed")
	th.awaitNoBranches()
}

func TestAnotherAgentGoesOnFromTheNewestWork(t *testing.T) {
	th := newThread(t)
	th.Run("specialist add builder --duties Build --boundaries None --engine small")
	th.Model.Play(model.Use("read", map[string]string{"path": "card.txt"}), write("knots.txt", "knots\n").If(`gusts\"`))
	th.ask("@builder add knots")
	th.ask("@scribe and rain", write("rain.txt", "rain\n"))
	th.Expect("diff "+th.id, "gusts", "+knots", "+rain")
	th.Expect("read --thread "+th.id, "In all: 3 files changed")
	th.Run("land " + th.id)
	th.awaitNoBranches()
}

func TestNewFilesAreOfferedBeforeLanding(t *testing.T) {
	th := newThread(t)
	th.Write(th.worktree()+"/by hand.txt", "mine\n")
	th.Client.AtTerminal = true
	th.Refuse("land "+th.id, "--add would take them too: by hand.txt")
	th.Run("land --add " + th.id)
	if th.Read("weather/by hand.txt") != "mine\n" {
		t.Error("main lacks the file")
	}
	th.awaitNoBranches()
}

func TestACheckoutSaysWhatItLacks(t *testing.T) {
	th := newThread(t)
	th.Git(th.Folder, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("a", 40)+",lib")
	th.commitOnMain(".gitmodules", "[submodule \"lib\"]\n\tpath = lib\n\turl = ../lib\n", "Add a library")
	th.Run("update " + th.id)
	th.Expect("checkout "+th.id, "Submodules left empty", "lib")
}
