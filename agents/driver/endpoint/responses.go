package endpoint

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// responsesAPI is OpenAI's Responses API, the only one over which its newer models reason and call
// tools together. Nothing is stored there: each request has the whole conversation, with the
// model's reasoning as the encrypted items that it came in.
type responsesAPI struct{}

// isOpenAI reports whether an endpoint's address is OpenAI's own, or one of its regions'.
func isOpenAI(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && strings.HasSuffix("."+parsed.Hostname(), ".api.openai.com")
}

func (responsesAPI) path() string { return "/responses" }

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict must be sent as false, or every argument is made a required one.
	Strict bool `json:"strict"`
}

// inputItem is a message, a function's call or the output of one.
type inputItem struct {
	Type      string      `json:"type"`
	Role      string      `json:"role,omitempty"`
	Content   []inputPart `json:"content,omitempty"`
	CallID    string      `json:"call_id,omitempty"`
	Name      string      `json:"name,omitempty"`
	Arguments string      `json:"arguments,omitempty"`
	Output    string      `json:"output,omitempty"`
}

type inputPart struct {
	Type    string `json:"type"`
	Text    string `json:"text,omitempty"`
	Picture string `json:"image_url,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

func (responsesAPI) encode(q request) ([]byte, error) {
	var body struct {
		Model        string            `json:"model"`
		Instructions string            `json:"instructions"`
		Input        []json.RawMessage `json:"input"`
		Tools        []responsesTool   `json:"tools,omitempty"`
		Reasoning    struct {
			Effort string `json:"effort"`
		} `json:"reasoning,omitzero"`
		Include []string `json:"include,omitempty"`
		Store   bool     `json:"store"`
		Stream  bool     `json:"stream"`
	}
	body.Model, body.Instructions, body.Stream = q.model, q.system, true
	// Only a reasoning model takes these. OpenAI sends the encrypted items unasked, but a gateway may not.
	if q.effort != "" {
		body.Reasoning.Effort = q.effort
		body.Include = []string{"reasoning.encrypted_content"}
	}
	for _, t := range q.tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", Name: t.Function.Name, Description: t.Function.Description, Parameters: t.Function.Parameters})
	}
	for _, m := range q.messages {
		if len(m.Output) > 0 {
			body.Input = append(body.Input, m.Output...)
			continue
		}
		for _, item := range inputItems(m) {
			encoded, err := json.Marshal(item)
			if err != nil {
				return nil, err
			}
			body.Input = append(body.Input, encoded)
		}
	}
	return json.Marshal(body)
}

// inputItems returns a message that has no items of the API's own.
func inputItems(m message) []inputItem {
	switch m.Role {
	case "tool":
		return []inputItem{{Type: "function_call_output", CallID: m.Answers, Output: m.Content}}
	case "user":
		parts := []inputPart{{Type: "input_text", Text: m.Content}}
		for _, png := range m.pictures {
			parts = append(parts, inputPart{Type: "input_image", Picture: pictureURL(png), Detail: "auto"})
		}
		return []inputItem{{Type: "message", Role: m.Role, Content: parts}}
	}
	var items []inputItem
	if m.Content != "" {
		items = append(items, inputItem{Type: "message", Role: m.Role, Content: []inputPart{{Type: "output_text", Text: m.Content}}})
	}
	for _, call := range m.Calls {
		items = append(items, inputItem{Type: "function_call", CallID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return items
}

type responsesEvent struct {
	Type string
	// Delta is a text in the events that are read here.
	Delta    json.RawMessage
	Item     json.RawMessage
	Response struct {
		Error      json.RawMessage
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      struct {
			Read    int `json:"input_tokens"`
			Written int `json:"output_tokens"`
		}
	}
}

type outputItem struct {
	Type            string
	Content         []struct{ Text, Refusal string }
	CallID          string `json:"call_id"`
	Name, Arguments string
	Encrypted       string `json:"encrypted_content"`
}

func (responsesAPI) decoder(into *reply, show func(string)) decoder {
	return &responsesDecoder{got: into, show: show}
}

type responsesDecoder struct {
	got  *reply
	show func(string)
	// messages is the text of each finished message. The reply's Content also has the one being written.
	messages []string
	items    []json.RawMessage
	// unsendable says that an item refers to reasoning which only the server had.
	unsendable bool
}

func (d *responsesDecoder) take(data []byte) (last bool, err error) {
	var event responsesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return false, unreadable(err)
	}
	switch event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		return false, d.addWords(event.Delta)
	case "response.output_item.done":
		return false, d.addItem(event.Item)
	case "error":
		return false, refusal{status: http.StatusInternalServerError, said: string(data)}
	case "response.failed":
		return false, refusal{status: http.StatusInternalServerError, said: string(event.Response.Error)}
	case "response.incomplete":
		d.got.finish = cutOff
		if event.Response.Incomplete.Reason == string(filtered) {
			d.got.finish = filtered
		}
	case "response.completed":
		d.got.finish = finished
		if !d.unsendable {
			d.got.Output = d.items
		}
	default:
		return false, nil
	}
	d.got.read, d.got.written = event.Response.Usage.Read, event.Response.Usage.Written
	return true, nil
}

func (d *responsesDecoder) addWords(delta json.RawMessage) error {
	var words string
	if err := json.Unmarshal(delta, &words); err != nil {
		return unreadable(err)
	}
	d.got.Content += words
	d.show(words)
	return nil
}

func (d *responsesDecoder) addItem(raw json.RawMessage) error {
	var item outputItem
	if err := json.Unmarshal(raw, &item); err != nil {
		return unreadable(err)
	}
	d.items = append(d.items, raw)
	switch item.Type {
	case "reasoning":
		d.unsendable = d.unsendable || item.Encrypted == ""
	case "message":
		var words string
		for _, part := range item.Content {
			words += part.Text + part.Refusal
		}
		d.messages = append(d.messages, words)
		d.got.Content = strings.Join(d.messages, "\n\n")
	case "function_call":
		call := toolCall{ID: item.CallID, Type: "function"}
		call.Function.Name, call.Function.Arguments = item.Name, item.Arguments
		d.got.Calls = append(d.got.Calls, call)
	}
	return nil
}
