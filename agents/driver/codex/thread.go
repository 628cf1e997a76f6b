package codex

import (
	"cmp"
	"encoding/json"
	"os"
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
		p.Approval, p.Reviewer, p.Profile, p.Config.Default = "untrusted", "user", "lent", "lent"
		p.Config.Profiles = map[string]profile{"lent": {Extends: ":workspace", Files: d.lentFiles(t)}}
		p.Config.Shell = &shellPolicy{Exclude: slices.Concat(accountVariables, own.keyVariables()), Set: map[string]string{"HOME": d.env.Get("HOME")}}
	default:
		p.Approval, p.Sandbox, p.Environments = "never", "read-only", []string{}
	}
	if t.Kind == driver.Review && t.Session == "" {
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

// lentFiles is what a lent turn's commands may do with each of some paths.
// With any path denied, Codex never runs a command again outside its sandbox.
func (d Driver) lentFiles(t driver.Turn) map[string]string {
	files := map[string]string{filepath.Join(d.home(t.Kind), "sessions"): "deny"}
	for _, path := range t.Hidden {
		files[path] = "deny"
	}
	// Not its whole home, in which Codex itself may be installed.
	for _, name := range []string{"auth.json", "config.toml", "history.jsonl", "sessions", "memories"} {
		files[filepath.Join(d.ownHome(), name)] = "deny"
	}
	// The copies of the provider's settings can hold a token.
	secrets := []string{d.env.Get("GOOGLE_APPLICATION_CREDENTIALS"), d.env.Get("AWS_SHARED_CREDENTIALS_FILE")}
	for _, kind := range []driver.Kind{driver.Lent, driver.Review, driver.AnswersOnly} {
		secrets = append(secrets, filepath.Join(d.home(kind), "config.toml"))
	}
	for _, path := range secrets {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			files[path] = "deny"
		}
	}
	files[t.Dir], files[t.Cache], files[t.GitDir] = "write", "write", "read"
	return files
}
