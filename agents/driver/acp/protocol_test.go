package acp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/replay"
)

// These tests are of what the protocol allows and the pinned CLIs do not do.
// Their agent is a script written from the protocol's schema, and no recording.

// hear is the line of a script at which the agent waits for a line from the driver.
const hear = "hear"

// scripted is an agent that prints a script's lines, and ends.
type scripted struct {
	t    *testing.T
	host *replay.Host
	// folder is where it runs, and files where its driver keeps its own.
	folder, files string
}

func script(t *testing.T, parts ...[]string) scripted {
	t.Helper()
	s := scripted{t: t, host: &replay.Host{}, folder: t.TempDir(), files: t.TempDir()}
	var program strings.Builder
	for _, line := range slices.Concat(parts...) {
		if line == hear {
			program.WriteString(`read -r line || exit; printf '%s\n' "$line" >>heard` + "\n")
			continue
		}
		program.WriteString(`printf '%s\n' ` + shellquote.Join(`{"jsonrpc":"2.0",`+line+`}`) + "\n")
	}
	if err := os.WriteFile(s.folder+"/agent", []byte(program.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s scripted) run(turn driver.Turn) error {
	turn.Kind, turn.Dir = driver.Yours, s.folder
	return New(proc.Env{}, "mine", []string{"/bin/sh", "agent"}, s.files).Run(s.t.Context(), turn, s.host)
}

// heard returns the lines that the agent has read.
func (s scripted) heard() string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.folder, "heard"))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(content)
}

func initialises(capabilities string) []string {
	return []string{hear, `"id":1,"result":{"protocolVersion":1,"agentCapabilities":` + capabilities + `}`}
}

// opens takes a script up to the first prompt, which is the driver's request 3.
func opens() []string {
	return append(initialises("{}"), hear, `"id":2,"result":{"sessionId":"s"}`, hear)
}

func updates(update string) []string {
	return []string{`"method":"session/update","params":{"sessionId":"s","update":{` + update + `}}`}
}

func says(text string) []string {
	return updates(fmt.Sprintf(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}`, text))
}

func ends(request int, reason string) []string {
	return []string{fmt.Sprintf(`"id":%d,"result":{"stopReason":%q}`, request, reason)}
}

func asks(method, params string) []string {
	return []string{fmt.Sprintf(`"id":"q","method":%q,"params":%s`, method, params), hear}
}

func TestNoWordsAreLost(t *testing.T) {
	prompted := []string{hear}
	cutFourTimes := opens()
	for request := 3; request <= 3+maxContinuations; request++ {
		cutFourTimes = slices.Concat(cutFourTimes, says("on"), ends(request, "max_tokens"), prompted)
	}
	for name, c := range map[string]struct {
		script  [][]string
		events  []string
		failure string
	}{
		"an answer before a plan": {
			script: [][]string{opens(), says("It is "), says("the cache."), updates(`"sessionUpdate":"plan","entries":[]`), says("Done."), ends(3, "end_turn")},
			events: []string{"said: It is the cache.", "said: Done."},
		},
		"an answer that is cut off and continued": {
			script: [][]string{opens(), says("It is the ca"), ends(3, "max_tokens"), prompted, says("che."), ends(4, "end_turn")},
			events: []string{"said: It is the cache."},
		},
		"an answer that is cut off again and again": {
			script: [][]string{cutFourTimes},
			events: []string{"note: The answer is unfinished, as the model reached its limit of tokens.", "said: onononon"},
		},
		"words before a refusal": {
			script: [][]string{opens(), says("First,"), ends(3, "refusal")},
			events: []string{"note: The answer is unfinished, as the model refused to go on.", "said: First,"},
		},
		"a limit of steps after a tool's call": {
			script:  [][]string{opens(), says("Looking."), updates(`"sessionUpdate":"tool_call","toolCallId":"c","title":"look"`), ends(3, "max_turn_requests")},
			events:  []string{"said: Looking."},
			failure: "limit of steps",
		},
		"words before the program ends": {
			script:  [][]string{opens(), says("It is the cache.")},
			events:  []string{"said: It is the cache."},
			failure: "mine ended without an answer",
		},
		"a second try after a broken stream": {
			script: [][]string{opens(), says("It is th"), updates(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"The cache."},"_meta":{"reset":true}`), ends(3, "end_turn")},
			events: []string{"said: The cache."},
		},
		"a picture in a message": {
			script: [][]string{opens(), says("See:"), updates(`"sessionUpdate":"agent_message_chunk","content":{"type":"image","data":"","mimeType":"image/png"}`), ends(3, "end_turn")},
			events: []string{"note: The agent also sent a picture, a sound or a file in its message, which is left out.", "said: See:"},
		},
		"a provider's error as a message": {
			script:  [][]string{opens(), says("Looking."), says("API Error: 429 for rin@example.com"), ends(3, "end_turn")},
			events:  []string{"said: Looking."},
			failure: "limiting requests (429)",
		},
		"a provider's error as a message and as an error": {
			script:  [][]string{opens(), says("Looking."), says("No seat for rin@example.com"), {`"id":3,"error":{"code":-32603,"message":"Internal error: No seat for rin@example.com"}`}},
			events:  []string{"said: Looking."},
			failure: "the model's provider gave an error",
		},
		"a program that ends at once": {failure: "mine did not start"},
		"a session that is refused": {
			script:  [][]string{initialises("{}"), {hear, `"id":2,"error":{"code":-32603,"message":"/home/rin/settings is broken"}`}},
			failure: "mine did not start",
		},
		"another version of the protocol": {
			script:  [][]string{{hear, `"id":1,"result":{"protocolVersion":9}`}},
			failure: "version 9",
		},
	} {
		t.Run(name, func(t *testing.T) {
			agent := script(t, c.script...)
			err := agent.run(driver.Turn{})
			if c.failure != "" {
				wantFailure(t, err, c.failure)
			} else if err != nil {
				t.Error(err)
			}
			if got := agent.host.TakeEvents(); !slices.Equal(got, c.events) {
				t.Errorf("the host was told %q, want %q", got, c.events)
			}
		})
	}
}

