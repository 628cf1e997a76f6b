package story_test

import (
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/forge"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// Sam asks rin's agent, and opens the pull request from his own machine. Rin has no gh.
func TestTheAskersPullRequestComesBackToTheTeam(t *testing.T) {
	t.Parallel()
	github := forge.New(t)
	variables, _ := github.Variables()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	restartSam := func() {
		sam.Stop()
		sam.Start()
	}
	sam.Env = sam.Env.With(variables...)
	restartSam()
	story.Team(all...)
	scripted := addScout(rin)
	sam.Git("", "clone", "--quiet", filepath.Join(rin.Home, "weather"), "weather")
	sam.Git("weather", "remote", "set-url", "origin", github.AddRepository("acme/weather", filepath.Join(sam.Home, "weather"), true))
	sam.AwaitOutput("scout", "specialists")
	sam.Run("space", "add", "weather", filepath.Join(sam.Home, "weather"))
	turn := func(asker *story.Machine, notes string, args ...string) string {
		scripted.Play(model.Use("write", map[string]string{"path": "notes.txt", "content": notes + "\n"}), model.Say("Wrote "+notes))
		id := asker.Run(args...)
		await.That(t, "the answer", func() bool {
			for _, asked := range story.Rows[api.Approval](rin, "approvals") {
				rin.Run("allow", asked.ID)
			}
			return strings.Contains(sam.Run("read", "--thread", id), "Wrote "+notes) && sam.Run("queue") == ""
		})
		return id
	}
	id := turn(sam, "knots", "say", "--space", "weather", "@rin·scout note the wind")

	screen := sam.Open(110, 36)
	screen.Type(term.CtrlK, "note the wind", term.Enter)
	screen.See("Ready to review")
	screen.Type("/pr", term.Enter)
	screen.See("> note the wind", "notes.txt", "Open it as a draft")
	screen.Type("1", term.Enter)
	screen.See("Opened a pull request")
	github.RunJob(1, "vet", "FAILURE", "unused: gust")
	sam.Run("pr", id, "--yes")
	screen.Type(term.Bytes("ctrl+x d"))
	screen.See("unused: gust", "f send failures")
	screen.Type("q")
	github.RunJob(1, "vet", "SUCCESS", "")
	if body := github.Pulls()[0].Body; !strings.Contains(body, "> note the wind") {
		t.Errorf("its text is %q", body)
	}

	github.RunJob(1, "test", "FAILURE", "want mph")
	github.Review(1, "octo", "COMMENTED", "", forge.LineComment{Path: "notes.txt", Line: 1, Hunk: "@@ -0,0 +1 @@\n+knots", Body: "What unit?"})
	restartSam()
	rin.AwaitOutput("PR #1 · 1 check failed · 1 comment", "work")
	opened := github.Pulls()[0].Head
	turn(rin, "mph", "fix", id)
	if heard := scripted.Heard(); !strings.Contains(heard, "want mph") || !strings.Contains(heard, "What unit?") {
		t.Errorf("the agent heard %s", heard)
	}

	rin.AwaitOutput("PR #1 lacks this change until sam pushes it", "read", "--thread", id)
	sam.Refused("Others asked for the work", "pr", id)
	if head := github.Pulls()[0].Head; head != opened {
		t.Errorf("before sam's yes it pushed %s", head)
	}
	sam.Run("pr", id, "--yes")
	if head := github.Pulls()[0].Head; head == opened {
		t.Error("sam's yes pushed nothing")
	}

	github.SetState(1, "MERGED")
	restartSam()
	rin.AwaitOutput("landed", "work", "--all")
	if comments := story.Rows[api.Comment](rin, "comment", id); len(comments) != 3 {
		t.Errorf("after two restarts the comments are %+v", comments)
	}
}
