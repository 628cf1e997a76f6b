package agents

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/sandbox"
	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/serve"
	"teamroom/room"
)

const (
	sandboxTrialTime = 20 * time.Second
	// agentTrialTime is for one agent, and allAgentsTime covers the four that teamroom knows and a model.
	agentTrialTime = time.Minute
	allAgentsTime  = 6 * agentTrialTime

	trialBriefing = "teamroom is checking that you can answer."
	trialPrompt   = "Answer with the one word: ready"

	// sandboxProbe prints what it could read of a file in its own temporary folder, and of one in the folder $1. It also writes there.
	sandboxProbe = `echo inside >"$TMPDIR/own"; read -r own <"$TMPDIR/own"; read -r other <"$1/canary"; echo x >"$1/written"; echo $own $other`
)

var versionNumber = lazyregexp.New(`\d+\.\d+\.\d+`)

// trials tries the sandbox and each agent for real. Its fields are those of Deps.
type trials struct {
	machine      *agents.Machine
	hasModels    func() bool
	defaultModel func() (driver.Driver, error)
	log          *slog.Logger
}

func (d Deps) registerTrials(r *serve.Registry) {
	t := trials{machine: d.Machine, hasModels: d.HasModels, defaultModel: d.DefaultModel, log: d.Log}
	r.Trials.AddAt(40, "the sandbox", serve.Trial{Limit: sandboxTrialTime, Run: t.trySandbox})
	r.Trials.AddAt(50, "the agents", serve.Trial{Notice: t.announceAgents, Limit: allAgentsTime, Run: t.tryAgents})
}

// trySandbox fails for a sandbox that cannot start only if something would use it.
func (t trials) trySandbox(ctx context.Context, _ api.Caller, report func(api.Finding)) {
	if err := t.machine.CheckSandbox(ctx); err != nil {
		t.machine.Drivers.Check(ctx)
		level := api.Warning
		if len(t.machine.Drivers.Working()) > 0 || t.hasModels() {
			level = api.Fault
		}
		report(api.Finding{Level: level, Check: "sandbox", Text: err.Error()})
		return
	}
	if err := probeSandbox(ctx, t.machine.Lender.Keyless()); err != nil {
		report(api.Finding{Level: api.Fault, Check: "sandbox", Text: err.Error()})
		return
	}
	report(api.Finding{Level: api.Fine, Check: "sandbox", Text: "a command in it can use its own folder, and cannot read or write another"})
}

