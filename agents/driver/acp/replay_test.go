package acp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

// These tests play recordings of the real OpenCode and Gemini CLI.

// exit is the event of a command's end. Gemini CLI gives no codes.
func (b *bench) exit(code int, command string) string {
	if b.agent().Name() == "gemini" {
		code = driver.UnknownExit
	}
	return fmt.Sprintf("exit %d: %s", code, command)
}

func (b *bench) todo() model.Step {
	if b.agent().Name() == "gemini" {
		return model.Raw("write_todos", `{"todos":[{"description":"Look","status":"completed"}]}`)
	}
	return model.Raw("todowrite", `{"todos":[{"content":"Look","status":"completed","priority":"high"}]}`)
}

func TestWordsAroundToolsAreKept(t *testing.T) {
	eachAgent(t, func(_ *testing.T, b *bench) {
		b.Model.Play(model.Run("ls missing").Saying("Let me look."), b.todo().Saying("It is the cache."), model.Say("Half an ans").CutOff())
		b.turn(driver.Yours)
		b.expect("said: Let me look.", "began: ls missing", b.exit(2, "ls missing"), "said: It is the cache.", "said: Half an ans")

		// A resumed conversation is told again, and none of that is said again.
		b.Model.Play(model.Say("Still the cache."))
		b.turn(driver.Yours)
		b.expect("said: Still the cache.")
		b.wantTold("ls missing")
	})
}

func TestADenialsReasonIsGiven(t *testing.T) {
	eachAgent(t, func(_ *testing.T, b *bench) {
		b.host.Decide = func(p driver.Permission) error {
			if p.Detail == "touch denied" {
				return errors.New("not that one")
			}
			return nil
		}
		b.Model.Play(model.Run("touch denied").Saying("One more thing."))
		b.Model.Play(model.Say("").Unless("not that one"), model.Say("I left that out.").If("not that one"))
		b.Model.Improvise(func(string) model.Step { return model.Say("") })
		b.env = b.env.With(`OPENCODE_PERMISSION={"bash":"ask"}`)
		b.turn(driver.Yours)
		b.expect("said: One more thing.", "asked: Run a command", "said: I left that out.")
	})
}

func TestAProvidersErrorIsForTheOwner(t *testing.T) {
	eachAgent(t, func(t *testing.T, b *bench) {
		b.Model.Play(b.todo().Saying("So far so good."))
		b.Model.Improvise(func(string) model.Step { return model.Refuse(400, "The credit balance of rin@example.com is too low") })
		err := b.try(driver.Yours)
		wantFailure(t, err, "out of credit")
		b.expect("said: So far so good.")
		detailed, ok := errors.AsType[driver.DetailedFailure](err)
		if !ok || strings.Contains(string(detailed.Cause), "rin@") || !strings.Contains(detailed.Details, "rin@example.com") {
			t.Errorf("got %#v", err)
		}
	})
}

// stopper stops the turn when it is asked for permission.
type stopper struct {
	*replay.Host
	stop context.CancelFunc
}

func (s stopper) Permit(ctx context.Context, _ driver.Permission) error {
	s.stop()
	<-ctx.Done()
	return ctx.Err()
}

// The recording has session/cancel, and the cancelled permission, so a replay fails without them.
func TestAStopCancelsThePrompt(t *testing.T) {
	eachAgent(t, func(t *testing.T, b *bench) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		b.Model.Play(model.Run("touch never").Saying("Starting."))
		b.Model.Improvise(func(string) model.Step { return model.Say("").Until(t.Context().Done()) })
		b.env = b.env.With(`OPENCODE_PERMISSION={"bash":"ask"}`)
		err := b.agent().Run(ctx, b.Turn(driver.Yours, "the request"), stopper{b.host, stop})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		b.expect("said: Starting.")
	})
}

func TestUnfinishedCommandsAreNoSuccess(t *testing.T) {
	b := withOpenCode(t)
	b.Model.Play(model.Raw("bash", `{"command":"sleep 600","timeout":100}`), model.Run("sleep 1 >/dev/null 2>&1 &"), model.Run("ls 2>&1 && ls"))
	b.turn(driver.Yours)
	b.expect("began: sleep 600", b.exit(driver.Killed, "sleep 600"),
		"began: sleep 1 >/dev/null 2>&1 &", b.exit(driver.UnknownExit, "sleep 1 >/dev/null 2>&1 &"),
		"began: ls 2>&1 && ls", b.exit(0, "ls 2>&1 && ls"), "said: done")
}

func TestOpenCodeTakesNoOtherModel(t *testing.T) {
	b := withOpenCode(t)
	b.env = b.env.With(`OPENCODE_CONFIG_CONTENT={"model":"gone/model"}`)
	wantFailure(t, b.try(driver.Lent), "cannot reach the model that its owner has set")
	if len(b.Model.Requests()) > 0 {
		t.Error("another model was asked")
	}
}
