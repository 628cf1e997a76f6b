package claude

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// EditTools matches those by which it edits.
const EditTools = "Edit|Write|MultiEdit|NotebookEdit"

var (
	// lentTools is all that a lent turn has, and its subagents.
	lentTools = []string{"Bash", "Read", "Edit", "Write", "Grep", "Glob", "Agent", "TaskStop", toDoTool}
	// dialogueTools are added in a turn that people attend.
	dialogueTools = []string{questionTool, enterPlanTool, exitPlanTool}
	// askedFor is the tools that always wait for the owner in a lent turn.
	askedFor = []string{"Bash", "Edit", "Write"}
	// withheldTools is what even the owner's own turn lacks.
	withheldTools = []string{
		// These move the work to a worktree inside the owner's checkout.
		"EnterWorktree", "ExitWorktree",
		// These promise a follow-up, which would end with the turn's process.
		"CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "Monitor",
		// This gives its words to a screen that the thread does not have. Without it, the model writes those in its answer.
		"ReportFindings",
	}
	// streaming has Claude Code talk in lines of JSON.
	streaming = []string{"--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"}
	// toDoVariables offer the model toDoTool, which gives the whole list each time and keeps no files.
	toDoVariables = proc.Env{"CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_ENABLE_TASKS=0"}
)

// launch is how Claude Code is started for one turn.
type launch struct {
	args []string
	env  proc.Env
	// plans is the folder in which the model may write its plan, if there is one.
	plans string
}

// settings is those that teamroom adds to a turn.
type settings struct {
	Permissions map[string][]string       `json:"permissions,omitempty"`
	Hooks       map[string][]driver.Hooks `json:"hooks,omitempty"`
	Sandbox     *sandboxSettings          `json:"sandbox,omitempty"`
	// PlansFolder is always empty, as the owner's would be in the worktree.
	PlansFolder string `json:"plansDirectory"`
	// AutoModeInPlans is always false. Auto mode would refuse what only the owner can allow, or allow it unasked.
	AutoModeInPlans bool `json:"useAutoModeDuringPlan"`
}

