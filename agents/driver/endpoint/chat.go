package endpoint

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
)

// chatAPI is OpenAI's Chat Completions API, which nearly every server speaks.
type chatAPI struct{}

func (chatAPI) path() string { return "/chat/completions" }

type chatMessage struct {
	Role string `json:"role"`
	// Content is a text, or with pictures a list of parts.
	Content json.RawMessage `json:"content"`
	Calls   []toolCall      `json:"tool_calls,omitempty"`
	Answers string          `json:"tool_call_id,omitempty"`
	reasoning
}

type chatPart struct {
	Type    string `json:"type"`
	Text    string `json:"text,omitempty"`
	Picture struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

func (chatAPI) encode(q request) ([]byte, error) {
	var body struct {
		Model    string        `json:"model"`
		Messages []chatMessage `json:"messages"`
		Tools    []tool        `json:"tools,omitempty"`
		Effort   string        `json:"reasoning_effort,omitempty"`
		Stream   bool          `json:"stream"`
		Options  struct {
			Usage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	body.Model, body.Tools, body.Effort = q.model, q.tools, q.effort
	body.Stream, body.Options.Usage = true, true
	for _, m := range append([]message{{Role: "system", Content: q.system}}, q.messages...) {
		content, err := chatContent(m)
		if err != nil {
			return nil, err
		}
		body.Messages = append(body.Messages, chatMessage{m.Role, content, m.Calls, m.Answers, m.reasoning})
	}
	return json.Marshal(body)
}

func chatContent(m message) (json.RawMessage, error) {
	if len(m.pictures) == 0 {
		return json.Marshal(m.Content)
	}
	parts := []chatPart{{Type: "text", Text: m.Content}}
	for _, png := range m.pictures {
		part := chatPart{Type: "image_url"}
		part.Picture.URL = pictureURL(png)
		parts = append(parts, part)
	}
	return json.Marshal(parts)
}

type chatChunk struct {
	Choices []struct {
		Delta  chatDelta
		Finish finish `json:"finish_reason"`
	}
	Usage *struct {
		Read    int `json:"prompt_tokens"`
		Written int `json:"completion_tokens"`
	}
	Fingerprint string `json:"system_fingerprint"`
	Error       json.RawMessage
}

type chatDelta struct {
	Content chatText
	Refusal string
	Calls   []callDelta `json:"tool_calls"`
	reasoning
}

type callDelta struct {
	toolCall
	Index int
}

// chatText is a text, which some servers send as a list of parts.
type chatText string

func (t *chatText) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		return json.Unmarshal(raw, (*string)(t))
	}
	var parts []struct{ Text string }
	if err := json.Unmarshal(raw, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		*t += chatText(part.Text)
	}
	return nil
}

func (chatAPI) decoder(into *reply, show func(string)) decoder {
	return &chatDecoder{got: into, show: show, calls: map[int]int{}}
}

type chatDecoder struct {
	got  *reply
	show func(string)
	// calls has the place in the reply of the newest call with each of the server's indexes.
	calls map[int]int
}

func (d *chatDecoder) take(data []byte) (last bool, err error) {
	if bytes.Equal(data, []byte("[DONE]")) {
		d.got.finish = cmp.Or(d.got.finish, finished)
		return true, nil
	}
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk); err != nil {
		return false, unreadable(err)
	}
	if len(chunk.Error) > len("null") {
		return false, refusal{status: http.StatusInternalServerError, said: string(chunk.Error)}
	}
	if chunk.Fingerprint == ollamaFingerprint {
		d.got.fromOllama = true
	}
	if chunk.Usage != nil {
		d.got.read, d.got.written = chunk.Usage.Read, chunk.Usage.Written
	}
	if len(chunk.Choices) == 0 {
		return false, nil
	}
	choice := chunk.Choices[0]
	words := string(choice.Delta.Content) + choice.Delta.Refusal
	d.show(words)
	d.got.Content += words
	d.got.Thought += choice.Delta.Thought
	d.got.Reasoning += choice.Delta.Reasoning
	d.got.finish = cmp.Or(choice.Finish, d.got.finish)
	for _, more := range choice.Delta.Calls {
		d.addCall(more)
	}
	for _, more := range choice.Delta.Details {
		if d.got.Details, err = addDetail(d.got.Details, more); err != nil {
			return false, unreadable(err)
		}
	}
	return false, nil
}

func (d *chatDecoder) addCall(more callDelta) {
	at, known := d.calls[more.Index]
	// Some servers give every call the index 0, and tell them apart by id.
	if !known || more.ID != "" && more.ID != d.got.Calls[at].ID {
		at = len(d.got.Calls)
		d.calls[more.Index] = at
		d.got.Calls = append(d.got.Calls, toolCall{ID: cmp.Or(more.ID, "call_"+rand.Text()), Type: "function", Extra: more.Extra})
	}
	function := &d.got.Calls[at].Function
	function.Name = cmp.Or(function.Name, more.Function.Name)
	function.Arguments += more.Function.Arguments
}