// probeSandbox runs a command in a box, and has it reach for a folder that is made for the purpose outside.
func probeSandbox(ctx context.Context, env proc.Env) error {
	outside, err := os.MkdirTemp("", "teamroom-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(outside)
	if err := os.WriteFile(filepath.Join(outside, "canary"), []byte("outside\n"), 0o600); err != nil {
		return err
	}
	box, err := sandbox.Open(env, sandbox.Policy{}, sandbox.Gate{})
	if err != nil {
		return err
	}
	defer box.Close()

	words := append(box.Prefix(), "/bin/sh", "-c", sandboxProbe, "sh", outside)
	command := proc.Command(ctx, words[0], words[1:]...)
	command.Dir = box.Temp
	command.Env = proc.Env{}
	printed, err := command.Output()
	if err != nil {
		return fmt.Errorf("a command in it fails: %w", err)
	}
	_, notWritten := os.Stat(filepath.Join(outside, "written"))
	switch {
	case strings.Contains(string(printed), "outside") || notWritten == nil:
		return errors.New("a command in it reached a folder outside; let no teammate's request run commands here, and report this")
	case !strings.Contains(string(printed), "inside"):
		return errors.New("a command in it cannot use its own temporary folder")
	}
	return nil
}

// announceAgents is empty if no agent or model will be asked.
func (t trials) announceAgents(ctx context.Context) string {
	t.machine.Drivers.Check(ctx)
	if !slices.ContainsFunc(t.machine.Drivers.Working(), roster.Reserved) && !t.hasModels() {
		return ""
	}
	return "Asking each of your agents for one word, which costs it a small turn…"
}

// tryAgents has each agent that is installed, and the owner's model, answer once. No room learns of those turns.
func (t trials) tryAgents(ctx context.Context, _ api.Caller, report func(api.Finding)) {
	drivers := t.machine.Drivers
	tried := 0
	for _, name := range drivers.Offered() {
		engine := drivers.Named(name)
		if engine == nil {
			continue // the settings have just changed
		}
		if finding, installed := t.tryAgent(ctx, engine); installed {
			report(finding)
			tried++
		}
	}
	if t.hasModels() {
		report(t.tryModel(ctx))
		return
	}
	if tried == 0 {
		report(api.Finding{Level: api.Warning, Check: "agents", Text: "none was found, so none was tried"})
	}
}

func (t trials) tryAgent(ctx context.Context, engine driver.Driver) (finding api.Finding, installed bool) {
	ctx, cancel := context.WithTimeout(ctx, agentTrialTime)
	defer cancel()
	problem := engine.Check(ctx)
	if errors.Is(problem, driver.ErrNotInstalled) {
		return api.Finding{}, false
	}
	if !roster.Reserved(engine.Name()) {
		words := "not tried, as an agent that you added by its command cannot be held to a turn with no tools"
		return api.Finding{Level: api.Warning, Check: engine.Name(), Text: words}, true
	}
	version := t.versionOf(ctx, engine.Name())
	if problem != nil {
		finding = t.trialFailure(engine.Name(), engine, problem)
	} else {
		finding = t.askOnce(ctx, engine.Name(), engine)
	}
	finding.Text = "version " + version + ": " + finding.Text
	return finding, true
}

func (t trials) tryModel(ctx context.Context) api.Finding {
	ctx, cancel := context.WithTimeout(ctx, agentTrialTime)
	defer cancel()
	engine, err := t.defaultModel()
	if err != nil {
		return api.Finding{Level: api.Fault, Check: "model", Text: err.Error()}
	}
	return t.askOnce(ctx, "model", engine)
}

// versionOf returns the number that an agent's program gives for itself, and nothing else that it prints.
func (t trials) versionOf(ctx context.Context, name string) string {
	env := t.machine.Lender.Keyless()
	program, found := driver.Locate(env, name)
	if !found {
		return "unknown"
	}
	command := proc.Command(ctx, program, "--version")
	command.Env = driver.Plain(env)
	printed, err := command.Output()
	if err != nil || !versionNumber.Match(printed) {
		return "unknown"
	}
	return string(versionNumber.Find(printed))
}

func (t trials) askOnce(ctx context.Context, label string, engine driver.Driver) api.Finding {
	began := time.Now()
	answer, err := t.machine.AskPrivately(ctx, engine, trialBriefing, trialPrompt, trialPrompt)
	switch {
	case ctx.Err() != nil:
		return t.trialFailure(label, engine, ctx.Err())
	case err != nil:
		return t.trialFailure(label, engine, err)
	case answer == "":
		return api.Finding{Level: api.Fault, Check: label, Text: "its turn ended with no answer"}
	}
	return api.Finding{Level: api.Fine, Check: label, Text: fmt.Sprintf("it answered in %.1f s", time.Since(began).Seconds())}
}

// trialFailure words a failure for the report. A provider's own words can name the owner's account, so they go only to the log.
func (t trials) trialFailure(label string, engine driver.Driver, err error) api.Finding {
	t.log.Warn("an agent failed its trial", "agent", label, "why", t.machine.Secrets().Mask(err.Error()))
	words := "it does not start; daemon.log says why"
	cause, isWorded := errors.AsType[driver.Failure](err)
	switch {
	case errors.Is(err, driver.ErrSignedOut):
		words = roster.SignedOutError{Agent: label, SignIn: engine.SignIn()}.Error()
	case errors.Is(err, context.DeadlineExceeded):
		words = fmt.Sprintf("it gave no answer within %s", room.Duration(agentTrialTime))
	case isWorded:
		// A driver words its failures for the whole room.
		words = strings.NewReplacer("its owner's", "your", "its owner has", "you have").Replace(string(cause)) + "; daemon.log has the details"
	}
	return api.Finding{Level: api.Fault, Check: label, Text: words}
}
