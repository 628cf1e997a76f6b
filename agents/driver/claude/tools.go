package claude

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/driver"
)

// toolInput has the arguments of the built-in tools.
type toolInput struct {
	Command     string `json:"command"`
	Path        string `json:"file_path"`
	Notebook    string `json:"notebook_path"`
	Content     string `json:"content"`
	Old         string `json:"old_string"`
	New         string `json:"new_string"`
	ReplaceAll  bool   `json:"replace_all"`
	Host        string `json:"host"`
	Plan        string `json:"plan"`
	Description string `json:"description"`
	Cell        string `json:"cell_id"`
	CellType    string `json:"cell_type"`
	EditMode    string `json:"edit_mode"`
	Source      string `json:"new_source"`
	Pattern     string `json:"pattern"`
	Folder      string `json:"path"`
	Isolation   string `json:"isolation"`
	ToDo        []struct {
		Text   string `json:"content"`
		Status string `json:"status"`
	} `json:"todos"`
}

func inputOf(raw json.RawMessage) toolInput {
	var input toolInput
	_ = json.Unmarshal(raw, &input) // other tools have other arguments
	return input
}

func isEdit(tool string) bool { return slices.Contains(strings.Split(EditTools, "|"), tool) }

// isTeamrooms reports whether a tool is of teamroom's own server, for which the daemon asks the owner where that is needed.
func isTeamrooms(turn driver.Turn, tool string) bool {
	return turn.Self.Program != "" && strings.HasPrefix(tool, "mcp__"+driver.ServerName+"__")
}

// started says what a tool call does, for everyone in the space.
func (c *conversation) started(id, tool string, in toolInput) {
	switch tool {
	case "Bash":
		c.host.Began(id, in.Command)
	case "Read":
		c.host.Step("Reading " + filepath.Base(in.Path))
	case "Edit", "Write":
		c.host.Step(driver.Editing(in.Path))
	case "Grep", "Glob":
		c.host.Step("Searching")
	case "Agent":
		c.host.Step("Running a subagent: " + in.Description)
	case network, questionTool, toDoTool:
	case enterPlanTool, exitPlanTool:
		c.host.Step("Planning")
	default:
		c.host.Step("Using " + tool)
	}
}

// network is the tool by which a command in the sandbox asks for a host.
const network = "SandboxNetworkAccess"

// toolTitles words the tools whose arguments read well as they are.
var toolTitles = map[string]string{
	"Agent":     "Start a subagent",
	"Glob":      "Look for files",
	"Grep":      "Search in files",
	"Skill":     "Use a skill",
	"WebFetch":  "Fetch a web address",
	"WebSearch": "Search the web",
	"Workflow":  "Run a workflow of subagents",
}

func titleOf(tool string) string {
	if title, known := toolTitles[tool]; known {
		return title
	}
	if ofServer, isMCP := strings.CutPrefix(tool, "mcp__"); isMCP {
		server, name, _ := strings.Cut(ofServer, "__")
		return "Use " + server + "'s tool " + name
	}
	return "Use " + tool
}

// permissionOf shows the owner all that a tool call would do.
func (c *conversation) permissionOf(tool string, raw json.RawMessage) driver.Permission {
	var in toolInput
	p := driver.Permission{Tool: tool, Title: titleOf(tool), Detail: driver.Arguments(raw)}
	if json.Unmarshal(raw, &in) != nil {
		return p
	}
	path := strings.TrimPrefix(in.Path, c.turn.Dir+"/")
	switch tool {
	case "Bash":
		p.Title, p.Detail, p.Sandbox = driver.RunCommand, in.Command, c.turn.Held()
	case network:
		return driver.HostPermission(in.Host)
	case "Read":
		p.Title, p.Detail = "Read a file", path
	case "Write":
		p.Title, p.Detail, p.Writes = "Write a file", path+driver.Written(in.Path, in.Content), []string{in.Path}
	case "Edit":
		p.Title, p.Detail, p.Writes = "Edit a file", path+driver.Replaced(in.Path, in.Old, in.New), []string{in.Path}
		if in.ReplaceAll {
			p.Title = "Edit a file, wherever this occurs"
		}
	case "NotebookEdit":
		p.Title, p.Writes = "Edit a notebook", []string{in.Notebook}
		p.Detail = strings.TrimPrefix(in.Notebook, c.turn.Dir+"/") + cellChange(in)
	}
	return p
}
