// Package endpoint is an agent of teamroom's own making, on any server that speaks
// OpenAI's Chat Completions API. It picks a model (pick.go), streams its replies
// (chat.go), and runs the tools that it calls (tools.go, servers.go).
package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
)

// Name is the engine that stands for any of the owner's models.
const Name = "endpoint"

// maxRounds is how often a model may call tools in one turn.
const maxRounds = 100

// Driver is the owner's endpoints, for one turn.
type Driver struct {
	Env     proc.Env
	Models  Models
	Servers Servers
	// Folder keeps the conversations, and Hidden is what no tool reads or writes, whoever allows it.
	Folder string
	Hidden []string
	// Only, if set, names the one model to use. Experience is how models have failed before.
	Only, Experience string
}

// Name implements driver.Driver.
func (Driver) Name() string { return Name }

// SignIn implements driver.Driver.
func (Driver) SignIn() string { return "teamroom endpoint add" }

// Interactive implements driver.Driver. It has no screen of its own.
func (Driver) Interactive(string) []string { return nil }

// Check implements driver.Driver.
func (d Driver) Check(context.Context) error {
	if len(d.Models.All()) == 0 {
		return driver.Failure("its owner has enabled no model; they can with `teamroom endpoint add`")
	}
	return nil
}

// run is one turn.
type run struct {
	Driver
	driver.Turn
	conversation
	host   driver.Host
	tools  []tool
	keys   []string
	tokens int
}

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	answer, err := d.answer(ctx, t, host)
	host.Said(answer)
	return err
}

func (d Driver) answer(ctx context.Context, t driver.Turn, host driver.Host) (answer string, err error) {
	r := &run{Driver: d, Turn: t, host: host}
	if err := d.Check(ctx); err != nil {
		return "", err
	} else if r.conversation, err = open(d.Folder, t.Session); err != nil {
		return "", err
	}
	for _, name := range d.Models.Variables() {
		r.keys = append(r.keys, d.Env.Get(name))
	}
	host.Spawned(proc.Process{})
	model, why := r.pick(ctx)
	defer func() {
		r.host.Used(driver.Usage{Model: strings.TrimSuffix(model.Name+", "+r.Effort, ", "), Why: why, Tokens: r.tokens, SessionCost: r.Cost})
		if failed := r.save(d.Folder); failed != nil {
			fmt.Fprintln(host, "The conversation was not saved:", failed)
		} else {
			host.Session(r.id)
		}
	}()
	if t.Kind != driver.AnswersOnly {
		closeAll, err := r.equip(ctx)
		if err != nil {
			return "", err
		}
		defer closeAll()
	}
	r.Messages = append(r.Messages, message{Role: "user", Content: hide(t.Prompt, r.keys...), pictures: t.Pictures})
	for round := range maxRounds {
		host.Step(driver.Thinking)
		got, err := r.next(ctx, model)
		if err != nil {
			return "", err
		}
		if round == 0 && len(got.Calls) == 0 && strings.TrimSpace(got.Content) == "" {
			return "", driver.Failure("the model's answer was empty")
		} else if r.Messages = append(r.Messages, got.message); len(got.Calls) == 0 {
			return answerOf(got)
		}
		for i, call := range got.Calls {
			// A server refuses a history with arguments that are no JSON.
			if !json.Valid([]byte(call.Function.Arguments)) {
				got.Calls[i].Function.Arguments = "{}"
			}
			r.Messages = append(r.Messages, message{Role: "tool", Answers: call.ID, Content: hide(r.call(ctx, call), r.keys...)})
		}
	}
	return "", driver.Failure(fmt.Sprintf("the model called tools %d times and came to no answer", maxRounds))
}

func answerOf(got reply) (string, error) {
	// Local models think aloud, up to a tag.
	if thought, after, found := strings.Cut(got.Content, "</think>"); found && !strings.HasSuffix(thought, "`") {
		got.Content = after
	}
	switch got.finish {
	case "content_filter":
		return "", driver.Failure("the endpoint's filter withheld the answer")
	case "length":
		return got.Content + "\n\n(The answer was cut off at the model's limit.)", nil
	}
	return got.Content, nil
}

// next gets the model's next reply, with as much of the conversation as it can take.
func (r *run) next(ctx context.Context, model Model) (reply, error) {
	system := message{Role: "system", Content: r.Briefing}
	if model.Context > 0 {
		tools, _ := json.Marshal(r.tools) // as it will be for the request
		r.shrink(model.Context*bytesPerToken*3/4 - len(r.Briefing) - len(tools))
	}
	for {
		got, err := r.ask(ctx, model, request{Messages: append([]message{system}, r.Messages...), Tools: r.tools, Effort: r.Effort}, r.host.Writing)
		switch {
		case errors.Is(err, errNoPictures) && r.dropPictures():
		case errors.Is(err, errNoTools) && r.tools != nil:
			r.tools, system.Content = nil, system.Content+" But this model cannot call tools, so say that if the request needs any."
		case !errors.Is(err, errTooLong):
			return got, err
		case r.shrink(r.size() / 2):
			r.host.Step("Making room in the model's context")
		default:
			return got, driver.Failure("the request is too long for the model's context")
		}
	}
}

// ask sends one request, and counts what it cost.
func (r *run) ask(ctx context.Context, model Model, q request, show func(string)) (reply, error) {
	key, err := model.Secret(ctx, r.Driver.Env)
	if err != nil {
		fmt.Fprintln(r.host, err)
		return reply{}, cmp.Or(context.Cause(ctx), error(driver.Failure("its owner's key for the endpoint is not to be had; `teamroom doctor` tells them why")))
	}
	q.Model, r.keys = model.ID, append(r.keys, key)
	got, err := line{model.URL, key, r.host}.complete(ctx, q, show)
	if r.tokens += got.Read + got.Written; len(model.Price) > 0 {
		r.Cost += (float64(got.Read)*model.Price[0] + float64(got.Written)*model.Price[1]) / 1e6
	}
	got.Content = hide(got.Content, key)
	return got, err
}
