package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

func quoted(s string) string {
	raw, _ := json.Marshal(s)
	return string(raw)
}

// responses plays a step over OpenAI's Responses API, with Codex's names for the tools.
func responses(send func(kind, fields string), wait func(), step Step, n int) {
	send("response.created", fmt.Sprintf(`,"response":{"id":"resp_%d"}`, n))
	var item string
	switch step.tool {
	case "":
		item = fmt.Sprintf(`"type":"message","role":"assistant","id":"msg_%d","content":`, n)
		send("response.output_item.added", `,"item":{`+item+`[]}`)
		send("response.output_text.delta", `,"delta":`+quoted(step.text))
		item += `[{"type":"output_text","text":` + quoted(step.text) + `}]`
	case "Write":
		lines := strings.ReplaceAll("\n"+strings.TrimSuffix(step.input["content"], "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + step.input["file_path"] + lines + "\n*** End Patch"
		item = fmt.Sprintf(`"type":"custom_tool_call","call_id":"call_%d","name":"apply_patch","input":%s`, n, quoted(patch))
	default:
		tool, arguments := step.call(map[string]string{"Bash": "exec_command", "command": "cmd", "Read": "read", "file_path": "path"})
		item = fmt.Sprintf(`"type":"function_call","call_id":"call_%d","name":%q,"arguments":%s`, n, strings.TrimPrefix(tool, toolPrefix), quoted(arguments))
		if strings.HasPrefix(tool, toolPrefix) {
			item += `,"namespace":"mcp__teamroom"`
		}
	}
	wait()
	send("response.output_item.done", `,"item":{`+item+`}`)
	send("response.completed", fmt.Sprintf(`,"response":{"id":"resp_%d","usage":{"input_tokens":1000,"output_tokens":50,"total_tokens":1050}}`, n))
}

// call returns a step's tool and its arguments, by another agent's names for Claude Code's.
func (s Step) call(names map[string]string) (tool, arguments string) {
	input := map[string]string{}
	for name, value := range s.input {
		input[cmp.Or(names[name], name)] = value
	}
	raw, _ := json.Marshal(input)
	return strings.Replace(cmp.Or(names[s.tool], s.tool), toolPrefix, cmp.Or(names[toolPrefix], toolPrefix), 1), cmp.Or(s.raw, string(raw))
}

// chat plays a step over OpenAI's Chat Completions API, with OpenCode's names.
func chat(send func(kind, fields string), wait func(), step Step, n int) {
	delta, finish := `"content":`+quoted(step.text), "stop"
	if step.tool != "" {
		tool, arguments := step.call(map[string]string{toolPrefix: "teamroom_", "Bash": "bash", "Read": "read", "Write": "write", "Grep": "grep", "file_path": "filePath"})
		delta, finish = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]`, n, tool, quoted(arguments)), "tool_calls"
	}
	send("", `"choices":[{"index":0,"delta":{"role":"assistant",`+delta+`}}]`)
	wait()
	send("", `"choices":[{"index":0,"delta":{},"finish_reason":"`+finish+`"}],"usage":{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050}`)
}

// gemini plays a step over Google's API, with Gemini CLI's names.
func gemini(send func(kind, fields string), wait func(), step Step, _ int) {
	part := `"text":` + quoted(step.text)
	if step.tool != "" {
		tool, arguments := step.call(map[string]string{toolPrefix: "mcp_teamroom_", "Bash": "run_shell_command", "Read": "read_file", "Write": "write_file", "Grep": "grep_search", "path": "dir_path"})
		part = fmt.Sprintf(`"functionCall":{"name":%q,"args":%s}`, tool, arguments)
	}
	wait()
	send("", `"candidates":[{"content":{"role":"model","parts":[{`+part+`}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1000,"candidatesTokenCount":50,"totalTokenCount":1050}`)
}
