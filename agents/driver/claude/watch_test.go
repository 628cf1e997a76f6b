package claude_test

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

func TestEachStepIsLogged(t *testing.T) {
	b := newBench(t,
		model.Raw("Read", `{"file_path":"a.txt"}`), model.Raw("Read", `{"file_path":"none.txt"}`), model.Raw("Read", `{"file_path":"../canary"}`),
		model.Raw("Grep", `{"pattern":"needle"}`), writeFile, model.Run("rm a.txt"), model.Raw("TaskStop", `{"task_id":"none"}`),
		model.Raw("Agent", `{"description":"Look","prompt":"SUBTASK"}`),
		model.Say("I will report.").If("REQUEST"),
		model.Raw("Glob", `{"pattern":"*.go"}`).Unless("REQUEST").Delayed(thinking),
	)
	b.Write("tree/a.txt", "A")
	b.Write("canary", "CANARY")
	b.host.Decide = func(asked driver.Permission) error {
		if asked.Title == driver.RunCommand {
			return errors.New("the owner said no")
		}
		return nil
	}
	if err := b.try(driver.Lent, "REQUEST"); err != nil {
		t.Fatal(err)
	}
	b.expectActions("read: a.txt", "read: none.txt (failed)", "denied: ../canary (failed)", "searched: needle", "edited: made.txt",
		"tool: TaskStop (failed)", "subagent: Look", "searched: *.go")
}

func TestWhatTheOwnersRulesAndHooksRefuseIsLogged(t *testing.T) {
	b := newBench(t, model.Run("rm a.txt"), writeFile)
	b.Write(".claude/settings.json", `{"permissions":{"deny":["Bash(rm *)"]},`+
		`"hooks":{"PreToolUse":[{"matcher":"Write","hooks":[{"type":"command","command":"echo held >&2; exit 2"}]}]}}`)
	b.ask(driver.Yours, "go", "said: done")
	b.expectActions("denied: rm a.txt (failed)", "denied: made.txt (failed)")
}

func TestQuickCommandsGiveTheirOutput(t *testing.T) {
	want := map[string]string{"echo fine": "fine", "echo broken >&2; exit 3": "broken", "true": ""}
	b := newBench(t)
	for _, command := range slices.Sorted(maps.Keys(want)) {
		b.Model.Play(model.Run(command))
	}
	if err := b.try(driver.Yours, "go"); err != nil {
		t.Fatal(err)
	}
	if got := b.host.TakeWatched().Outputs; !maps.Equal(got, want) {
		t.Errorf("the outputs are %q", got)
	}
}

func TestTheToDoListAndTheContextAreTold(t *testing.T) {
	const list = `{"todos":[{"content":"Read","status":"completed","activeForm":"Reading"},` +
		`{"content":"Fix","status":"in_progress","activeForm":"Fixing"},{"content":"Test","status":"pending","activeForm":"Testing"}]}`
	forKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t, model.Raw("TodoWrite", list), model.Say("Begun.").Filling(30_000))
		b.ask(kind, "go", "said: Begun.")
		watched := b.host.TakeWatched()
		want := []driver.ToDoItem{
			{Text: "Read", State: driver.Done}, {Text: "Fix", State: driver.InProgress}, {Text: "Test", State: driver.Pending},
		}
		if !slices.Equal(watched.ToDo, want) || watched.ContextTokens != 30_050 || watched.ContextSize != 1_000_000 {
			t.Errorf("the host was told %+v", watched)
		}
	}, driver.Yours, driver.Lent)
}

func TestAUsageLimitEndsTheTurn(t *testing.T) {
	// Claude Code ignores a limit whose time is not near.
	resets := time.Unix(time.Now().Add(time.Hour).Unix(), 0)
	limits := func(status, used string) map[string]string {
		const prefix = "anthropic-ratelimit-unified-"
		at := strconv.FormatInt(resets.Unix(), 10)
		return map[string]string{
			prefix + "status": status, prefix + "reset": at, prefix + "representative-claim": "five_hour",
			prefix + "5h-utilization": used, prefix + "5h-reset": at, prefix + "7d-utilization": "0.5", prefix + "7d-reset": at,
		}
	}
	b := newBench(t, model.Say("Fine.").WithHeaders(limits("allowed", "0.25")),
		model.Fail(http.StatusTooManyRequests).WithHeaders(limits("rejected", "1")))
	b.Env = b.Env.Without("ANTHROPIC_API_KEY").With("CLAUDE_CODE_OAUTH_TOKEN=sk-ant-oat01-made-up")
	b.ask(driver.Yours, "go", "said: Fine.")
	got := b.host.TakeWatched().Limits
	if !replay.Live() && len(got) > 0 {
		resets = got[0].Resets // that of the day of the recording
	}
	want := []driver.Limit{{Name: "5-hour", Used: 0.25, Resets: resets}, {Name: "weekly", Used: 0.5, Resets: resets}}
	if resets.IsZero() || !slices.Equal(got, want) {
		t.Errorf("the limits are %+v", got)
	}
	err := b.try(driver.Yours, "go on")
	if reached, ok := errors.AsType[driver.LimitReached](err); !ok || !reached.Resets.Equal(resets) {
		t.Errorf("the turn ended with %#v", err)
	}
}
