package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/driver/tools"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const fetchTime = time.Minute

type tool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
	call func(ctx context.Context, arguments []byte) (string, error)
}

func (r *run) offer(offered ...driver.Tool) {
	for _, one := range offered {
		t := tool{Type: "function", call: one.Call}
		t.Function.Name, t.Function.Description, t.Function.Parameters = one.Name, one.Description, one.Schema
		r.tools = append(r.tools, t)
	}
}

// equip gives the turn the tools of its kind.
func (r *run) equip(ctx context.Context) (closeAll func(), err error) {
	mask := func(output string) string { return hide(output, r.keys...) }
	worktree, err := tools.Open(ctx, r.Turn, r.host, tools.Options{FreeEdits: true, Hidden: r.Hidden, Shell: "/bin/sh", Env: r.environment(), Mask: mask})
	if err != nil {
		return nil, err
	}
	r.offer(worktree.All()...)
	if r.Kind == driver.Review {
		return worktree.Close, nil
	}
	r.offer(driver.TextTool("fetch", "Get a web address, once its owner allows it.", []string{"url"}, r.fetch))
	r.offer(toDoTool(r.host))
	if r.Attended {
		r.offer(driver.QuestionTool(r.host))
	}
	hangUp := r.connect(ctx)
	return func() { hangUp(); worktree.Close() }, nil
}

// call returns what the model is told of a call, which for a bad one is how to mend it.
func (r *run) call(ctx context.Context, c toolCall) string {
	i := slices.IndexFunc(r.tools, func(t tool) bool { return t.Function.Name == c.Function.Name })
	arguments := []byte(cmp.Or(strings.TrimSpace(c.Function.Arguments), "{}"))
	switch {
	case ctx.Err() != nil:
		return "Error: the turn was stopped."
	case i < 0:
		return "Error: you have no tool of that name."
	case !json.Valid(arguments):
		return "Error: the arguments are not JSON, or were cut off. Make the call again, with less in it if it was long."
	}
	result, err := r.tools[i].call(ctx, arguments)
	if err != nil {
		return text.Head("Error: "+err.Error(), driver.MaxResult)
	}
	return result
}

// environment is that of a command, which no key is in.
func (r *run) environment() proc.Env {
	env := r.Driver.Env.Without(r.Enabled.Variables()...)
	if r.Kind != driver.Yours {
		env = driver.Plain(env)
	}
	return env.With(r.Turn.Env...)
}

// fetch follows no redirect, as its owner has allowed only this address.
func (r *run) fetch(ctx context.Context, in map[string]string) (string, error) {
	if !strings.HasPrefix(in["url"], "http://") && !strings.HasPrefix(in["url"], "https://") {
		return "", errors.New("give an address that begins with http:// or https://")
	} else if err := r.host.Permit(ctx, driver.Permission{Tool: "the network", Title: "Fetch a web address", Detail: in["url"]}); err != nil {
		return "", err
	}
	r.host.Step("Fetching a page")
	page, err := get(ctx, in["url"])
	r.logTool("fetch", err)
	return page, err
}

// logTool adds the call of a tool other than the worktree's to the turn's log.
func (r *run) logTool(name string, failure error) {
	action := driver.Action{Kind: driver.UsedTool, Subject: name}
	if failure != nil {
		action.Failure = hide(failure.Error(), r.keys...)
	}
	r.host.Did(action)
}

func get(ctx context.Context, address string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	q, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	answer, err := client.Do(q)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, driver.MaxResult))
	return strings.TrimSpace(answer.Status+" "+answer.Header.Get("Location")) + "\n" + strings.ToValidUTF8(string(body), "�"), err
}
