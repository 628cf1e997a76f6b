package endpoint_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

// owner is a Host who allows all or nothing, and notes what they were asked.
type owner struct {
	replay.Host
	denial  error
	asked   []string
	session string
	said    string
}

func (o *owner) Session(id string) { o.session = id }

func (o *owner) Said(words string) {
	o.said = words
	o.Host.Said(words)
}

func (o *owner) Permit(_ context.Context, p driver.Permission) error {
	if p.Free && !strings.Contains(p.Title, "outside") {
		return nil
	}
	o.asked = append(o.asked, p.Title)
	return o.denial
}

type bench struct {
	endpoint.Driver
	*model.Model
	*owner
	t          *testing.T
	home, tree string
}

func newBench(t *testing.T) *bench {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	home, unreal := filepath.EvalSymlinks(t.TempDir())
	b := &bench{owner: &owner{}, t: t, home: home, tree: home + "/tree"}
	if err = errors.Join(err, unreal, os.Mkdir(b.tree, 0o700), os.WriteFile(home+"/secret", []byte("CANARY"), 0o600)); err != nil {
		t.Fatal(err)
	}
	b.Model, b.Folder, b.Env = model.Serve(t, ln), home+"/kept", proc.Env{"HOME=" + home}
	b.Enabled.Put("local", endpoint.Endpoint{URL: b.URL + "/v1/", Models: map[string]endpoint.Notes{"m": {}}})
	return b
}

func (b *bench) turn(kind driver.Kind, prompt string, steps ...model.Step) (string, error) {
	b.Play(steps...)
	err := b.Run(b.t.Context(), driver.Turn{Kind: kind, Dir: b.tree, Prompt: prompt, Request: prompt, Session: b.session}, b.owner)
	return b.said, err
}

func TestTheFileToolsCannotLeaveTheTree(t *testing.T) {
	b := newBench(t)
	if err := errors.Join(os.Symlink("../secret", b.tree+"/link"), os.Symlink(b.home, b.tree+"/up"), os.Symlink("../new", b.tree+"/dangling")); err != nil {
		t.Fatal(err)
	}
	steps := []model.Step{model.Raw("search", `{"pattern":"CANAR."}`), model.Raw("search", `{"pattern":"CANAR.","glob":"../*"}`)}
	for _, path := range []string{"../secret", "a/../../secret", "link", "up/secret", "up/new", "dangling", b.tree + "/../secret", b.tree + "/link"} {
		arguments := fmt.Sprintf(`{"path":%q,"content":"x","old":"C","new":"x"}`, path)
		steps = append(steps, model.Raw("read", arguments), model.Raw("write", arguments), model.Raw("edit", arguments))
	}
	_, err := b.turn(driver.Yours, "go", steps...)
	secret, _ := os.ReadFile(b.home + "/secret")
	if _, missing := os.Stat(b.home + "/new"); err != nil || missing == nil || string(secret) != "CANARY" || strings.Contains(b.Heard(), "CANARY") || strings.Count(b.Newest(), "leads out") != 24 {
		t.Errorf("%v: the secret is %q, and the model was told %s", err, secret, b.Newest())
	}
}

func TestAllButTheTreeWaitsForTheOwner(t *testing.T) {
	b := newBench(t)
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "CANARY") }))
	defer page.Close()
	steps := []model.Step{
		model.Raw("write", `{"path":"a/b.txt","content":"one\r\ntwo\r\n"}`), model.Raw("edit", `{"path":"a/b.txt","old":"one\ntwo","new":"one\nthree"}`), model.Raw("search", `{"pattern":"thr"}`),
		model.Raw("read", `{"path":"`+b.home+`/secret"}`), model.Raw("run", `{"command":"read s <../secret; echo $s"}`), model.Raw("fetch", `{"url":"`+page.URL+`"}`),
		model.Raw("write", `{"path":"`+b.home+`/new","content":"x"}`),
	}
	for n, denial := range []error{errors.New("no"), nil} {
		b.denial, b.asked = denial, nil
		_, err := b.turn(driver.Yours, "go", steps...)
		if _, missing := os.Stat(b.home + "/new"); err != nil || len(b.asked) != 4 || strings.Count(b.Newest(), "CANARY") != 3*n || (missing == nil) != (denial == nil) || !strings.Contains(b.Newest(), "a/b.txt:2: three") {
			t.Errorf("%v: asked %q, and told %s", err, b.asked, b.Newest())
		}
	}
	b.session, b.asked = "", nil
	if _, err := b.turn(driver.Lent, "go", steps[3], steps[6]); err != nil || b.asked != nil || strings.Count(b.Newest(), "closed to you") != 2 {
		t.Errorf("a lent turn's file tools outside its tree: %v: %s", err, b.Newest())
	}
	for kind, tools := range map[driver.Kind]int{driver.Review: 2, driver.AnswersOnly: 0} {
		b.session, b.asked = "", nil
		if _, err := b.turn(kind, "go", steps...); err != nil || b.asked != nil || strings.Count(b.Newest(), `"description"`) != tools || strings.Contains(b.Newest(), "CANARY") {
			t.Errorf("%s: %v: %s", kind, err, b.Newest())
		}
	}
}