func TestAConversationIsLoadedOnlyWhereThatIsOffered(t *testing.T) {
	agent := script(t, initialises("{}"), []string{hear})
	if err := agent.run(driver.Turn{Session: "s"}); !errors.Is(err, driver.ErrNoSession) || strings.Contains(agent.heard(), "session/") {
		t.Errorf("got %v, after %s", err, agent.heard())
	}

	agent = script(t, initialises(`{"loadSession":true}`), []string{hear}, says("Old."), []string{`"id":2,"result":{}`, hear}, says("New."), ends(3, "end_turn"))
	if err := agent.run(driver.Turn{Session: "s"}); err != nil || !strings.Contains(agent.heard(), "session/load") {
		t.Errorf("got %v, after %s", err, agent.heard())
	}
	if got := agent.host.TakeEvents(); !slices.Equal(got, []string{"said: New."}) {
		t.Errorf("the host was told %q", got)
	}
}

func TestWhatIsNotDoneIsNotAcknowledged(t *testing.T) {
	for _, method := range []string{"fs/write_text_file", "fs/read_text_file", "terminal/create", "mcp/message", "new/method"} {
		agent := script(t, opens(), asks(method, `{"sessionId":"s","path":"/a","content":"x"}`), ends(3, "end_turn"))
		if err := agent.run(driver.Turn{}); err != nil || !strings.Contains(agent.heard(), `"id":"q","error":{"code":-32601`) {
			t.Errorf("%s: %v, after %s", method, err, agent.heard())
		}
		unknown := method == "new/method"
		notes := agent.host.TakeEvents()
		if strings.Contains(agent.host.Log(), unclassified) != unknown || (len(notes) > 0) != unknown {
			t.Errorf("%s: the log is %q, and the thread was told %q", method, agent.host.Log(), notes)
		}
	}
}

func TestAQuestionIsSentToTheAnswer(t *testing.T) {
	agent := script(t, opens(), asks("elicitation/create", `{"message":"Which one?"}`), ends(3, "end_turn"), []string{hear}, says("Which one?"), ends(4, "end_turn"))
	err := agent.run(driver.Turn{})
	if heard := agent.heard(); err != nil || !strings.Contains(heard, `"action":"decline"`) || !strings.Contains(heard, "ask it in your answer") {
		t.Errorf("got %v, after %s", err, heard)
	}
}

func TestAnAgentThatKeepsAskingIsStopped(t *testing.T) {
	ask := asks("session/request_permission", `{"toolCall":{"toolCallId":"c","kind":"execute","title":"rm -r ."},"options":[{"kind":"reject_once","optionId":"no"}]}`)
	var inEachPrompt []string
	for request := 3; request < 3+maxRefusals-1; request++ {
		inEachPrompt = slices.Concat(inEachPrompt, ask, ends(request, "end_turn"), []string{hear})
	}
	// After the last refusal the agent also hears the cancellation.
	for name, lines := range map[string][]string{
		"in one prompt":  slices.Concat(slices.Repeat(ask, maxRefusals), []string{hear}, ends(3, "cancelled")),
		"in each prompt": slices.Concat(inEachPrompt, ask, []string{hear}, ends(3+maxRefusals-1, "end_turn")),
	} {
		t.Run(name, func(t *testing.T) {
			agent := script(t, opens(), lines)
			agent.host.Decide = func(driver.Permission) error { return errors.New("no") }
			wantFailure(t, agent.run(driver.Turn{}), "kept asking")
			if !strings.Contains(agent.heard(), "session/cancel") {
				t.Error("the prompt was not cancelled")
			}
		})
	}
}

func TestPicturesThatAreNotSeenAreMentioned(t *testing.T) {
	agent := script(t, opens(), ends(3, "end_turn"))
	err := agent.run(driver.Turn{Pictures: [][]byte{{1}}})
	if got := agent.host.TakeEvents(); err != nil || len(got) != 1 || !strings.Contains(got[0], "takes no pictures") {
		t.Errorf("got %v, and %q", err, got)
	}
}
