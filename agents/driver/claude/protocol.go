package claude

import "encoding/json"

// received is a line from Claude Code, with the fields of all the types that
// matter here.
type received struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Session string `json:"session_id"`

	// system, init
	Model string `json:"model"`

	// stream_event, which is a helper's if it has a parent
	Parent string `json:"parent_tool_use_id"`
	Event  struct {
		Delta struct {
			Text string `json:"text"`
		} `json:"delta"`
	} `json:"event"`

	// assistant and user
	Message struct {
		Content []content `json:"content"`
	} `json:"message"`

	// system, task_started
	Task string `json:"task_id"`
	Call string `json:"tool_use_id"`

	// control_request and control_cancel_request
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string          `json:"subtype"`
		Tool    string          `json:"tool_name"`
		Call    string          `json:"tool_use_id"`
		Input   json.RawMessage `json:"input"`
	} `json:"request"`

	// system, api_retry
	Status int `json:"error_status"`

	// result
	Result         string  `json:"result"`
	IsError        bool    `json:"is_error"`
	APIError       string  `json:"api_error"`
	StartupFailure string  `json:"startup_failure_reason"`
	Cost           float64 `json:"total_cost_usd"`
	Usage          struct {
		Input   int `json:"input_tokens"`
		Cached  int `json:"cache_read_input_tokens"`
		Caching int `json:"cache_creation_input_tokens"`
		Output  int `json:"output_tokens"`
	} `json:"usage"`
}

// content is a tool's call or its result.
type content struct {
	Type    string          `json:"type"`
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

	// ClientComposed makes the message plain text. Without it a leading
	// /command runs, and @/path sends that file to the model unasked.
	ClientComposed bool         `json:"client_composed,omitempty"`
	Message        *userMessage `json:"message,omitempty"`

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
	Subtype string `json:"subtype"`
}

type response struct {
	Subtype   string    `json:"subtype"`
	RequestID string    `json:"request_id"`
	Response  *decision `json:"response,omitempty"`
	Error     string    `json:"error,omitempty"`
}

type decision struct {
	Behavior string          `json:"behavior"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
	Message  string          `json:"message,omitempty"`
}
