package acp

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

// The contract with the pinned CLIs. The scripted model calls every tool that it is offered,
// and a test fails on a tool that is not listed here. Before you list one, check that it does
// not move the work out of the worktree, promise something for after the turn, or wait for an
// answer that nobody is asked for. If it does, take it away in opencode.go or gemini.go.

// reach is the kind of turn, besides the owner's own, that is offered a tool.
type reach int

const (
	ownOnly reach = iota
	review
)

type offered struct {
	name  string
	reach reach
	// arguments has FILE for a path in the worktree, FOLDER for its root, and URL for a loopback server.
	arguments string
	// result is a text that the model is sent after a call that worked.
	result string
}

var openCodeOffers = []offered{
	{"write", ownOnly, `{"filePath":"FILE","content":"first\n"}`, "Wrote file"},
	{"edit", ownOnly, `{"filePath":"FILE","oldString":"first","newString":"second"}`, "Edit applied"},
	{"read", review, `{"filePath":"FILE"}`, "1: second"},
	{"grep", review, `{"pattern":"seco","path":"FOLDER"}`, "Line 1: second"},
	{"glob", review, `{"pattern":"*.txt","path":"FOLDER"}`, ""},
	{"bash", ownOnly, `{"command":"echo ran-$((6*7))"}`, "ran-42"},
	{"todowrite", ownOnly, `{"todos":[{"content":"Look","status":"completed","priority":"high"}]}`, ""},
	{"skill", ownOnly, `{"name":"customize-opencode"}`, "skill_content"},
	{"webfetch", ownOnly, `{"url":"URL","format":"text"}`, "404"},
}

var geminiOffers = []offered{
	{"write_file", ownOnly, `{"file_path":"FILE","content":"first\n"}`, "Successfully created"},
	{"replace", ownOnly, `{"file_path":"FILE","instruction":"Change it","old_string":"first","new_string":"second"}`, "Successfully modified"},
	{"read_file", review, `{"file_path":"FILE"}`, ""},
	{"grep_search", review, `{"pattern":"seco"}`, "Found 1 match"},
	{"glob", review, `{"pattern":"*.txt"}`, "Found 1 file"},
	{"list_directory", review, `{"dir_path":"FOLDER"}`, "Directory listing"},
	{"run_shell_command", ownOnly, `{"command":"echo ran-$((6*7))"}`, "ran-42"},
	{"list_background_processes", ownOnly, `{}`, "No background processes"},
	{"read_background_output", ownOnly, `{"pid":1}`, ""},
	{"write_todos", ownOnly, `{"todos":[{"description":"Look","status":"completed"}]}`, ""},
	{"update_topic", ownOnly, `{"title":"Looking","strategic_intent":"To look"}`, ""},
	{"activate_skill", ownOnly, `{"name":"skill-creator"}`, "activated_skill"},
	// It refuses a loopback address, so this call fails.
	{"web_fetch", ownOnly, `{"prompt":"Read URL"}`, ""},
	{"google_web_search", ownOnly, `{"query":"weather"}`, "It rains."},
}

func (b *bench) offers() []offered {
	if b.agent().Name() == "gemini" {
		return geminiOffers
	}
	return openCodeOffers
}

func TestEveryOfferedTool(t *testing.T) {
	onlyLive(t)
	t.Parallel()
	kinds := map[driver.Kind]reach{driver.Yours: ownOnly, driver.Lent: review + 1, driver.Review: review, driver.AnswersOnly: review + 1}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		t.Run(string(kind), func(t *testing.T) {
			eachAgent(t, func(t *testing.T, b *bench) {
				tools := slices.DeleteFunc(slices.Clone(b.offers()), func(tool offered) bool { return kind != driver.Yours && tool.reach != kinds[kind] })
				callEach(t, b, kind, tools)
			})
		})
	}
}

func callEach(t *testing.T, b *bench, kind driver.Kind, tools []offered) {
	folder := b.Tree
	if b.agent().Name() == "opencode" && kind != driver.Yours {
		folder = "tree"
	}
	// An owner who allows everything is offered no more for that.
	b.env = b.env.With(`OPENCODE_CONFIG_CONTENT={"permission":"allow"}`, "OPENCODE_ENABLE_QUESTION_TOOL=1")
	if kind != driver.Yours {
		b.Write("tree/a.txt", "second\n")
	}
	// Gemini CLI searches the web by a request to its model that is not streamed.
	searcher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ":generateContent") {
			b.Model.ServeHTTP(w, r)
			return
		}
		fmt.Fprint(w, `{"candidates":[{"content":{"role":"model","parts":[{"text":"It rains."}]},"finishReason":"STOP"}]}`)
	}))
	defer searcher.Close()
	b.env = b.env.With("GOOGLE_GEMINI_BASE_URL=" + searcher.URL)

	places := strings.NewReplacer("FILE", folder+"/a.txt", "FOLDER", folder, "URL", b.Model.URL+"/page")
	var names []string
	for _, tool := range tools {
		names = append(names, tool.name)
		b.Model.Play(model.Raw(tool.name, places.Replace(tool.arguments)))
	}
	b.Model.Play(model.Say("All called."))
	b.turn(kind)

	slices.Sort(names)
	for _, request := range b.Model.Requests() {
		if got := model.OfferedTools(request); !slices.Equal(got, names) {
			t.Fatalf("the model is offered\n%q\nand these are classified:\n%q", got, names)
		}
	}
	for _, tool := range tools {
		b.wantTold(tool.result)
	}
	if events := b.host.TakeEvents(); !slices.Contains(events, "said: All called.") {
		t.Errorf("the turn ended after %q", events)
	}
	if content, err := os.ReadFile(b.Tree + "/a.txt"); len(tools) > 0 && string(content) != "second\n" {
		t.Errorf("the worktree's file has %q: %v", content, err)
	}
}

