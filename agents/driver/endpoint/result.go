package endpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// resultText returns what the model is told of an MCP tool's result. A result can
// only be text, so a picture, a sound or a binary file is named, and the thread told.
func (r *run) resultText(result *mcp.CallToolResult) (string, error) {
	var parts []string
	for _, content := range result.Content {
		words, leftOut := contentText(content)
		if leftOut {
			r.host.Note("A tool returned something that is not text, which the model was not shown.")
		}
		parts = append(parts, words)
	}
	structured, err := json.Marshal(result.StructuredContent)
	if err != nil {
		return "", err
	}
	// Most servers repeat it as a text.
	repeated := slices.ContainsFunc(parts, func(part string) bool { return json.Valid([]byte(part)) })
	if !repeated && result.StructuredContent != nil {
		parts = append(parts, string(structured))
	}
	if result.IsError {
		return "", errors.New(strings.Join(parts, "\n"))
	}
	return strings.Join(parts, "\n"), nil
}

func contentText(content mcp.Content) (words string, leftOut bool) {
	what := "Content of an unknown kind"
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text, false
	case *mcp.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("A link to %s: %s %s", c.Name, c.URI, c.Description)), false
	case *mcp.EmbeddedResource:
		if c.Resource == nil {
			break
		}
		if len(c.Resource.Blob) == 0 {
			return c.Resource.URI + ":\n" + c.Resource.Text, false
		}
		what = "The file " + c.Resource.URI
	case *mcp.ImageContent:
		what = "A picture, " + c.MIMEType + ","
	case *mcp.AudioContent:
		what = "A sound, " + c.MIMEType + ","
	}
	return "(" + what + " is left out, as you can be given only text here.)", true
}
