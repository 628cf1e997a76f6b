// Package endpoint is an agent of teamroom's own making, on any server that speaks one of
// OpenAI's APIs. It picks a model (pick.go) and has it work until it answers (answer.go).
// Each reply is asked for (ask.go) over Chat Completions (chat.go) or the Responses API
// (responses.go), and the tools that it calls are run (tools.go, servers.go). People steer it
// and answer its questions on the way (dialogue.go).
package endpoint

import (
	"context"
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// Name is the engine that stands for any of the owner's models.
const Name = "endpoint"

// Driver is the owner's endpoints, for one turn.
type Driver struct {
	Env     proc.Env
	Enabled Models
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
	if len(d.Enabled.All()) == 0 {
		return driver.Failure("its owner has enabled no model; they can with `teamroom endpoint add`")
	}
	return nil
}

// run is one turn.
type run struct {
	Driver
	driver.Turn
	// history is the conversation so far, which is saved for the next turn.
	history conversation
	// instructions is the project's, as the end of the system prompt.
	instructions string
	host         driver.Host
	model        Model
	// onOllama says that the model's server has turned out to be Ollama.
	onOllama bool
	tools    []tool
	keys     []string
	tokens   int
}

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	if err := d.Check(ctx); err != nil {
		return err
	}
	candidates, err := d.candidates(t)
	if err != nil {
		return err
	}
	earlier, err := open(d.Folder, t.Session)
	if err != nil {
		return err
	}
	r := &run{Driver: d, Turn: t, history: earlier, host: host, instructions: t.InstructionSection()}
	for _, name := range d.Enabled.Variables() {
		r.keys = append(r.keys, d.Env.Get(name))
	}
	host.Spawned(proc.Process{})
	var why string
	r.model, why = r.pick(ctx, candidates)
	defer r.end(why)
	// A model's reasoning is signed or encrypted for that model alone.
	if r.model.Name != earlier.Model {
		r.history.dropReasoning()
	}
	if t.Kind != driver.AnswersOnly {
		closeAll, err := r.equip(ctx)
		if err != nil {
			return err
		}
		defer closeAll()
	}
	r.history.Messages = append(r.history.Messages, message{Role: "user", Content: hide(t.Prompt, r.keys...), pictures: t.Pictures})
	return r.converse(ctx)
}

// end tells what the turn used, and why that model, and saves the conversation.
func (r *run) end(why string) {
	model := r.model.Name
	// The host itself shows an effort that a person chose.
	if r.history.Effort != r.Effort {
		model = strings.TrimSuffix(model+", "+r.history.Effort, ", ")
	}
	r.host.Used(driver.Usage{Model: model, Why: why, Tokens: r.tokens, SessionCost: r.history.Cost})
	if err := r.history.save(r.Folder); err != nil {
		fmt.Fprintln(r.host, "The conversation was not saved:", err)
		return
	}
	r.host.Session(r.history.id)
}
