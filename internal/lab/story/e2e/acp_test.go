//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
)

func TestGeminisServerHoldsUpNoRequest(t *testing.T) {
	rin := story.Alone(t, "rin")
	scripted := rin.InstallGemini()
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	scripted.Play(model.Raw("run_shell_command", `{"command":"sleep 600","is_background":true}`), model.Say("The server is up."), model.Say("On port 8080."))
	thread := rin.Run("say", "--space", "weather", "@gemini start the server")
	rin.Run("allow", awaitApproval(rin, "sleep 600").ID)
	rin.AwaitText("weather", "The server is up.")

	if got := rin.Run("ask", "--thread", thread, "@gemini", "on which port?"); got != "On port 8080." {
		t.Errorf("the next request got %q", got)
	}
	rin.AwaitText("weather", "Ended `sleep 600`, which was still running")
	if trace := rin.Run("trace", thread); !strings.Contains(trace, "sleep 600 · ended early") {
		t.Errorf("the trace is %s", trace)
	}
}