// prepare returns a turn's launch, and writes the files that it names in a folder.
// They are files because any user can read a process's arguments, and as those have a limit.
func (d Driver) prepare(t driver.Turn, folder string) (launch, error) {
	settingsFile, briefingFile, shellFile := filepath.Join(folder, "settings.json"), filepath.Join(folder, "briefing.md"), filepath.Join(folder, "shell.sh")
	args, err := arguments(t, settingsFile, briefingFile)
	if err != nil {
		return launch{}, err
	}
	var ours settings
	source := provider{env: d.ownEnvironment(), settings: map[string]json.RawMessage{}}
	briefing, shellStart, plans := t.Briefing, "", ""
	if t.Kind == driver.Yours {
		// Where the owner has set these variables, theirs hold.
		source.env = toDoVariables.With(source.env...)
		plans = filepath.Join(d.configFolder(), "plans")
		shellStart = d.ownShellStart()
		if t.Self.Program != "" {
			ours.Hooks = map[string][]driver.Hooks{"PreToolUse": {t.Self.Hook(driver.PreEdit, EditTools)}}
		}
	} else {
		source, err = d.providerFor(t.Project, t.Key)
		if err != nil {
			return launch{}, driver.DetailedFailure{Cause: "its owner's Claude Code settings cannot be read", Details: err.Error()}
		}
		// Without these, "@/any/path" in a prompt could send that file to the model, and the owner's memory would be read in.
		source.env = source.env.With("CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
		briefing = t.BriefingWithInstructions()
	}
	if t.Kind == driver.Lent {
		// The ask rules cover what Claude Code would run unasked, such as cat.
		ours.Permissions = map[string][]string{"ask": askedFor}
		// Claude Code adds a line to its owner's global git ignore file, wherever that is.
		source.env = source.env.With("XDG_CONFIG_HOME="+folder, "GIT_CONFIG_GLOBAL="+os.DevNull).With(toDoVariables...)
	}
	if t.Sandbox != nil {
		ours.Sandbox, err = sandboxFor(t.Sandbox.Policy, source)
		if err != nil {
			return launch{}, err
		}
		if t.TreeIsReadOnly() {
			// Claude Code lets commands write in its own folder unless that is denied.
			ours.Sandbox.Files.DenyWrite = append(ours.Sandbox.Files.DenyWrite, t.Dir)
		}
		// Its usual temporary folder has the output of its owner's own sessions, and is hidden. Commands must find its proxy's socket.
		source.env = source.env.With("TMPDIR="+t.Sandbox.Temp, "CLAUDE_CODE_TMPDIR="+t.Sandbox.Temp)
		shellStart, err = shellStartIn(t.Sandbox)
		if err != nil {
			return launch{}, err
		}
	}
	merged, err := mergeSettings(source.settings, ours)
	if err != nil {
		return launch{}, err
	}
	// Claude Code runs CLAUDE_ENV_FILE before each command, with or without a sandbox.
	shellStart += "\nunset " + strings.Join(slices.Concat(modelKeys, source.secretVariables), " ") + "\n"
	env := source.env.With("CLAUDE_ENV_FILE="+shellFile, "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1", "CLAUDE_CODE_STARTUP_FAILURE_RESULTS=1")
	if t.Effort != "" {
		// This variable outranks the flag.
		env = env.Without("CLAUDE_CODE_EFFORT_LEVEL")
	}
	return launch{args: args, env: env.With(t.Env...), plans: plans}, errors.Join(
		os.WriteFile(settingsFile, merged, 0o600),
		os.WriteFile(briefingFile, []byte(briefing), 0o600),
		os.WriteFile(shellFile, []byte(shellStart), 0o600),
	)
}

// ownShellStart returns the script that the owner has Claude Code run before each command, if they have one.
func (d Driver) ownShellStart() string {
	script, _ := os.ReadFile(d.env.Get("CLAUDE_ENV_FILE")) // Claude Code too goes on without it
	return string(script)
}

func mergeSettings(owners map[string]json.RawMessage, ours settings) ([]byte, error) {
	encoded, err := json.Marshal(ours)
	if err != nil {
		return nil, err
	}
	merged := maps.Clone(owners)
	if err := json.Unmarshal(encoded, &merged); err != nil {
		return nil, err
	}
	return json.Marshal(merged)
}

// arguments returns the flags that enforce a turn's kind. The tests with the
// real program hold each of them in place.
func arguments(t driver.Turn, settingsFile, briefingFile string) ([]string, error) {
	args := slices.Concat(streaming, []string{"--include-partial-messages", "--permission-prompt-tool", "stdio", "--settings", settingsFile})
	if t.Model != "" {
		args = append(args, "--model="+t.Model)
	}
	if t.Effort != "" {
		args = append(args, "--effort="+t.Effort)
	}
	if t.Session != "" {
		args = append(args, "--resume="+t.Session)
	}
	if t.Self.Program != "" {
		servers, err := json.Marshal(map[string]map[string]driver.Server{"mcpServers": {driver.ServerName: t.Self.Server()}})
		if err != nil {
			return nil, err
		}
		// The daemon asks the owner where one of its tools needs that.
		args = append(args, "--mcp-config="+string(servers), "--allowedTools=mcp__"+driver.ServerName)
	}
	briefed := []string{"--append-system-prompt-file", briefingFile}
	confined := []string{"--restricted", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"}
	// Safe mode would drop teamroom's own server too, so a lent turn goes without it.
	unasked := []string{"--safe-mode", "--permission-mode", "dontAsk"}
	switch t.Kind {
	case driver.Yours:
		return slices.Concat(args, briefed, ownArguments(t)), nil
	case driver.Lent:
		return slices.Concat(args, briefed, confined, lentArguments(t)), nil
	case driver.Review:
		return slices.Concat(args, briefed, confined, unasked, []string{"--tools", "Read,Grep,Glob"}), nil
	case driver.AnswersOnly:
		return slices.Concat(args, confined, unasked, []string{"--tools", "", "--system-prompt-file", briefingFile}), nil
	}
	return nil, driver.CannotHold("Claude Code", t.Kind)
}

func ownArguments(t driver.Turn) []string {
	if !t.Attended {
		return []string{"--disallowedTools=" + strings.Join(slices.Concat(withheldTools, dialogueTools), ",")}
	}
	args := []string{"--disallowedTools=" + strings.Join(withheldTools, ",")}
	if t.Plan {
		args = append(args, "--permission-mode", planMode)
	}
	return args
}

func lentArguments(t driver.Turn) []string {
	tools := slices.DeleteFunc(slices.Clone(lentTools), func(tool string) bool { return t.NoCommands && tool == "Bash" })
	if t.Attended {
		tools = append(tools, dialogueTools...)
	}
	mode := "manual"
	if t.Attended && t.Plan {
		mode = planMode
	}
	return []string{"--tools", strings.Join(tools, ","), "--permission-mode", mode}
}
