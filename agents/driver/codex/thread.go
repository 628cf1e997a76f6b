package codex

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"teamroom/agents/driver"
)

// threadOf returns how a thread is begun. One that is resumed forgets it all, and is told again.
func (d Driver) threadOf(t driver.Turn, own settings) params {
	// Left unsaid, Codex would trust the project, run its servers, and write that in the owner's settings.
	level := trust{"untrusted"}
	p := params{Dir: t.Dir, Briefing: t.Briefing, Thread: t.Session, ExcludeTurns: t.Session != "", Config: &overrides{}}
	switch t.Kind {
	case driver.Yours:
		level = cmp.Or(own.Projects[t.Project], level)
	case driver.Lent:
		// With any path denied, Codex never runs a command again outside its sandbox.
		files := map[string]string{filepath.Join(d.home(t.Kind), "sessions"): "deny"}
		for _, path := range t.Hidden {
			files[path] = "deny"
		}
		// Not its whole home, in which Codex itself may be installed.
		for _, name := range []string{"auth.json", "config.toml", "history.jsonl", "sessions", "memories"} {
			files[filepath.Join(d.ownHome(), name)] = "deny"
		}
		files[t.Dir], files[t.Cache], files[t.GitDir] = "write", "write", "read"
		p.Approval, p.Reviewer, p.Profile, p.Config.Default = "untrusted", "user", "lent", "lent"
		p.Config.Profiles = map[string]profile{"lent": {Extends: ":workspace", Files: files}}
		p.Config.Shell = &shellPolicy{Exclude: []string{"OPENAI_*", cmp.Or(own.key(), "CODEX_API_KEY")}, Set: map[string]string{"HOME": d.env.Get("HOME")}}
	default:
		p.Approval, p.Sandbox, p.Environments = "never", "read-only", []string{}
	}
	if t.Kind == driver.Review && t.Session == "" {
		p.Tools = json.RawMessage(readTool)
	}
	if t.Self.Program != "" {
		p.Config.reach(t)
	}
	p.Config.Projects = map[string]trust{t.Dir: level, cmp.Or(t.Project, t.Dir): level}
	return p
}

// readTool is all that a review has. Codex's own way to read is its shell.
const readTool = `[{"type":"function","name":"read","description":"Read a file of the worktree, or list a folder of it.",
"inputSchema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}]`

const maxRead = 256 << 10

func read(tree, path string) (string, error) {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, err := root.OpenFile(filepath.Clean(strings.TrimPrefix(path, tree+"/")), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	entries, notFolder := file.ReadDir(-1)
	if notFolder != nil {
		content, err := io.ReadAll(io.LimitReader(file, maxRead))
		return string(content), err
	}
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString(fs.FormatDirEntry(entry) + "\n")
	}
	return list.String(), nil
}
