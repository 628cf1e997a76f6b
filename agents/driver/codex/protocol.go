package codex

import (
	"encoding/json"
	"strings"

	"teamroom/agents/driver"
)

// received is a line from Codex, with the fields of all the messages that matter
// here. One with both an id and a method is a request of its own.
type received struct {
	ID     json.RawMessage
	Method string
	Error  *fault
	Result result
	Params notice
}

func (r received) isRequest() bool { return r.Method != "" && r.ID != nil }

// respondsTo returns the id of the request that the line answers, or "" if it is no response.
func (r received) respondsTo() string {
	if r.Method != "" {
		return ""
	}
	return strings.Trim(string(r.ID), `"`)
}

// result is what Codex answers to a request.
type result struct {
	// A thread that is begun or resumed.
	Thread                  struct{ ID string }
	Model, ReasoningEffort  string
	ApprovalPolicy, Sandbox json.RawMessage
	ActivePermissionProfile struct{ ID string }
	CollaborationMode       struct{ Mode string }

	// The settings in force.
	Config struct {
		Model    string
		Provider string `json:"model_provider"`
	}

	// A page of models, or the skills of each folder.
	Data []struct {
		Model, Description        string
		IsDefault                 bool
		SupportedReasoningEfforts []struct{ ReasoningEffort string }
		Skills                    []skill
	}
	NextCursor string
}

// notice is the parameters of a notification or a request.
type notice struct {
	ThreadID, TurnID, ItemID string

	// Notifications.
	Delta      string
	RequestID  json.RawMessage
	Item       item
	Turn       turnEnd
	Error      fault
	WillRetry  bool
	TokenUsage struct {
		Last               struct{ TotalTokens int }
		ModelContextWindow int
	}
	Plan       []planStep
	RateLimits rateLimits
	Run        hookRun
	ToModel    string

	// Approvals.
	Kind, Command, Cwd, GrantRoot, Reason string
	NetworkApprovalContext                struct{ Host string }
	Permissions                           json.RawMessage

	// What is asked for an MCP server.
	ServerName, Mode, Message string
	RequestedSchema           struct{ Properties map[string]json.RawMessage }
	Meta                      struct {
		ToolName   string          `json:"tool_name"`
		ToolParams json.RawMessage `json:"tool_params"`
	} `json:"_meta"`

	// Questions, and the call of teamroom's own tool.
	Questions []struct {
		ID, Question string
		Options      []driver.Option
		IsSecret     bool
	}
	Arguments struct{ Path string }
}

type planStep struct{ Step, Status string }

type rateLimits struct {
	LimitID, LimitName string
	Primary, Secondary *limitWindow
}

type limitWindow struct {
	UsedPercent        float64
	WindowDurationMins int
	ResetsAt           int64
}

type hookRun struct {
	EventName, Status string
	Entries           []struct{ Text string }
}

// commandAction is what Codex takes a part of a command for: "read", "search", "listFiles" or "unknown".
type commandAction struct{ Type, Command, Path, Query string }

type turnEnd struct {
	ID, Status string
	Error      *fault
}

type fault struct {
	Message string
	Info    json.RawMessage `json:"codexErrorInfo"`
}

type item struct {
	Type, ID, Status string
	// asked says that Codex has asked for approval of it.
	asked bool

	// A message.
	Text, Phase, Delivery, ClientID string
	Questions                       []struct {
		Title   string
		Options []string
	}
	// A command.
	Command, AggregatedOutput string
	ExitCode                  *int
	CommandActions            []commandAction
	// The call of a tool, or news of a subagent.
	Server, Tool, Path, Query              string
	Error                                  fault
	Kind, Prompt, AgentPath, AgentThreadID string
	ReceiverThreadIDs                      []string
	// An edit.
	Changes []struct {
		Path, Diff string
		Kind       struct {
			Type     string
			MovePath string `json:"move_path"`
		}
	}
}

