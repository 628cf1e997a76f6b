package codex

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"teamroom/agents/driver"
)

// threadOf returns how a thread is begun. One that is resumed forgets it all, and is told again.
func (d Driver) threadOf(t driver.Turn, own settings) (params, error) {
	p := params{Dir: t.Dir, Thread: t.Session, ExcludeTurns: t.Session != "", Config: &overrides{}}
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
		p.Model = project.Model
	}
	switch t.Kind {
	case driver.Yours:
		d.limitOwnThread(p.Config, own)
	case driver.Lent:
		// Each command and edit is asked for. What holds them is teamroom's sandbox, and not Codex's.
		p.Approval, p.Reviewer, p.Sandbox = "untrusted", "user", "danger-full-access"
		hidden := slices.Concat(accountVariables, own.keyVariables(), []string{lentKeyVariable})
		p.Config.Shell = &shellPolicy{Exclude: hidden, Set: map[string]string{"HOME": d.env.Get("HOME")}}
		if t.Sandbox != nil {
			p.Environments = []environment{{sandboxEnvironment, t.Dir}}
		}
		if t.NoCommands {
			p.Config.Features = map[string]bool{"shell_tool": false, "unified_exec": false}
		}
	default:
		p.Approval, p.Sandbox, p.Environments = "never", "read-only", []environment{}
	}
	if readsByTool(t) && t.Session == "" {
		p.Tools = json.RawMessage(readTool)
	}
	if t.Self.Program != "" {
		p.Config.reach(t)
	}
	return p, nil
}

// limitOwnThread takes from the owner's own turn the withheld features, and from its commands the model's keys.
func (d Driver) limitOwnThread(config *overrides, own settings) {
	config.Features = map[string]bool{}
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