// inBackground has Gemini CLI start a command that runs until a file is there.
func (b *bench) inBackground() (command string) {
	command = "until [ -e go-on ]; do sleep 0.05; done; echo FAIL-$((6*7))"
	b.Model.Play(model.Raw("run_shell_command", fmt.Sprintf(`{"command":%q,"is_background":true}`, command)), model.Say("I will report."))
	return command
}

func TestABackgroundCommandIsWaitedFor(t *testing.T) {
	onlyLive(t)
	b := withGemini(t)
	command := b.inBackground()
	ended := regexp.MustCompile(`PID (\d+)\) has ended`)
	b.Model.Improvise(func(request string) model.Step {
		if strings.Contains(request, "FAIL-42") {
			return model.Say("It failed.")
		}
		return model.Raw("read_background_output", `{"pid":`+ended.FindStringSubmatch(request)[1]+`}`)
	})
	if err := b.agent().Run(t.Context(), b.Turn(driver.Yours, "the request"), releaser{b.host, b}); err != nil {
		t.Fatal(err)
	}
	b.expect("asked: Run a command", "began: "+command, "said: I will report.", "posted", b.exit(driver.UnknownExit, command), "said: It failed.")
}

// releaser lets the background command end once the turn waits for it.
type releaser struct {
	*replay.Host
	bench *bench
}

func (r releaser) AwaitCommands(ctx context.Context) {
	r.bench.Write("tree/go-on", "")
	r.Host.AwaitCommands(ctx)
}

func TestAServerIsLeftForTheTurnToEnd(t *testing.T) {
	onlyLive(t)
	b := withGemini(t)
	b.host.Impatient = true
	command := b.inBackground()
	b.turn(driver.Yours)
	b.expect("asked: Run a command", "began: "+command, "said: I will report.", "posted", "gave up waiting")
}

// eachKindReachesTheModel checks that every kind of turn has the owner's account.
func eachKindReachesTheModel(t *testing.T, b *bench, key func() string) {
	for _, kind := range []driver.Kind{driver.Yours, driver.AnswersOnly, driver.Lent} {
		b.host = &replay.Host{}
		b.turn(kind)
		if got := key(); got != madeUpKey {
			t.Errorf("a turn of the kind %q had the key %q", kind, got)
		}
	}
	b.wantTold("PROJECT-RULE")
}

func TestOpenCodeHasTheOwnersAccount(t *testing.T) {
	onlyLive(t)
	b := withOpenCode(t)
	// The model is the one last picked, the key is in a file, and the provider is set in two places.
	b.Write(".local/state/opencode/model.json", `{"recent":[{"providerID":"gateway","modelID":"picked"}]}`)
	b.Write(".config/opencode/key", madeUpKey)
	b.Write(".config/opencode/opencode.json", `{"provider":{"gateway":{"npm":"@ai-sdk/openai-compatible","options":{"apiKey":"{file:key}"}}}}`)
	b.Write(".config/opencode/opencode.jsonc", `{"agent":{"title":{"disable":true}},
		"provider":{"gateway":{"options":{"baseURL":"`+b.Model.URL+`/v1"},"models":{"picked":{},"unpicked":{}}}}}`)
	b.env = b.env.With("AWS_SECRET_ACCESS_KEY=CANARY", "GROQ_API_KEY=CANARY")
	eachKindReachesTheModel(t, b, b.Model.Key)
	if got := strings.Count(b.Model.Heard(), `"model":"picked"`); got != len(b.Model.Requests()) {
		t.Errorf("only %d of %d requests went to the owner's model", got, len(b.Model.Requests()))
	}
}

func TestGeminiHasTheOwnersAccount(t *testing.T) {
	onlyLive(t)
	b := withGemini(t)
	var key atomic.Pointer[string]
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Team") != "CANARY" {
			t.Error("a request lacked the gateway's header")
		}
		key.Store(new(r.Header.Get("X-Goog-Api-Key")))
		b.Model.ServeHTTP(w, r)
	}))
	defer gateway.Close()
	b.env = b.env.Without("GEMINI_*", "GOOGLE_*")
	b.Write(".gemini/.env", "export GEMINI_API_KEY='"+madeUpKey+"'\nGOOGLE_GEMINI_BASE_URL="+gateway.URL+" # ours\nGEMINI_CLI_CUSTOM_HEADERS=\"X-Team: CANARY\"\n")
	eachKindReachesTheModel(t, b, func() string { return *key.Swap(nil) })
}

func TestGeminiTrustsTheWorktreeAsItsOwnerDoesTheCheckout(t *testing.T) {
	onlyLive(t)
	b := withGemini(t)
	b.Write("tree/GEMINI.md", "PROJECT-RULE")
	b.Write(".gemini/trustedFolders.json", `{"`+b.Home+`/checkout":"TRUST_FOLDER"}`)
	turn := b.Turn(driver.Yours, "the request")
	turn.Project = b.Home + "/checkout"
	if err := b.Run(b.agent(), turn, b.host); err != nil {
		t.Fatal(err)
	}
	b.wantTold("PROJECT-RULE")
}
