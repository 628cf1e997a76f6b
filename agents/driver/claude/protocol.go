package claude

import "encoding/json"

// received is a line from Claude Code, with the fields of all the types that
// matter here.
type received struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Session string `json:"session_id"`
	// Parent is set on a subagent's lines.
	Parent string `json:"parent_tool_use_id"`

	// system, init
	Model        string   `json:"model"`
	Tools        []string `json:"tools"`
	Capabilities []string `json:"capabilities"`

	// system, init and status
	Mode string `json:"permissionMode"`

	// system, session_state_changed; and command_lifecycle
	State     string `json:"state"`
	MessageID string `json:"command_uuid"`

	// system, compact_boundary
	Compaction struct {
		Tokens int `json:"post_tokens"`
	} `json:"compact_metadata"`

	// rate_limit_event
	Limit limitStatus `json:"rate_limit_info"`

	// system, background_tasks_changed
	Tasks []task `json:"tasks"`

	// system, task_started, task_notification and permission_denied
	Task       string `json:"task_id"`
	TaskType   string `json:"task_type"`
	TaskStatus string `json:"status"`
	Call       string `json:"tool_use_id"`
	Summary    string `json:"summary"`

	// system, api_retry
	Status int `json:"error_status"`

	// stream_event
	Event streamEvent `json:"event"`

	// assistant and user
	Message struct {
		Model   string    `json:"model"`
		Content []content `json:"content"`
	} `json:"message"`
	ToolResult toolResult `json:"tool_use_result"`
	Outcomes   []struct {
		Call       string `json:"id"`
		Permission struct {
			Decision string `json:"decision"`
		} `json:"permission_decision"`
	} `json:"tool_result_meta"`

	// control_request and control_cancel_request
	RequestID string         `json:"request_id"`
	Request   controlRequest `json:"request"`

	// control_response
	Response controlResponse `json:"response"`

	// result. Answers has the UUIDs of the requests that it is for.
	Answers []string `json:"user_message_uuids"`
	Origin  struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Result         string      `json:"result"`
	IsError        bool        `json:"is_error"`
	Errors         []string    `json:"errors"`
	EndReason      string      `json:"terminal_reason"`
	APIError       string      `json:"api_error"`
	APIStatus      int         `json:"api_error_status"`
	StartupFailure string      `json:"startup_failure_reason"`
	Cost           float64     `json:"total_cost_usd"`
	Usage          tokenCounts `json:"usage"`
	Models         map[string]struct {
		ContextSize int `json:"contextWindow"`
	} `json:"modelUsage"`
}

func decode(raw []byte) received {
	var line received
	_ = json.Unmarshal(raw, &line) // other types of line use these names otherwise
	return line
}

// streamEvent is a piece of the model's answer, as its provider sent it.
type streamEvent struct {
	Type  string `json:"type"`
	Delta struct {
		Text       string `json:"text"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Message struct {
		Model string      `json:"model"`
		Usage tokenCounts `json:"usage"`
	} `json:"message"`
	Usage tokenCounts `json:"usage"`
}

// controlResponse answers a request of teamroom's.
type controlResponse struct {
	Subtype   string `json:"subtype"`
	RequestID string `json:"request_id"`
	Error     string `json:"error"`
	Body      struct {
		catalog
		ownSettings
	} `json:"response"`
}

// controlRequest is what Claude Code asks: to use a tool, to run a hook, or for an MCP server's input.
type controlRequest struct {
	Subtype string          `json:"subtype"`
	Tool    string          `json:"tool_name"`
	Call    string          `json:"tool_use_id"`
	Input   json.RawMessage `json:"input"`
	Hook    string          `json:"callback_id"`
	Server  string          `json:"mcp_server_name"`
}

// toolResult is what Claude Code knows of a command, beside what it tells the model.
type toolResult struct {
	// BackgroundTask is set if the command goes on running.
	BackgroundTask string `json:"backgroundTaskId"`
	Interrupted    bool   `json:"interrupted"`
}

// content is a text, a tool's call or its result.
type content struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	Call    string          `json:"tool_use_id"`
	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
}

// sent is a line to Claude Code.
type sent struct {
	Type string `json:"type"`
	UUID string `json:"uuid,omitempty"`

	// ClientComposed makes the message plain text. Without it a leading
	// /command runs, and @/path sends that file to the model unasked.
	ClientComposed bool         `json:"client_composed,omitempty"`
	Message        *userMessage `json:"message,omitempty"`
	// ShouldQuery, if false, adds the message to the conversation with no request to the model.
	ShouldQuery *bool `json:"shouldQuery,omitempty"`

	RequestID string    `json:"request_id,omitempty"`
	Request   *request  `json:"request,omitempty"`
	Response  *response `json:"response,omitempty"`
}

type userMessage struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type   string  `json:"type"`
	Text   string  `json:"text,omitempty"`
	Source *source `json:"source,omitempty"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

type request struct {
	Subtype      string                   `json:"subtype"`
	Hooks        map[string][]hookMatcher `json:"hooks,omitempty"`
	Model        string                   `json:"model,omitempty"`
	Mode         string                   `json:"mode,omitempty"`
	CancelQueued bool                     `json:"cancel_queued,omitempty"`
}

type hookMatcher struct {
	Matcher   string   `json:"matcher,omitempty"`
	IDs       []string `json:"hookCallbackIds"`
	OnFailure string   `json:"onFailure,omitempty"`
}

type response struct {
	Subtype   string    `json:"subtype"`
	RequestID string    `json:"request_id"`
	Response  *decision `json:"response,omitempty"`
	Error     string    `json:"error,omitempty"`
}

// decision answers a controlRequest, with the fields of its subtype.
type decision struct {
	Behavior string          `json:"behavior,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
	Message  string          `json:"message,omitempty"`
	Action   string          `json:"action,omitempty"`
	Hook     *hookDecision   `json:"hookSpecificOutput,omitempty"`
}

type hookDecision struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}
