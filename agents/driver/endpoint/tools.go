package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/driver/files"
	"teamroom/internal/proc"
	"teamroom/internal/text"
)

const (
	commandTime = 15 * time.Minute
	fetchTime   = time.Minute
)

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
	worktree, err := files.Open(r.Turn, r.host, files.Options{FreeEdits: true, Hidden: r.Hidden})
	if err != nil {
		return nil, err
	}
	r.offer(worktree.Tools()...)
	if r.Kind == driver.Review {
		return worktree.Close, nil
	}
	if !r.NoCommands {
		r.offer(driver.TextTool("run", "Run a shell command in the worktree, once its owner allows it.", []string{"command"}, r.shell))
	}
	r.offer(driver.TextTool("fetch", "Get a web address, once its owner allows it.", []string{"url"}, r.fetch))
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
	env := r.Driver.Env.Without(r.Models.Variables()...)
	if r.Kind != driver.Yours {
		env = driver.Plain(env)
	}
	return env.With(r.Turn.Env...)
}

// output keeps the end of what a command prints, and shows it as it comes.
type output struct {
	*run
	kept proc.Ending
}

func (o *output) Write(p []byte) (int, error) {
	_, _ = o.kept.Write(p)
	o.host.Printed("run", hide(o.kept.String(), o.keys...))
	return len(p), nil
}

func (r *run) shell(ctx context.Context, in map[string]string) (string, error) {
	if err := r.host.Permit(ctx, driver.Permission{Tool: "run", Title: driver.RunCommand, Detail: in["command"], Sandbox: r.Held()}); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	words := []string{"/bin/sh", "-c", in["command"]}
	if r.Sandbox != nil {
		words = append(r.Sandbox.Prefix(), words...)
	}
	out, cmd := &output{r, proc.Ending{Most: driver.MaxResult / 2}}, proc.Command(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Dir, r.environment(), out, out
	r.host.Began("run", in["command"])
	if cmd.Start() == nil {
		p, _ := proc.Of(cmd.Process.Pid)
		r.host.Spawned(p)
		_ = cmd.Wait() // the exit code tells
	}
	if ctx.Err() != nil && cmd.ProcessState.ExitCode() < 0 {
		r.host.Ended("run", driver.Killed)
		return fmt.Sprintf("It was ended before it had finished; a command may take %.0f minutes\n%s", commandTime.Minutes(), &out.kept), nil
	}
	r.host.Ended("run", cmd.ProcessState.ExitCode())
	return fmt.Sprintf("Exit code %d\n%s%s", cmd.ProcessState.ExitCode(), &out.kept, r.ExplainBlocked(r.host, out.kept.String())), nil
}

// fetch follows no redirect, as its owner has allowed only this address.
func (r *run) fetch(ctx context.Context, in map[string]string) (string, error) {
	if !strings.HasPrefix(in["url"], "http://") && !strings.HasPrefix(in["url"], "https://") {
		return "", errors.New("give an address that begins with http:// or https://")
	} else if err := r.host.Permit(ctx, driver.Permission{Tool: "the network", Title: "Fetch a web address", Detail: in["url"]}); err != nil {
		return "", err
	}
	r.host.Step("Fetching a page")
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	q, err := http.NewRequestWithContext(ctx, http.MethodGet, in["url"], nil)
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
