//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/clipboard"
	"teamroom/internal/lab/desktop"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/sound"
	"teamroom/internal/lab/story"
)

const canaryKey = "sk-ant-api03-CANARY0made0up0for0the0report0x9Zq"

// tryReport runs `doctor --try --json`, checks that nothing private is in what it prints, and returns each finding by its check.
func tryReport(t *testing.T, m *story.Machine) (findings map[string]api.Finding, result story.Result) {
	t.Helper()
	result = m.Try("doctor", "--try", "--json")
	t.Log("\n" + result.Out)
	for _, private := range []string{"CANARY", m.Home, "rin@"} {
		if strings.Contains(result.Out+result.Err, private) {
			t.Errorf("the report has %s", private)
		}
	}
	findings = map[string]api.Finding{}
	for line := range strings.Lines(result.Out) {
		var finding api.Finding
		if err := json.Unmarshal([]byte(line), &finding); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		findings[finding.Check] = finding
	}
	return findings, result
}

func expectFinding(t *testing.T, findings map[string]api.Finding, check string, level api.Level, words string) {
	t.Helper()
	if found := findings[check]; found.Level != level || !strings.Contains(found.Text, words) {
		t.Errorf("of %s it found %+v, want %s and %q", check, found, level, words)
	}
}

// humUntilCleanup keeps a tone in a rig's microphone.
func humUntilCleanup(t *testing.T, rig *sound.Rig) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			rig.Say(sound.Tone(440, time.Second))
		}
	}()
	t.Cleanup(func() { <-done })
}

func TestDoctorTriesEverythingForReal(t *testing.T) {
	rin := story.Alone(t, "rin")
	models := map[string]*model.Model{
		"claude": rin.InstallClaude(), "codex": rin.InstallCodex(), "opencode": rin.InstallOpenCode(), "gemini": rin.InstallGemini(),
	}
	rin.Write(".teamroom/self/config.yaml", "agents: [claude, codex, opencode, gemini]\ntranscriber: "+sphinx+"\n")
	rig, screen := sound.NewRig(t), desktop.Start(t)
	rin.Install("xclip")
	rin.Install("pocketsphinx_continuous")
	rin.Write("bin/notify-send", "#!/bin/sh\necho \"$@\" >>\"$HOME/notified\"; echo 7\n")
	rin.Env = rin.Env.Without("PULSE_SERVER", "ANTHROPIC_API_KEY", "PATH").
		With(rig.Env, screen.Variable, "ANTHROPIC_API_KEY="+canaryKey, "PATH="+rin.Env.Get("PATH")+":"+rin.Home+"/bin")
	models["model"] = rin.AddEndpoint()
	rin.Run("say", "CANARY in a message")
	screen.Copy("UTF8_STRING", "CANARY on the clipboard\n")
	humUntilCleanup(t, rig)
	for _, scripted := range models {
		scripted.Play(model.Say("CANARY in an answer"))
	}

	findings, result := tryReport(t, rin)
	if result.Code != 0 || !strings.Contains(result.Err, "costs it a small turn") {
		t.Errorf("it exited with %d: %s", result.Code, result.Err)
	}
	for check, words := range map[string]string{
		"teamroom": "built with go", "system": "linux/", "terminal": "TERM=xterm-256color", "notification": "confirmed",
		"clipboard": "xclip", "microphone": "Desk heard up to", "speaker": "Loudspeaker", "transcriber": "took", "sandbox": "cannot read",
	} {
		expectFinding(t, findings, check, api.Fine, words)
	}
	for name, scripted := range models {
		expectFinding(t, findings, name, api.Fine, "answered in")
		if strings.Contains(findings[name].Text, "unknown") || scripted.Unplayed() > 0 || strings.Contains(scripted.Heard(), "in a message") {
			t.Errorf("%s has no version, was not asked, or was told a message", name)
		}
	}
	kept, err := clipboard.Read(t.Context(), rin.Env, runtime.GOOS)
	if kept.Text != "CANARY on the clipboard\n" {
		t.Errorf("the clipboard has %q, %v", kept.Text, err)
	}
	if !strings.Contains(rin.Read("notified"), "Notifications work") {
		t.Error("no notification was sent")
	}
	if recordings := rin.Find(".teamroom", "WAVEfmt"); len(recordings) > 0 {
		t.Errorf("sound was kept in %v", recordings)
	}
}

