package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"teamroom/agents/driver"
)

// The approval policies that teamroom sets. An owner's own may also be an object.
var (
	neverAsk  = json.RawMessage(`"never"`)
	alwaysAsk = json.RawMessage(`"untrusted"`)
)

// threadOf returns how a thread is begun. One that is resumed forgets most of it, and is told again.
func (d Driver) threadOf(t driver.Turn, own settings) (params, error) {
	p := params{Dir: t.Dir, Thread: t.Session, ExcludeTurns: t.Session != "", Model: t.Model, Config: commonOverrides(t)}
	ownerTrusts := t.Project != "" && own.Projects[t.Project] == trusted
	// Left unsaid, Codex would trust the project, run its servers, and write that in the owner's settings.
	level := untrusted
	if t.Kind == driver.Yours && ownerTrusts {
		level, p.Briefing = trusted, t.Briefing
	} else {
		// Codex reads no AGENTS.md in a folder that is not trusted.
		p.Briefing = t.BriefingWithInstructions()
	}
	p.Config.Projects = map[string]trust{t.Dir: level, cmp.Or(t.Project, t.Dir): level}

	if t.Kind != driver.Yours && ownerTrusts {
		project, err := readSettings(filepath.Join(t.Project, ".codex"))
		if err != nil {
			return p, err
		}
		p.Model = cmp.Or(t.Model, project.Model)
	}
	switch t.Kind {
	case driver.Yours:
		d.limitOwnThread(p.Config, own)
		if t.Plan {
			d.holdOwnPlan(&p)
		}
	case driver.Lent:
		// Each command and edit is asked for. What holds them is teamroom's sandbox, and not Codex's.
		p.Approval, p.Reviewer, p.Sandbox = alwaysAsk, "user", "danger-full-access"
		hidden := slices.Concat(accountVariables, own.keyVariables(), []string{lentKeyVariable})
		p.Config.Shell = &shellPolicy{Exclude: hidden, Set: map[string]string{"HOME": d.env.Get("HOME")}}
		if t.Sandbox != nil {
			p.Environments = []environment{{sandboxEnvironment, t.Dir}}
		}
		if t.NoCommands {
			p.Config.Features["shell_tool"] = false
			p.Config.Features["unified_exec"] = false
		}
	default:
		p.Approval, p.Sandbox, p.Environments = neverAsk, "read-only", []environment{}
	}
	if readsByTool(t) && t.Session == "" {
		p.Tools = json.RawMessage(readTool)
	}
	if t.Self.Program != "" {
		p.Config.reach(t)
	}
	return p, nil
}

// commonOverrides sets a turn's effort, and its tools for questions and to-do lists.
func commonOverrides(t driver.Turn) *overrides {
	return &overrides{
		Effort: t.Effort,
		Features: map[string]bool{
			"default_mode_request_user_input": asksQuestions(t),
			// With this, a reply would discard what the model is saying, and leave an allowed command to run unwatched.
			"instant_interrupt": false,
		},
		Tools: map[string]toolSetting{
			"experimental_request_user_input": {Enabled: asksQuestions(t)},
			"update_plan":                     {Enabled: t.Kind == driver.Yours || t.Kind == driver.Lent},
		},
	}
}

// openThread begins or resumes the thread.
func (c *conversation) openThread(ctx context.Context) error {
	thread, wasPlanning, err := c.startOrResume(ctx)
	if err != nil {
		return err
	}
	c.thread.Thread = thread.Thread.ID
	c.usage.Model = thread.Model
	c.host.Session(c.thread.Thread)
	c.mode, err = c.modeSettings(ctx, thread, wasPlanning)
	return err
}

func (c *conversation) startOrResume(ctx context.Context) (thread result, wasPlanning bool, err error) {
	if c.Session == "" {
		thread, err = c.server.await(ctx, "thread/start", c.thread)
		return thread, false, err
	}
	// A thread keeps its last model and effort, unless its provider is named. Then it takes both from the settings.
	settings, err := c.server.await(ctx, "config/read", params{})
	if err != nil {
		return result{}, false, err
	}
	resume := c.thread
	resume.Provider = cmp.Or(settings.Config.Provider, "openai")
	thread, err = c.server.await(ctx, "thread/resume", resume)
	if errors.Is(err, errPlanProfile) {
		resume.Profile = readOnlyProfile
		thread, err = c.server.await(ctx, "thread/resume", resume)
		return thread, true, err
	}
	return thread, thread.CollaborationMode.Mode == planMode, err
}

// limitOwnThread takes from the owner's own turn the withheld features, and from its commands the model's keys.
func (d Driver) limitOwnThread(config *overrides, own settings) {
	for _, feature := range withheldFeatures {
		config.Features[feature] = false
	}
	// The keys are set to nothing, as a list of exclusions would replace the owner's own.
	config.Shell = &shellPolicy{Set: map[string]string{}}
	for _, name := range own.keyVariables() {
		if d.env.Get(name) != "" {
			config.Shell.Set[name] = ""
		}
	}
}
