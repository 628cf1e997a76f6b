package acp

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/replay"
)

func TestMain(m *testing.M) { replay.Main(m) }

const madeUpKey = "sk-made-up"

// bench is an owner who has one agent, signed in to the scripted model.
type bench struct {
	*replay.Lab
	t      *testing.T
	host   *replay.Host
	env    proc.Env
	driver func(proc.Env, string) Driver
}

func withOpenCode(t *testing.T) *bench {
	t.Parallel()
	lab := replay.New(t, "opencode")
	lab.Write(".config/opencode/opencode.jsonc", `{"model":"scripted/m", // as people write it
		"agent":{"title":{"disable":true}}, "provider":{"scripted":{"npm":"@ai-sdk/openai-compatible",
		"options":{"baseURL":"`+lab.Model.URL+`/v1","apiKey":"{env:SCRIPTED_LOGIN}"},"models":{"m":{}}}},}`)
	env := lab.Env.With("SCRIPTED_LOGIN="+madeUpKey, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
	return &bench{Lab: lab, t: t, host: &replay.Host{}, env: env, driver: OpenCode}
}

func withGemini(t *testing.T) *bench {
	t.Parallel()
	lab := replay.New(t, "gemini")
	lab.Write(".gemini/settings.json", `{"model":{"name":"gemini-2.5-pro"},"privacy":{"usageStatisticsEnabled":false},"security":{"auth":{"selectedType":"gemini-api-key"}}}`)
	env := lab.Env.With("GEMINI_API_KEY="+madeUpKey, "GOOGLE_GEMINI_BASE_URL="+lab.Model.URL)
	return &bench{Lab: lab, t: t, host: &replay.Host{}, env: env, driver: Gemini}
}

// eachAgent runs a test for OpenCode and for Gemini CLI.
func eachAgent(t *testing.T, test func(t *testing.T, b *bench)) {
	t.Parallel()
	t.Run("opencode", func(t *testing.T) { test(t, withOpenCode(t)) })
	t.Run("gemini", func(t *testing.T) { test(t, withGemini(t)) })
}

// onlyLive skips a test that has no recording, as it checks what the real CLI does.
func onlyLive(t *testing.T) {
	if !replay.Live() {
		t.Skip("it needs the real CLI: .ci/e2e -live ./agents/driver/acp")
	}
	t.Cleanup(func() {
		recordings, err := filepath.Glob("testdata/" + t.Name() + "*")
		for _, path := range recordings {
			err = errors.Join(err, os.Remove(path))
		}
		if err != nil {
			t.Error(err)
		}
	})
}

func (b *bench) agent() Driver { return b.driver(b.env, b.Home+"/data") }

func (b *bench) try(kind driver.Kind) error {
	turn := b.Turn(kind, "the request")
	if kind == driver.Lent {
		turn.Instructions = func() string { return "PROJECT-RULE" }
	}
	return b.Run(b.agent(), turn, b.host)
}

// turn takes one that must succeed, and in which the agent sends nothing that the driver does not know.
func (b *bench) turn(kind driver.Kind) {
	b.t.Helper()
	b.mustSucceed(b.try(kind))
}

// take is turn for a whole turn.
func (b *bench) take(turn driver.Turn) {
	b.t.Helper()
	b.mustSucceed(b.Run(b.agent(), turn, b.host))
}

func (b *bench) mustSucceed(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%v, after %q\n%s", err, b.host.TakeEvents(), b.host.Log())
	}
	if strings.Contains(b.host.Log(), unclassified) {
		b.t.Errorf("client.go must handle what this log names:\n%s", b.host.Log())
	}
}

func (b *bench) expect(events ...string) {
	b.t.Helper()
	b.Expect(b.host, events...)
}

// wantTold fails the test unless the model's newest request has each text. A recording has no model.
func (b *bench) wantTold(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		if replay.Live() && !strings.Contains(b.Model.Newest(), text) {
			b.t.Errorf("the model was not told %q", text)
		}
	}
}

// wantFailure fails the test unless an error is a failure of which the room is told a text.
func wantFailure(t *testing.T, err error, text string) {
	t.Helper()
	told, ok := errors.AsType[driver.Failure](err)
	if !ok || !strings.Contains(string(told), text) {
		t.Errorf("the room is told %q of %v, want %q", told, err, text)
	}
}