// sent is a line to Codex.
type sent struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params *params         `json:"params,omitempty"`
	Result *decision       `json:"result,omitempty"`
	Error  *refusal        `json:"error,omitempty"`
}

type params struct {
	Client       map[string]string `json:"clientInfo,omitempty"`
	Capabilities map[string]bool   `json:"capabilities,omitempty"`

	Thread       string          `json:"threadId,omitempty"`
	ExcludeTurns bool            `json:"excludeTurns,omitempty"`
	Dir          string          `json:"cwd,omitempty"`
	Model        string          `json:"model,omitempty"`
	Provider     string          `json:"modelProvider,omitempty"`
	Ephemeral    bool            `json:"ephemeral,omitempty"`
	Approval     json.RawMessage `json:"approvalPolicy,omitempty"`
	Profile      string          `json:"permissions,omitempty"`
	Reviewer     string          `json:"approvalsReviewer,omitempty"`
	Sandbox      string          `json:"sandbox,omitempty"`
	Tools        json.RawMessage `json:"dynamicTools,omitempty"`
	Briefing     string          `json:"developerInstructions,omitempty"`
	Config       *overrides      `json:"config,omitempty"`
	// Environments, if empty and not nil, leaves nowhere for a tool to act.
	Environments []environment `json:"environments,omitzero"`

	Expected      string             `json:"expectedTurnId,omitempty"`
	Input         []input            `json:"input,omitempty"`
	Items         []historyItem      `json:"items,omitempty"`
	Turn          string             `json:"turnId,omitempty"`
	MessageID     string             `json:"clientUserMessageId,omitempty"`
	Mode          *collaborationMode `json:"collaborationMode,omitempty"`
	SandboxPolicy json.RawMessage    `json:"sandboxPolicy,omitempty"`

	Dirs   []string `json:"cwds,omitempty"`
	Cursor string   `json:"cursor,omitempty"`
}

type collaborationMode struct {
	Mode     string       `json:"mode"`
	Settings modeSettings `json:"settings"`
}

// modeSettings replace the thread's own. With no instructions among them, the mode has Codex's.
type modeSettings struct {
	Model  string `json:"model"`
	Effort string `json:"reasoning_effort,omitempty"`
}

type toolSetting struct {
	Enabled bool `json:"enabled"`
}

type overrides struct {
	Projects map[string]trust       `json:"projects"`
	Features map[string]bool        `json:"features,omitempty"`
	Shell    *shellPolicy           `json:"shell_environment_policy,omitempty"`
	Servers  map[string]server      `json:"mcp_servers,omitempty"`
	Hooks    *hooks                 `json:"hooks,omitempty"`
	Tools    map[string]toolSetting `json:"tools,omitempty"`
	Profiles map[string]profile     `json:"permissions,omitempty"`
	Effort   string                 `json:"model_reasoning_effort,omitempty"`
}

// environment is where commands and edits are carried out.
type environment struct {
	ID  string `json:"environmentId"`
	Dir string `json:"cwd"`
}

type shellPolicy struct {
	Exclude []string          `json:"exclude,omitempty"`
	Set     map[string]string `json:"set"`
}

type input struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	URL  string `json:"url,omitempty"`
	Name string `json:"name,omitempty"`
	Path string `json:"path,omitempty"`
}

// decision answers a request of Codex's, with the fields of its kind.
type decision struct {
	Decision    string             `json:"decision,omitempty"`
	Content     []input            `json:"contentItems,omitempty"`
	Success     *bool              `json:"success,omitempty"`
	Action      string             `json:"action,omitempty"`
	Form        json.RawMessage    `json:"content,omitempty"`
	Permissions json.RawMessage    `json:"permissions,omitempty"`
	Scope       string             `json:"scope,omitempty"`
	Answers     map[string]answers `json:"answers,omitempty"`
}

type answers struct {
	Answers []string `json:"answers"`
}

type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}
