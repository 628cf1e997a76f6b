//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

func awaitWork(m story.Hosted, thread string, state api.WorkState, files int) {
	story.Await(m.Machine, func(work api.Work) bool {
		return work.ID.String() == thread && work.State == state && work.Files == files
	}, "work", "--all")
}

func showRainOnMain(m story.Hosted) {
	m.Write("weather/card.txt", "rain\n")
	m.Git("weather", "add", "card.txt")
	m.Git("weather", "commit", "-qm", "Show rain")
}

func TestTheAskerUndoesAndUpdatesFromAnotherMachine(t *testing.T) {
	l := lend(t, tailnet.TUN, withSandbox)
	rin, sam := l.rin, l.sam
	allow(t, rin)
	l.model.Play(write("card.txt", "gusts\n"), model.Say("Gusts show.\n\nCommit: Show gusts on the card"))
	thread := story.Rows[api.Answer](sam.Machine, "ask", "--space", "weather", "rin.claude", "gusts pls")[0].Thread.String()
	l.model.Play(write("extra.txt", "more\n"), model.Say("Added."))
	sam.Run("ask", "--thread", thread, "rin.claude", "and more")
	awaitWork(sam, thread, api.WorkReady, 2)

	rin.Stop()
	sam.AwaitOutput("offline", "agents")
	if queued := sam.Try("undo", thread); queued.Code != 0 || !strings.Contains(queued.Err, "is offline") {
		t.Fatalf("with the owner away, undo gave %+v", queued)
	}
	sam.Run("undo", thread)
	rin.Start()
	// The second was for the same commit, and so does not undo the first.
	awaitWork(sam, thread, api.WorkReady, 1)

	showRainOnMain(rin)
	sam.Refused("conflicts with main in card.txt", "update", thread)
	l.model.Play(model.Run("git merge main; printf 'rain\\ngusts\\n' >card.txt").If("Undid the last change"), model.Say("Resolved."))
	sam.Run("update", "--yes", thread)
	awaitWords(sam, thread, "Resolved.")
	awaitWork(rin, thread, api.WorkReady, 1)

	rin.Run("land", "--yes", "--squash", thread)
	got := rin.Sh("weather", "git log --format=%s -2; cat card.txt; git branch --list 'teamroom/*'")
	if got != "Show gusts on the card\nShow rain\nrain\ngusts" {
		t.Errorf("main has %q", got)
	}
	awaitWork(sam, thread, api.WorkLanded, 1)

	l.model.Play(write("own.txt", "mine\n"), model.Say("Mine."))
	own := story.Rows[api.Answer](rin.Machine, "ask", "--space", "weather", "claude", "my own")[0].Thread.String()
	awaitWork(sam, own, api.WorkReady, 1)
	sam.Refused("only rin", "undo", own)
	sam.Refused("only the person who asked", "discard", own)
}
