package story_test

import (
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
)

func TestASpecialistWorksOverTheResponsesAPI(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := rin.AddEndpoint()
	rin.Run("model", "add", "local/small", "--reasoning", "high")
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	rin.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	scripted.Play(
		model.Refuse(400, "Function tools with reasoning_effort are not supported for small in /v1/chat/completions. Please use /v1/responses instead."),
		model.Raw("write", `{"path":"notes.txt","content":"knots"}`).Saying("The unit is wrong."),
		model.Say("I noted i").CutOff(),
		model.Say("t."),
	)
	answer := rin.Run("ask", "--space", "weather", "scout", "look")
	if !strings.Contains(answer, "The unit is wrong.\n\nI noted it.") || !strings.Contains(answer, "notes.txt") || !strings.Contains(scripted.Newest(), "function_call_output") {
		t.Errorf("answered %q, after %s", answer, scripted.Newest())
	}

	scripted.Play(model.Refuse(403, "rin@example.com has no seat"))
	refused := rin.Try("ask", "--space", "weather", "scout", "again")
	if !strings.Contains(refused.Err, "may not use that model") || strings.Contains(refused.Err, "rin@") || !strings.Contains(rin.Run("debug", "scout"), "rin@example.com") {
		t.Errorf("got %+v", refused)
	}
}

func TestAContextTooSmallForTheToolsIsTold(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.AddEndpoint()
	added := rin.Try("model", "add", "local/small", "--context", "4096")
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	rin.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	answer := rin.Run("ask", "--space", "weather", "scout", "look")
	if !strings.Contains(added.Out+added.Err, "too small") || !strings.Contains(answer, "context of 4096 tokens is too small") {
		t.Errorf("adding it gave %+v, and it answered %q", added, answer)
	}
}
