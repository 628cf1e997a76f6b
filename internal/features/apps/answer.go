package apps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/internal/base/text"
)

const (
	maxItems = 500
	// maxRefusal is the most of an app's own error that is shown.
	maxRefusal = 500
)

// answer is what an app makes of a call.
type answer struct {
	// Text is for whoever called, and Post for the conversation.
	Text  string `json:"-"`
	Post  string
	Items []Item
}

// Item is a row of a list. Choosing it opens its Link, or else puts Fill in the field.
type Item struct {
	Title, Detail, Text, Link, Fill string
}

func readAnswer(app App, part Part, result *mcp.CallToolResult) (answer, error) {
	var read answer
	for _, content := range result.Content {
		if words, isText := content.(*mcp.TextContent); isText {
			read.Text = strings.TrimPrefix(read.Text+"\n"+words.Text, "\n")
		}
	}
	if result.IsError {
		return answer{}, fmt.Errorf("%s: %s", app.ID, text.Clip(read.Text, maxRefusal))
	}
	structured, err := json.Marshal(result.StructuredContent)
	if err != nil {
		return answer{}, err
	}
	// A tool for agents may have structured content of any shape.
	if err := json.Unmarshal(structured, &read); err != nil && part.Kind != Tool {
		return answer{}, fmt.Errorf("%s's answer cannot be read: %w", app.ID, err)
	}
	read.Items = read.Items[:min(len(read.Items), maxItems)]
	return read, nil
}

// plain returns the answer's text, and then a line for each item.
func (a answer) plain() string {
	words := a.Text
	for _, item := range a.Items {
		words += "\n" + strings.TrimSpace(text.Line(item.Title)+"  "+text.Line(item.Detail)+"  "+text.Line(cmp.Or(item.Text, item.Link)))
	}
	return strings.TrimPrefix(words, "\n")
}
