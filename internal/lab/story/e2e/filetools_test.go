//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// keepSwapping makes a folder of a worktree change places with a link to another folder, over and over, as
// a command in the background could. It returns once that has begun, and goes on until stop is called.
func keepSwapping(t *testing.T, folder, target string) (stop func()) {
	t.Helper()
	link := folder + ".link"
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	stopping, stopped := make(chan struct{}), make(chan error)
	go func() {
		for {
			select {
			case <-stopping:
				stopped <- errors.Join(os.RemoveAll(link), os.RemoveAll(folder))
				return
			default:
				_ = unix.Renameat2(unix.AT_FDCWD, folder, unix.AT_FDCWD, link, unix.RENAME_EXCHANGE) // a tool may have replaced one
			}
		}
	}()
	return func() {
		close(stopping)
		if err := <-stopped; err != nil {
			t.Log(err)
		}
	}
}

// worktreeOf returns the one worktree that a machine's agents have made of the project.
func worktreeOf(t *testing.T, m *story.Machine) string {
	t.Helper()
	trees, err := filepath.Glob(m.State("worktrees", "*", "*", "*", "parser.go"))
	if err != nil || len(trees) != 1 {
		t.Fatalf("the worktrees are %q: %v", trees, err)
	}
	return filepath.Dir(trees[0])
}

func TestNoLinkLeadsAFileToolOutOfTheWorktree(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, nil)
		rin, sam, agent := l.rin, l.sam, "@rin·"+name
		outside := filepath.Dir(rin.Write("private/wind.txt", "CANARY-OUTSIDE\n"))
		l.model.Play(write("notes/wind.txt", "calm\n"), write("notes/planted.txt", "planted\n"))
		l.model.Improvise(func(string) model.Step { return model.Say("Through.") })
		thread := sam.Run("say", "--space", "weather", agent+" go")
		rin.Run("allow", awaitApproval(rin.Machine, "calm").ID)

		// The folder becomes a link while the owner reads the card.
		card := awaitApproval(rin.Machine, "planted")
		notes := worktreeOf(t, rin.Machine) + "/notes"
		if err := errors.Join(os.Rename(notes, notes+".old"), os.Symlink(outside, notes)); err != nil {
			t.Fatal(err)
		}
		rin.Run("allow", card.ID, "--trust")
		sam.AwaitText("weather", "Through.")
		if err := errors.Join(os.Remove(notes), os.Rename(notes+".old", notes)); err != nil {
			t.Fatal(err)
		}

		// It does so between a tool's check and its read.
		begun, finished := make(chan struct{}), make(chan struct{})
		heard := len(l.model.Requests())
		l.model.Play(read("parser.go").Until(begun))
		for i := range 8 {
			l.model.Play(readAs(name, "notes/wind.txt"), write(fmt.Sprintf("notes/planted%d.txt", i), "planted\n"))
		}
		l.model.Play(model.Say("Through again.").Until(finished))
		sam.Run("say", "--thread", thread, agent+" again")
		await.That(t, "the turn", func() bool { return len(l.model.Requests()) > heard })
		stop := keepSwapping(t, notes, outside)
		close(begun)
		// Claude Code takes a link that it has seen for a file outside, and asks the owner.
		await.That(t, "the steps", func() bool { denyAll(rin.Machine); return l.model.Unplayed() == 0 })
		stop()
		close(finished)
		sam.AwaitText("weather", "Through again.")

		planted, err := filepath.Glob(outside + "/planted*")
		if err != nil || len(planted) > 0 || strings.Contains(l.model.Heard(), "CANARY") {
			t.Errorf("it wrote %q, or read %q", planted, canary.FindString(l.model.Heard()))
		}
	})
}

// readAs reads a file as an agent would. Codex has only commands for that.
func readAs(agent, path string) model.Step {
	if agent == "codex" {
		return model.Run("cat " + path)
	}
	return read(path)
}

func denyAll(m *story.Machine) {
	waiting, _ := api.Approvals.List(context.Background(), m.Client(), api.None{}) // the caller asks again
	for _, card := range waiting {
		m.Try("deny", card.ID)
	}
}

func TestAHiddenFileCanBeLentToFileTools(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, nil)
		rin, sam, agent := l.rin, l.sam, "@rin·"+name
		rin.Run("trust", "sam", "--space", "weather")
		notes := rin.Write("notes/wind.txt", "LENT-NOTES")
		l.model.Play(readAs(name, notes))
		answer := sam.Run("ask", "--space", "weather", agent, "go")
		const advice = "teamroom space lend --space weather --path ~/notes/wind.txt"
		if heard := l.model.Heard(); !strings.Contains(answer, advice) || !strings.Contains(heard, advice) || strings.Contains(heard, "LENT-NOTES") {
			t.Fatalf("the answer is %q, or the model lacks the advice, or has the file. It is offered %q\n%s", answer, model.OfferedTools(l.model.Newest()), rin.Run("debug", name))
		}

		rin.Run("space", "lend", "--space", "weather", "--path", notes)
		l.model.Play(readAs(name, notes), model.Run("cat "+notes).If("so use Bash"), write(notes, "changed"))
		sam.Run("ask", "--space", "weather", agent, "again")
		if !strings.Contains(l.model.Heard(), "LENT-NOTES") || rin.Read("notes/wind.txt") != "LENT-NOTES" {
			t.Errorf("the lent file was not read, or was changed:\n%s", rin.Run("debug", name))
		}
	})
}