func TestDoctorNamesWhatFailsItsTrialAndNoSecret(t *testing.T) {
	rin := story.Alone(t, "rin")
	claude := rin.InstallClaude()
	rin.InstallCodex()
	if err := os.Remove(rin.Home + "/.codex/auth.json"); err != nil {
		t.Fatal(err)
	}
	rig, screen := sound.NewRig(t), desktop.Start(t)
	rin.Install("xclip")
	transcriber := rin.Write("transcribe", "#!/bin/sh\necho \"$HOME/model refuses $ANTHROPIC_API_KEY\" >&2; exit 3\n")
	rin.Write(".teamroom/self/config.yaml", "transcriber: "+transcriber+"\n")
	rin.Env = rin.Env.Without("PULSE_SERVER", "ANTHROPIC_API_KEY").With(rig.Env, screen.Variable, "ANTHROPIC_API_KEY="+canaryKey)
	screen.Copy("image/png", "a picture")
	claude.Improvise(func(string) model.Step {
		return model.Refuse(http.StatusBadRequest, "The credit balance of rin@example.com, with "+canaryKey+", is too low")
	})

	findings, result := tryReport(t, rin)
	if result.Code != 1 {
		t.Errorf("it exited with %d: %s", result.Code, result.Err)
	}
	expectFinding(t, findings, "notification", api.Fault, "notify-send is not on the PATH")
	expectFinding(t, findings, "clipboard", api.Warning, "could not be put back")
	expectFinding(t, findings, "microphone", api.Fault, "Desk gives only silence")
	expectFinding(t, findings, "transcriber", api.Fault, "exit status 3")
	expectFinding(t, findings, "claude", api.Fault, "your account is out of credit")
	expectFinding(t, findings, "codex", api.Fault, "signed out; sign in with")
	if kept, err := clipboard.Read(t.Context(), rin.Env, runtime.GOOS); string(kept.Picture) != "a picture" {
		t.Errorf("the clipboard has %+v, %v", kept, err)
	}
}

func TestTheReportSaysWhichTailscaleRunsAndAnnouncesOnlyWhatIsTried(t *testing.T) {
	all, _ := strangers(t, "rin")
	rin := all[0]
	rin.Run("call")
	findings, result := tryReport(t, rin.Machine)
	expectFinding(t, findings, "tailscale", api.Fine, "tailscaled, version 1.")
	expectFinding(t, findings, "tailscale", api.Fine, "with a TUN device; teamroom listens on port 47990")
	if strings.Contains(result.Out, "100.64.") {
		t.Error("the report has a tailnet address")
	}
	if strings.Contains(result.Err, "Say something") || strings.Contains(result.Err, "Asking") {
		t.Errorf("in a call and with no agent, it announced\n%s", result.Err)
	}
}

func TestDoctorLeavesACopiedFileOnTheClipboard(t *testing.T) {
	rin := story.Alone(t, "rin")
	rig, screen := sound.NewRig(t), desktop.Start(t)
	rin.Install("xclip")
	rin.Env = rin.Env.Without("PULSE_SERVER").With(rig.Env, screen.Variable)
	screen.Copy("text/uri-list", "file:///notes.pdf")
	findings, _ := tryReport(t, rin)
	expectFinding(t, findings, "clipboard", api.Warning, "could not be put back")
	if _, err := clipboard.ReadPlainText(t.Context(), rin.Env, runtime.GOOS); !errors.Is(err, clipboard.ErrNotPlain) {
		t.Errorf("the file is no longer there: %v", err)
	}
}
