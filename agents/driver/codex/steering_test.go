package codex_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"slices"
	"sync"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
)

func picture(t *testing.T) []byte {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func TestRepliesGoInOnceAndInOrder(t *testing.T) {
	for _, kind := range []driver.Kind{driver.Yours, driver.Lent, driver.AnswersOnly} {
		t.Run(string(kind)[:4], func(t *testing.T) {
			b := newBench(t, "")
			b.addSkill("tidy")
			// The model is never done before it has both replies.
			b.Model.Improvise(func(string) model.Step { return model.Raw("clock.sleep", `{"duration_ms":20}`) })
			b.Model.Play(model.Say("It is Choice.").If("SECOND"))
			b.host.Reply(driver.Reply{ID: "first", Text: "FIRST, as $tidy says", Pictures: [][]byte{picture(t)}})
			b.host.Reply(driver.Reply{ID: "second", Text: "SECOND"})
			b.take(b.attended(kind, "go"), "taken: first", "taken: second", "said: It is Choice.")
			b.modelHeard("FIRST", 1)
			b.modelHeard("SECOND", 1)
			b.modelHeard("data:image/png", 1)
			b.modelHeard("SKILL-BODY", 0)
		})
	}
}

func TestAnUnattendedTurnTakesNoReply(t *testing.T) {
	b := newBench(t, "", model.Say("Done."))
	b.host.Reply(driver.Reply{ID: "reply", Text: "REPLY"})
	b.ask(driver.Yours, "go", "said: Done.")
	b.modelHeard("REPLY", 0)
	b.modelHeard(`"name":"request_user_input`, 0)
}

func TestAReplyWhileAnApprovalWaits(t *testing.T) {
	b := newBench(t, "", run("sleep 1"), model.Say("It is Choice.").If("REPLY"))
	b.host.Decide = func(driver.Permission) error {
		b.host.Reply(driver.Reply{ID: "reply", Text: "REPLY"})
		return nil
	}
	b.take(b.attended(driver.Lent, "go"), "asked: Run a command", "began: sleep 1", "exit 0: sleep 1", "taken: reply", "said: It is Choice.")
	b.modelHeard("REPLY", 1)
}

// The reply races with the end of Codex's turn. Whichever wins, the model has it once if it is taken, and otherwise never.
func TestAReplyAsTheTurnEnds(t *testing.T) {
	b := newBench(t, "", model.Say("<proposed_plan>\nRename it.\n</proposed_plan>"))
	turn := b.attended(driver.Yours, "go")
	turn.Plan = true
	b.mustRunHooked(turn, &hookedHost{onWriting: sync.OnceFunc(func() { b.host.Reply(driver.Reply{ID: "reply", Text: "REPLY"}) })})
	events := b.host.TakeEvents()
	if events[len(events)-1] != "plan: Rename it." {
		t.Errorf("the turn did not end with its plan: %q", events)
	}
	times := 0
	if slices.Contains(events, "taken: reply") {
		times = 1
	}
	b.modelHeard("REPLY", times)
	b.take(b.attended(driver.Yours, "next"), "said: done")
	b.modelHeard("REPLY", times)
}

func TestAReplyWhileOnlyASubagentRuns(t *testing.T) {
	answered := make(chan struct{})
	b := newBench(t, "",
		model.Raw("collaboration.spawn_agent", `{"task_name":"look","message":"SUBTASK","fork_turns":"none"}`),
		model.Say("I will report.").If("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST").Until(answered),
		model.Say("Noted.").If("REPLY"),
		model.Say("It is in the parser.").If("The subagent's report."),
	)
	posts := 0
	b.mustRunHooked(b.attended(driver.Yours, "REQUEST"), &hookedHost{onPost: func() {
		posts++
		if posts == 1 {
			b.host.Reply(driver.Reply{ID: "reply", Text: "REPLY"})
		} else {
			close(answered)
		}
	}})
	b.Expect(b.host, "said: I will report.", "posted", "taken: reply", "said: Noted.", "posted", "said: It is in the parser.")
	b.modelHeard("REPLY", 1)
}

// handOver gives replies by a channel with no buffer, so that a test knows when the driver has read one.
type handOver struct {
	*hookedHost
	replies chan driver.Reply
}

func (h handOver) Replies() <-chan driver.Reply { return h.replies }

func TestAStopInMidQuestionDropsAPendingReply(t *testing.T) {
	b := newBench(t, "", askUnit, model.Say("Knots it is.").If("LATE ANSWER"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	host := handOver{&hookedHost{Host: b.host}, make(chan driver.Reply)}
	host.onAsk = func() {
		host.replies <- driver.Reply{ID: "steered", Text: "REPLY"}
		stop()
	}
	if err := b.driver().Run(ctx, b.attended(driver.Yours, "go"), host); !errors.Is(err, context.Canceled) {
		t.Fatalf("the turn ended with %v", err)
	}
	b.Expect(b.host, "question: Which unit?")
	b.take(b.attended(driver.Yours, "LATE ANSWER"), "said: Knots it is.")
	b.modelHeard("REPLY", 0)
	b.modelHeard("Which unit?", 1)
}
