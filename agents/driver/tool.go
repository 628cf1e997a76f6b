package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"teamroom/internal/base/text"
)

// MaxResult is the most of a tool's result that a model is given.
const MaxResult = 48 << 10

// Tool is one that teamroom runs for a model.
type Tool struct {
	Name, Description string
	// Schema is the JSON schema of its arguments.
	Schema json.RawMessage
	Run    func(ctx context.Context, arguments []byte) (string, error)
}

// Call runs the tool, and returns a result that a model can take: never empty, and never too long.
func (t Tool) Call(ctx context.Context, arguments []byte) (string, error) {
	result, err := t.Run(ctx, arguments)
	if len(result) > MaxResult {
		result = text.Head(result, MaxResult) + "\n(There is more.)"
	}
	return cmp.Or(result, "(Nothing.)"), err
}

// TextTool returns a tool that gets its arguments as texts. The name of one that is a
// number ends in #, and then that of one that may be left out in a question mark.
func TextTool(name, description string, arguments []string, run func(context.Context, map[string]string) (string, error)) Tool {
	var properties, required, quoted []string
	for _, argument := range arguments {
		argument, optional := strings.CutSuffix(argument, "?")
		argument, isNumber := strings.CutSuffix(argument, "#")
		kind := "string"
		if isNumber {
			kind = "integer"
		}
		properties = append(properties, fmt.Sprintf(`%q:{"type":%q}`, argument, kind))
		if !optional {
			required = append(required, argument)
			quoted = append(quoted, fmt.Sprintf("%q", argument))
		}
	}
	schema := fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s]}`, strings.Join(properties, ","), strings.Join(quoted, ","))
	return Tool{Name: name, Description: description, Schema: schema, Run: func(ctx context.Context, raw []byte) (string, error) {
		given := textArguments(raw)
		for _, argument := range required {
			if _, isGiven := given[argument]; !isGiven {
				return "", fmt.Errorf("the argument %s is missing; this tool takes %s", argument, schema)
			}
		}
		return run(ctx, given)
	}}
}

// textArguments returns the fields of a JSON object as texts. Models give a number with or without quotes.
func textArguments(raw []byte) map[string]string {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(raw, &fields); err != nil {
		return nil
	}
	texts := map[string]string{}
	for name, value := range fields {
		if string(value) == "null" {
			continue
		}
		var unquoted string
		if err := json.Unmarshal(value, &unquoted); err != nil {
			unquoted = string(value)
		}
		texts[name] = unquoted
	}
	return texts
}
