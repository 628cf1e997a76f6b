package acp

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
)

// tree is where a turn's files are. It gives an agent's paths and calls as the owner knows them.
type tree struct {
	// dir is the worktree, and workdir, if set, the folder where the agent runs in its place.
	dir, workdir string
}

// cwd is the folder that the agent runs in.
func (t tree) cwd() string { return cmp.Or(t.workdir, t.dir) }

func (t tree) outside(path string) bool { return !driver.Inside(t.dir, path) }

// absolute returns a path as it is without the link from a review's working directory to the worktree.
func (t tree) absolute(path string) string {
	path = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.cwd(), path)
	}
	if t.workdir == "" {
		return path
	}
	if rest, ok := strings.CutPrefix(path+"/", t.workdir+"/tree/"); ok {
		return filepath.Join(t.dir, rest)
	}
	return path
}

// permissionOf shows the owner all that a call would do.
func (t tree) permissionOf(k *call, raw json.RawMessage) driver.Permission {
	if k.runs() {
		return driver.Permission{Tool: "Shell", Title: driver.RunCommand, Detail: k.command()}
	}
	var details, writes []string
	for _, content := range k.Content {
		change := content.Diff
		if change == nil {
			continue
		}
		var before string
		if change.OldText != nil {
			before = *change.OldText
		}
		path := t.absolute(change.Path)
		details = append(details, strings.TrimPrefix(path, t.dir+"/")+driver.Replaced(path, before, change.NewText))
		writes = append(writes, path)
	}
	if len(writes) == 0 {
		return t.toolPermission(k, raw)
	}
	for _, at := range k.Locations {
		path := t.absolute(at.Path)
		if !slices.Contains(writes, path) {
			details = append(details, "It also changes "+path)
			writes = append(writes, path)
		}
	}
	return driver.Permission{Tool: "Edit", Title: "Edit files", Detail: strings.Join(details, "\n"), Writes: writes}
}

// kindTitles words the kinds of call that are neither a command nor an edit with a diff.
var kindTitles = map[sdk.ToolKind]string{
	sdk.ToolKindRead:       "Read a file",
	sdk.ToolKindSearch:     "Search",
	sdk.ToolKindFetch:      "Fetch from the web",
	sdk.ToolKindEdit:       "Edit a file",
	sdk.ToolKindDelete:     "Delete a file",
	sdk.ToolKindMove:       "Move a file",
	sdk.ToolKindSwitchMode: "Change its mode",
}

// toolPermission shows such a call by its title, its files, its own words and its arguments.
func (t tree) toolPermission(k *call, raw json.RawMessage) driver.Permission {
	lines := []string{k.Title}
	for _, at := range k.Locations {
		lines = append(lines, t.absolute(at.Path))
	}
	for _, content := range k.Content {
		if content.Content != nil && content.Content.Content.Text != nil {
			lines = append(lines, content.Content.Content.Text.Text)
		}
	}
	var given struct{ RawInput json.RawMessage }
	if err := json.Unmarshal(raw, &given); err == nil && len(given.RawInput) > 0 {
		lines = append(lines, driver.Arguments(given.RawInput))
	}
	detail := strings.TrimSpace(strings.Join(slices.Compact(lines), "\n"))
	return driver.Permission{Tool: "a tool", Title: cmp.Or(kindTitles[k.Kind], "Use a tool"), Detail: detail}
}
