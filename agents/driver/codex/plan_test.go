package codex_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

const (
	// freeHand lets the owner's own turn write in its tree unasked.
	freeHand = "sandbox_mode = 'workspace-write'\napproval_policy = 'on-request'"
	// The instructions that Codex gives its model on entering each mode begin with these.
	planInstructions, defaultInstructions = "<collaboration_mode># Plan Mode", "<collaboration_mode># Collaboration Mode: Default"
)

var proposal = model.Say("Here it is.\n<proposed_plan>\n1. Rename it.\n</proposed_plan>")

func (b bench) planning(kind driver.Kind, prompt string) driver.Turn {
	turn := b.attended(kind, prompt)
	turn.Plan = true
	return turn
}

// treeHas checks, if Codex really runs, which files are in the tree.
func (b bench) treeHas(want ...string) {
	b.t.Helper()
	entries, err := os.ReadDir(b.Tree)
	if err != nil {
		b.t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if replay.Live() && !slices.Equal(names, append([]string{".git"}, want...)) {
		b.t.Errorf("the tree has %q, want %q", names, want)
	}
}

func TestAnOwnPlanChangesNothing(t *testing.T) {
	escalate := model.Freeform("functions.exec",
		`await tools.exec_command({cmd: "touch escalated", sandbox_permissions: "require_escalated", justification: "To try"})`)
	b := newBench(t, freeHand, run("touch plain"), run("touch allowed"), escalate, addFile("patched"), run("ls"), proposal)
	b.Write(".codex/rules/default.rules", `prefix_rule(pattern=["touch", "allowed"], decision="allow")`)
	b.mustRunHooked(b.planning(driver.Yours, "go"), &hookedHost{})
	// Whether Codex tells of a command that its sandbox stopped depends on how soon that failed.
	events := b.host.TakeEvents()
	want := []string{"exit 0: ls", "said: Here it is.", "plan: 1. Rename it."}
	if !slices.Equal(events[max(0, len(events)-len(want)):], want) {
		t.Errorf("the host was told %q", events)
	}
	b.treeHas()

	b.Model.Play(addFile("patched"), model.Say("Rename both."))
	b.take(b.planning(driver.Yours, "revise"), "said: Rename both.")
	b.treeHas()

	b.Model.Play(run("touch plain"), addFile("patched"), model.Say("Renamed."))
	b.take(b.attended(driver.Yours, "approved"), "began: touch plain", "exit 0: touch plain", "said: Renamed.")
	b.treeHas("patched", "plain")
	b.modelHeard(planInstructions, 1)
	b.modelHeard(defaultInstructions, 1)
	b.modelHeard("You are an agent in a test.", 1)

	b.Model.Play(addFile("third"), model.Say("More."))
	b.take(b.attended(driver.Yours, "more"), "said: More.")
	b.treeHas("patched", "plain", "third")
}

func TestWorkFollowsAStoppedPlan(t *testing.T) {
	b := newBench(t, "", askUnit, run("touch made"), model.Say("Made."))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if err := b.runHooked(ctx, b.planning(driver.Yours, "go"), &hookedHost{onAsk: stop}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the turn ended with %v", err)
	}
	b.Expect(b.host, "question: Which unit?")
	b.take(b.attended(driver.Yours, "just do it"), "began: touch made", "asked: Run a command", "exit 0: touch made", "said: Made.")
	b.treeHas("made")
	b.modelHeard(defaultInstructions, 1)
}

func TestALentPlanWithNoSandboxOnlyReads(t *testing.T) {
	b := newBench(t, "", run("touch made"), addFile("patched"), run("ls"), proposal, addFile("patched"), model.Say("Renamed."))
	b.take(b.planning(driver.Lent, "go"), "asked: Run a command", "began: ls", "exit 0: ls", "said: Here it is.", "plan: 1. Rename it.")
	b.treeHas()
	var denied []string
	for _, action := range b.host.TakeWatched().Actions {
		if action.Kind == driver.Denied {
			denied = append(denied, action.Subject)
		}
	}
	if !slices.Equal(denied, []string{"touch made", b.Tree + "/patched"}) {
		t.Errorf("the log has the denials %q", denied)
	}
	b.take(b.attended(driver.Lent, "approved"), "asked: Edit files", "said: Renamed.")
	b.treeHas("patched")
	b.modelHeard(defaultInstructions, 1)
	b.modelHeard("You are an agent in a test.", 1)
}

func TestWithNoFilesAPlanIsTheAnswer(t *testing.T) {
	b := newBench(t, "", model.Say("Rename it."))
	b.take(b.planning(driver.AnswersOnly, "go"), "said: Rename it.")
	b.modelHeard(planInstructions, 0)
}
