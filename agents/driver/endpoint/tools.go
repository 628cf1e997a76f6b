package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
	"teamroom/internal/text"
)

const (
	// maxResult is the most of a tool's result that the model is given.
	maxResult   = 48 << 10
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
	run func(ctx context.Context, arguments []byte) (string, error)
}

func (r *run) offer(name, description string, schema []byte, run func(context.Context, []byte) (string, error)) {
	t := tool{Type: "function", run: run}
	t.Function.Name, t.Function.Description, t.Function.Parameters = name, description, schema
	r.tools = append(r.tools, t)
}

// builtIn offers a tool whose arguments are texts. The name of one that may be left out ends in a question mark.
func (r *run) builtIn(name, description string, arguments []string, run func(context.Context, map[string]string) (string, error)) {
	var properties []string
	required := []string{}
	for _, a := range arguments {
		a, optional := strings.CutSuffix(a, "?")
		if properties = append(properties, fmt.Sprintf(`%q:{"type":"string"}`, a)); !optional {
			required = append(required, a)
		}
	}
	list, _ := json.Marshal(required) // it has only texts
	schema := fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), list)
	r.offer(name, description, schema, func(ctx context.Context, raw []byte) (string, error) {
		var given map[string]json.RawMessage
		_ = json.Unmarshal(raw, &given) // then all are missing
		in := map[string]string{}
		for a, value := range given {
			s := string(value) // which stays so if it is a number
			if _ = json.Unmarshal(value, &s); string(value) != "null" {
				in[a] = s
			}
		}
		for _, a := range required {
			if _, there := in[a]; !there {
				return "", fmt.Errorf("the argument %s is missing; this tool takes %s", a, schema)
			}
		}
		return run(ctx, in)
	})
}

// equip gives the turn the tools of its kind.
func (r *run) equip(ctx context.Context) (closeAll func(), err error) {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return nil, err
	}
	f := files{r, root}
	r.builtIn("read", "Read a file, from a line on if you give one, or list a folder. Paths are relative to your worktree.", []string{"path", "line?"}, f.read)
	r.builtIn("search", "Find the lines of the worktree that match a regular expression, in the files that match a glob if you give one.", []string{"pattern", "glob?"}, f.search)
	if r.Kind == driver.Review {
		return func() { _ = root.Close() }, nil
	}
	r.builtIn("write", "Write a whole file.", []string{"path", "content"}, f.write)
	r.builtIn("edit", "Replace a text that a file has exactly once.", []string{"path", "old", "new"}, f.edit)
	if !r.NoCommands {
		r.builtIn("run", "Run a shell command in the worktree, once its owner allows it.", []string{"command"}, r.shell)
	}
	r.builtIn("fetch", "Get a web address, once its owner allows it.", []string{"url"}, r.fetch)
	hangUp := r.connect(ctx)
	return func() { hangUp(); _ = root.Close() }, nil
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
	result, err := r.tools[i].run(ctx, arguments)
	if err != nil {
		result = "Error: " + err.Error()
	}
	if len(result) > maxResult {
		return text.Head(result, maxResult) + "\n(There is more.)"
	}
	return cmp.Or(result, "(Nothing.)")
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
	out, cmd := &output{r, proc.Ending{Most: maxResult / 2}}, proc.Command(ctx, words[0], words[1:]...)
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
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxResult))
	return strings.TrimSpace(answer.Status+" "+answer.Header.Get("Location")) + "\n" + strings.ToValidUTF8(string(body), "�"), err
}
