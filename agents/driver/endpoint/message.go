package endpoint

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// message is one of a conversation, as it is kept. Chat Completions takes it in nearly this form.
type message struct {
	Role    string     `json:"role"`
	Content string     `json:"content"`
	Calls   []toolCall `json:"tool_calls,omitempty"`
	Answers string     `json:"tool_call_id,omitempty"`
	reasoning
	// Output is the items of a reply over the Responses API, which it must be sent back as they came.
	Output []json.RawMessage `json:"output,omitempty"`
	// Nudge marks a user message of teamroom's within a turn, and Steers a person's. Any other begins a turn.
	Nudge    bool `json:"nudge,omitempty"`
	Steers   bool `json:"steers,omitempty"`
	pictures [][]byte
}

// reasoning is a model's thinking over Chat Completions. Each server is sent it back in the field that it came in.
type reasoning struct {
	// Thought is DeepSeek's and llama.cpp's, Reasoning Ollama's and vLLM's, and Details OpenRouter's.
	Thought   string            `json:"reasoning_content,omitempty"`
	Reasoning string            `json:"reasoning,omitempty"`
	Details   []reasoningDetail `json:"reasoning_details,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra holds Google's signature of the thinking behind the call.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// request is what a model is asked, over either API.
type request struct {
	model, effort string
	system        string
	messages      []message
	tools         []tool
}

// finish is why a reply ended, in the words of Chat Completions.
type finish string

const (
	finished finish = "stop"
	cutOff   finish = "length"
	filtered finish = "content_filter"
)

// reply is what a model answered, or as much of it as came.
type reply struct {
	message
	finish        finish
	read, written int
	fromOllama    bool
}

// words returns what the reply says to people. Local models think aloud first, up to a tag.
func (r reply) words() string {
	thought, after, found := strings.Cut(r.Content, "</think>")
	if found && !strings.HasSuffix(thought, "`") {
		return after
	}
	if strings.HasPrefix(strings.TrimSpace(r.Content), "<think>") {
		return ""
	}
	return r.Content
}

func pictureURL(png []byte) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)
}
