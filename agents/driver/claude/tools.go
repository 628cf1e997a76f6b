package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"teamroom/agents/driver"
)

// toolInput has the arguments of the built-in tools.
type toolInput struct {
	Command    string `json:"command"`
	Path       string `json:"file_path"`
	Notebook   string `json:"notebook_path"`
	Content    string `json:"content"`
	Old        string `json:"old_string"`
	New        string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all"`
}

// stepOf says what a tool call does, for everyone in the space. It names files
// without their folders.
func stepOf(tool string, raw json.RawMessage, dir string) string {
	var in toolInput
	_ = json.Unmarshal(raw, &in) // other tools have other arguments
	switch tool {
	case "Bash":
		first, _, _ := strings.Cut(in.Command, "\n")
		return "Running " + strings.ReplaceAll(first, dir, ".")
	case "Read":
		return "Reading " + filepath.Base(in.Path)
	case "Edit", "Write":
		return "Editing " + filepath.Base(in.Path)
	case "Grep", "Glob":
		return "Searching"
	}
	return "Using " + tool
}

// permissionOf shows the owner all that a tool call would do.
func permissionOf(tool string, raw json.RawMessage, dir string) driver.Permission {
	var in toolInput
	p := driver.Permission{Tool: tool, Title: "Use " + tool, Detail: string(raw)}
	if json.Unmarshal(raw, &in) != nil {
		return p
	}
	path := strings.TrimPrefix(in.Path, dir+"/")
	switch tool {
	case "Bash":
		p.Title, p.Detail = driver.RunCommand, in.Command
	case "Read":
		p.Title, p.Detail = "Read a file", path
	case "Write":
		p.Title, p.Detail, p.Writes = "Write a file", path+marked("+", in.Content), []string{in.Path}
	case "Edit":
		p.Title, p.Detail, p.Writes = "Edit a file", path+marked("-", in.Old)+marked("+", in.New), []string{in.Path}
		if in.ReplaceAll {
			p.Title = "Edit a file, wherever this occurs"
		}
	case "NotebookEdit":
		p.Writes = []string{cmp.Or(in.Notebook, in.Path)}
	}
	return p
}

func marked(sign, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("\n" + sign + " " + strings.TrimSuffix(line, "\n"))
	}
	return b.String()
}
