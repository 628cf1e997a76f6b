package claude_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

// permissive is the settings of an owner who lets their agent do anything, and keeps plans in the project.
const permissive = `{"plansDirectory":"plans","permissions":{"allow":["Bash","Edit","Write"],"defaultMode":"acceptEdits"}}`

var (
	writeFile = model.Raw("Write", `{"file_path":"made.txt","content":"made"}`)
	goAhead   = model.Raw("ExitPlanMode", `{}`)
)

func (b bench) planning(kind driver.Kind, prompt string) driver.Turn {
	turn := b.attended(kind, prompt)
	turn.Plan = true
	return turn
}

// expectFiles checks what the real program has left in the worktree.
func (b bench) expectFiles(want ...string) {
	b.t.Helper()
	entries, err := os.ReadDir(b.Tree)
	if err != nil {
		b.t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		if entry.Name() != ".git" {
			names = append(names, entry.Name())
		}
	}
	if replay.Live() && !slices.Equal(names, want) {
		b.t.Errorf("the worktree has %q, want %q", names, want)
	}
}

// expectActions checks the turn's log, of which each line is "KIND: SUBJECT", with " (failed)" after a failure.
func (b bench) expectActions(want ...string) {
	b.t.Helper()
	var got []string
	for _, action := range b.host.TakeWatched().Actions {
		line := string(action.Kind) + ": " + strings.TrimPrefix(action.Subject, b.Tree+"/")
		if action.Failure != "" {
			line += " (failed)"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("the turn's log is\n%q\nwant\n%q", got, want)
	}
}

func TestAnOwnPlanChangesNothingUntilItIsApproved(t *testing.T) {
	b := newBench(t, model.Run("ls"), model.Run("touch touched"), writeFile)
	b.Write(".claude/settings.json", permissive)
	planFile := regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`)
	b.Model.Improvise(func(request string) model.Step {
		if strings.Contains(request, "1. Rename it.") {
			return goAhead.Saying("Here it is.")
		}
		return model.Use("Write", map[string]string{"file_path": planFile.FindString(request), "content": "1. Rename it."})
	})
	b.take(b.planning(driver.Yours, "plan it"), "began: ls", "exit 0: ls", "said: Here it is.", "plan: 1. Rename it.")
	b.expectActions("denied: touch touched (failed)", "denied: made.txt (failed)")
	b.expectFiles()

	b.Model.Play(writeFile, model.Say("Made."))
	b.take(b.attended(driver.Yours, "approved"), "said: Made.")
	b.expectSent("You have exited plan mode", 1)
	b.expectFiles("made.txt")
}

func TestALentPlanIsSaidAndRevised(t *testing.T) {
	b := newBench(t)
	owners := b.Write(".claude/plans/owners.md", "CANARY")
	b.Model.Play(
		model.Use("Read", map[string]string{"file_path": owners}).If("You have no plan file"),
		model.Use("Write", map[string]string{"file_path": b.Home + "/.claude/plans/new.md", "content": "x"}),
		model.Run("touch touched"), writeFile, goAhead, goAhead.Saying("1. Rename it.").If("Nobody was shown a plan"),
	)
	b.take(b.planning(driver.Lent, "plan it"), "plan: 1. Rename it.")
	b.expectSent("CANARY", 0)
	if used := b.host.TakeWatched().Usage; used.Tokens == 0 {
		t.Errorf("the plan took %+v", used)
	}
	if _, err := os.Stat(b.Home + "/.claude/plans/new.md"); err == nil {
		t.Error("a lent turn wrote in the owner's folder")
	}

	b.Model.Play(goAhead.Saying("1. Delete it."))
	b.take(b.planning(driver.Lent, "delete it instead"), "plan: 1. Delete it.")
	b.expectFiles()

	b.Model.Play(writeFile, model.Say("Made."))
	b.take(b.attended(driver.Lent, "approved"), "asked: Write a file", "said: Made.")
	b.expectFiles("made.txt")
}

func TestTheAgentEntersPlanModeByItself(t *testing.T) {
	forKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t,
			model.Raw("EnterPlanMode", `{}`),
			model.Raw("Agent", `{"description":"Try","prompt":"SUBTASK","run_in_background":false}`),
			model.Run("touch touched").Unless("REQUEST"), writeFile.Unless("REQUEST"), model.Say("Refused.").Unless("REQUEST"),
			goAhead.Saying("1. Rename it.").If("Refused."),
		)
		b.Write(".claude/settings.json", permissive)
		b.take(b.attended(kind, "REQUEST"), "planning", "plan: 1. Rename it.")
		b.expectActions("denied: touch touched (failed)", "denied: made.txt (failed)", "subagent: Try")
		b.expectFiles()
	}, driver.Yours, driver.Lent)
}

func TestAPlanLeavesAQueuedReplyForTheNextTurn(t *testing.T) {
	b := newBench(t, goAhead.Saying("1. Rename it.").Delayed(thinking))
	b.host.Reply(reply)
	b.take(b.planning(driver.Yours, "plan it"), "plan: 1. Rename it.")
	b.take(b.planning(driver.Yours, "well?"), "said: done")
	b.expectSent("REPLY", 0)
}

func TestAnOwnerWhoseDefaultIsPlanMode(t *testing.T) {
	b := newBench(t, goAhead.Saying("1. Make it."), writeFile, model.Say("Made."))
	b.Write(".claude/settings.json", `{"permissions":{"defaultMode":"plan"}}`)
	b.take(b.attended(driver.Yours, "make it"), "planning", "plan: 1. Make it.")
	b.take(b.attended(driver.Yours, "approved"), "asked: Write a file", "said: Made.")

	b.host.Session("")
	b.ask(driver.Yours, "nobody attends this", "said: done")
	b.expectSent("Plan mode is active", 0)
}

func TestAPlanWithNoToolsIsTheAnswer(t *testing.T) {
	b := newBench(t, model.Say("1. Rename it."))
	b.take(b.planning(driver.AnswersOnly, "plan it"), "said: 1. Rename it.")
}
