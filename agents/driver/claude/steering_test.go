package claude_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

// thinking lets a reply reach the real program before the model's next step.
const thinking = time.Second

var reply = driver.Reply{ID: "one", Text: "REPLY"}

func TestAReplyJoinsTheTurnAsTextAndPictures(t *testing.T) {
	forKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t, model.Raw("Read", `{"file_path":"a.txt"}`).Delayed(thinking), model.Say("Renamed.").If("REPLY"))
		b.Write("tree/a.txt", "A")
		var picture bytes.Buffer
		if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
			t.Fatal(err)
		}
		text := "/context REPLY @" + b.Write("tree/canary", "CANARY")
		b.host.Reply(driver.Reply{ID: "one", Text: text, Pictures: [][]byte{picture.Bytes()}})
		b.take(b.attended(kind, "go"), "taken: one", "said: Renamed.")
		b.expectSent("REPLY", 1)
		b.expectSent(`"type":"image"`, 1)
		b.expectSent("CANARY", 0)
	}, driver.Yours, driver.Lent)
}

func TestRepliesDuringTheLastWordsGetTheirOwnAnswer(t *testing.T) {
	forKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t, model.Say("First.").Delayed(thinking), model.Say("Second.").If("REPLY"), model.Say("Third."))
		b.host.Reply(driver.Reply{ID: "one", Text: "/context REPLY @" + b.Write("tree/canary", "CANARY")})
		b.host.Reply(driver.Reply{ID: "two", Text: "ANOTHER"})
		b.take(b.attended(kind, "go"), "said: First.", "posted", "taken: one", "said: Second.", "posted", "taken: two", "said: Third.")
		b.expectSent("REPLY", 1)
		b.expectSent("ANOTHER", 1)
		b.expectSent("CANARY", 0)
	}, driver.Yours, driver.AnswersOnly)
}

func TestAReplyAsTheResultIsWritten(t *testing.T) {
	b := newBench(t, model.Say("First."), model.Say("Second.").If("REPLY"))
	b.on("said: First.", func() { b.host.Reply(reply) })
	b.take(b.attended(driver.Yours, "go"), "said: First.", "posted", "taken: one", "said: Second.")
}

func TestAReplyWhileAPermissionWaits(t *testing.T) {
	b := newBench(t, model.Run("sleep 1"), model.Say("Heard.").If("REPLY"))
	b.on("asked: Run a command", func() { b.host.Reply(reply) })
	b.take(b.attended(driver.Lent, "go"), "asked: Run a command", "began: sleep 1", "exit 0: sleep 1", "taken: one", "said: Heard.")
}

func TestAReplyLeavesABackgroundCommandRunning(t *testing.T) {
	const command = "until ls finish; do sleep 0.1; done; echo FINISHED"
	b := newBench(t,
		model.Raw("Bash", `{"command":"`+command+`","run_in_background":true}`),
		model.Say("It runs."), model.Say("Heard.").If("REPLY"), model.Say("It has ended."),
	)
	b.host.Observe = func(event string) {
		switch event {
		case "said: It runs.":
			b.host.Reply(reply)
		case "said: Heard.":
			b.Write("tree/finish", "")
		}
	}
	b.take(b.attended(driver.Yours, "go"), "began: "+command, "said: It runs.", "posted", "posted", "taken: one",
		"said: Heard.", "posted", "exit 0: "+command, "said: It has ended.")
	if output := b.host.TakeWatched().Outputs[command]; replay.Live() && !strings.Contains(output, "FINISHED") {
		t.Errorf("its last output is %q", output)
	}
}

func TestAReplyWhileASubagentRuns(t *testing.T) {
	heard := make(chan struct{})
	b := newBench(t,
		model.Raw("Agent", `{"description":"Look","prompt":"SUBTASK"}`),
		model.Say("I will report.").If("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST").Until(heard),
		model.Say("Heard.").If("REPLY"),
		model.Say("Found.").If("The subagent's report."),
	)
	b.host.Observe = func(event string) {
		switch event {
		case "said: I will report.":
			b.host.Reply(reply)
		case "said: Heard.":
			close(heard)
		}
	}
	b.take(b.attended(driver.Yours, "REQUEST"), "said: I will report.", "posted", "posted", "taken: one",
		"said: Heard.", "posted", "said: Found.")
	b.expectSent("REPLY", 1)
}

// stopAt takes a turn that is stopped at an event.
func (b bench) stopAt(event string, turn driver.Turn, want ...string) {
	b.t.Helper()
	ctx, stop := context.WithTimeout(b.t.Context(), time.Minute)
	defer stop()
	b.on(event, stop)
	if err := b.driver().Run(ctx, turn, b.host); !errors.Is(err, context.Canceled) {
		b.t.Fatalf("%v\n%s", err, b.host.Log())
	}
	b.host.Observe = nil
	b.Expect(b.host, want...)
}

func TestAStopDropsAQueuedReply(t *testing.T) {
	b := newBench(t, model.Raw("AskUserQuestion", oneQuestion).Delayed(thinking), model.Say("Resumed.").If("Which name?"))
	b.host.Reply(reply)
	b.stopAt("question: Which name?", b.attended(driver.Yours, "go"), "question: Which name?")
	b.take(b.attended(driver.Yours, "the answer is Choice"), "said: Resumed.")
	b.expectSent("REPLY", 0)
}

func TestAReplyThatWasTakenOutlastsAStop(t *testing.T) {
	b := newBench(t, model.Raw("Read", `{"file_path":"none"}`).Delayed(thinking))
	b.Model.Improvise(func(request string) model.Step {
		if strings.Contains(request, "go on") {
			return model.Say("Resumed.")
		}
		return model.Say("Too late.").Delayed(time.Hour)
	})
	b.host.Reply(reply)
	b.stopAt("taken: one", b.attended(driver.Yours, "go"), "taken: one")
	b.take(b.attended(driver.Yours, "go on"), "said: Resumed.")
	b.expectSent("REPLY", 1)
}

func TestAnUnattendedTurnHasNoDialogue(t *testing.T) {
	forKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t)
		b.host.Reply(reply)
		b.ask(kind, "go", "said: done")
		if tools := b.host.Log(); strings.Contains(tools, "AskUserQuestion") || strings.Contains(tools, "PlanMode") {
			t.Error(tools)
		}
	}, driver.Yours, driver.Lent)
}
