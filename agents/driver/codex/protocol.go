package codex

import "encoding/json"

// received is a line from Codex, with the fields of all the messages that matter
// here. One with both an id and a method is a request of its own.
type received struct {
	ID     json.RawMessage
	Method string
	Error  *fault
	Result struct {
		Thread struct{ ID string }
		Model  string
		Data   []skillFolder
	}
	Params notice
}

type skillFolder struct{ Skills []struct{ Name string } }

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
	TokenUsage struct{ Last struct{ TotalTokens int } }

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
		Options      []struct{ Label, Description string }
	}
	Arguments struct{ Path string }
}

type turnEnd struct {
	Status string
	Error  *fault
}

type fault struct {
	Message string
	Info    json.RawMessage `json:"codexErrorInfo"`
}

type item struct {
	Type, ID, Status string

	// A message.
	Text, Phase, Delivery string
	// A command.
	Command, AggregatedOutput string
	ExitCode                  *int
	// The call of a tool, or news of a subagent.
	Tool, Kind, AgentThreadID string
	ReceiverThreadIDs         []string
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
	Approval     string          `json:"approvalPolicy,omitempty"`
	Reviewer     string          `json:"approvalsReviewer,omitempty"`
	Sandbox      string          `json:"sandbox,omitempty"`
	Tools        json.RawMessage `json:"dynamicTools,omitempty"`
	Briefing     string          `json:"developerInstructions,omitempty"`
	Config       *overrides      `json:"config,omitempty"`
	// Environments, if empty and not nil, leaves nowhere for a tool to act.
	Environments []environment `json:"environments,omitzero"`

	Expected string        `json:"expectedTurnId,omitempty"`
	Input    []input       `json:"input,omitempty"`
	Items    []historyItem `json:"items,omitempty"`
}

type overrides struct {
	Projects map[string]trust  `json:"projects"`
	Features map[string]bool   `json:"features,omitempty"`
	Shell    *shellPolicy      `json:"shell_environment_policy,omitempty"`
	Servers  map[string]server `json:"mcp_servers,omitempty"`
	Hooks    *hooks            `json:"hooks,omitempty"`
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