func TestWhatMayPassIsTriedAgain(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	got, err := b.turn(driver.Yours, "go", model.Fail(429), model.Say("half").Broken(), model.Raw("read", `{"path":`), model.Raw("read", `{"file":1}`), model.Raw("fly", `{}`), model.Fail(503), model.Say("whole"))
	if told := b.Newest(); got != "whole" || strings.Contains(told, "half") || !strings.Contains(told, "not JSON") || !strings.Contains(told, "path is missing") || !strings.Contains(told, "no tool of that name") {
		t.Errorf("%q, %v, after %s", got, err, told)
	}
	for _, final := range []model.Step{model.Refuse(429, "insufficient_quota"), model.Fail(401), model.Fail(404)} {
		before := len(b.Requests())
		if _, err := b.turn(driver.Yours, "go", final); !errors.As(err, new(driver.Failure)) || len(b.Requests()) != before+1 {
			t.Errorf("got %v", err)
		}
	}
}

func TestAConversationShrinksToTheContext(t *testing.T) {
	b, long := newBench(t), strings.Repeat("word ", 4000)
	b.Improvise(func(request string) model.Step {
		if len(request) > 15_000 {
			return model.Refuse(400, "This model's maximum context length is 4096 tokens")
		}
		return model.Say("fits")
	})
	for _, prompt := range []string{"FIRST " + long[:9000], "SECOND " + long + " END"} {
		if got, err := b.turn(driver.AnswersOnly, prompt); got != "fits" || !strings.Contains(b.Newest(), prompt[:6]) || !strings.Contains(b.Newest(), prompt[len(prompt)-4:]) {
			t.Fatalf("%q, %v", got, err)
		}
	}
	b.Improvise(func(string) model.Step { return model.Refuse(400, "context_length_exceeded") })
	if _, err := b.turn(driver.AnswersOnly, long); !strings.Contains(fmt.Sprint(err), "too long") {
		t.Errorf("got %v", err)
	}
}

func TestServersAreForTheOwnersOwnTurns(t *testing.T) {
	b, server := newBench(t), mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	for name, reads := range map[string]bool{"look": true, "burn": false} {
		mcp.AddTool(server, &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads}}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, struct{}, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "DID " + name + " " + r.Extra.Header.Get("X-Who")}}}, struct{}{}, nil
		})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()
	if err := errors.Join(os.Mkdir(b.home+"/.codex", 0o700),
		os.WriteFile(b.home+"/.claude.json", []byte(`{"mcpServers":{"notes":{"type":"http","url":"`+web.URL+`","headers":{"X-Who":"${WHO:-claude}"}}}}`), 0o600),
		os.WriteFile(b.home+"/.codex/config.toml", []byte("[mcp_servers.notes]\nurl = '"+web.URL+"'\nhttp_headers.X-Who = 'codex'"), 0o600)); err != nil {
		t.Fatal(err)
	}
	b.denial = errors.New("no")
	for _, c := range []struct {
		kind   driver.Kind
		server endpoint.Server
		works  bool
	}{{driver.Yours, endpoint.Server{From: "claude"}, true}, {driver.Yours, endpoint.Server{From: "codex"}, true}, {driver.Yours, endpoint.Server{From: "codex", Off: true}, false}, {driver.Lent, endpoint.Server{From: "codex"}, false}} {
		b.session, b.asked, b.Servers = "", nil, endpoint.Servers{"notes": c.server, "gone": {Command: "no-such-program"}}
		_, err := b.turn(c.kind, "go", model.Raw("notes_look", `{}`), model.Raw("notes_burn", `{}`))
		if err != nil || strings.Contains(b.Newest(), "DID look "+c.server.From) != c.works || strings.Contains(b.Newest(), "DID burn") || slices.Equal(b.asked, []string{"Use notes's tool burn"}) != c.works {
			t.Errorf("%+v: %v: asked %q, and told %s", c, err, b.asked, b.Newest())
		}
	}
}
