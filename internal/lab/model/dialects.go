package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// A dialect plays the nth step over one provider's API. send writes an event
// with some fields of JSON, and wait holds the stream after the step's words.
type dialect func(send func(kind, fields string), wait func(), step Step, n int)

func quoted(s string) string {
	raw, _ := json.Marshal(s)
	return string(raw)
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

// messages plays a step over Anthropic's API.
func messages(send func(kind, fields string), wait func(), step Step, n int) {
	send("message_start", fmt.Sprintf(`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted",`+
		`"content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`, n, cmp.Or(step.tokens, 1000)))
	index := 0
	block := func(start, delta string) {
		at := fmt.Sprint(`,"index":`, index)
		send("content_block_start", at+`,"content_block":`+start)
		send("content_block_delta", at+`,"delta":`+delta)
		wait()
		send("content_block_stop", at)
		index++
	}
	stop := "end_turn"
	if step.speaks() {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+quoted(step.text)+`}`)
	}
	if step.tool != "" {
		_, input := step.call(nil)
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, n, step.tool), `{"type":"input_json_delta","partial_json":`+quoted(input)+`}`)
		stop = "tool_use"
	}
	if step.cutOff {
		stop = "max_tokens"
	}
	send("message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":50}`)
	send("message_stop", "")
}

// responses plays a step over OpenAI's Responses API, with Codex's names for the tools.
func responses(send func(kind, fields string), wait func(), step Step, n int) {
	send("response.created", fmt.Sprintf(`,"response":{"id":"resp_%d"}`, n))
	message := func(phase, text string) {
		item := fmt.Sprintf(`"type":"message","role":"assistant","id":"msg_%d_%s","phase":%q,"content":`, n, phase, phase)
		send("response.output_item.added", `,"item":{`+item+`[]}`)
		send("response.output_text.delta", `,"delta":`+quoted(text))
		wait()
		send("response.output_item.done", `,"item":{`+item+`[{"type":"output_text","text":`+quoted(text)+`}]}`)
	}
	if step.partial != "" {
		message("partial_answer", step.partial)
	}
	if step.tool == "" {
		message("final_answer", step.text)
	} else {
		if step.speaks() {
			message("commentary", step.text)
		}
		wait()
		send("response.output_item.done", `,"item":{`+step.responsesCall(n)+`}`)
	}
	tokens := cmp.Or(step.tokens, 1000)
	response := fmt.Sprintf(`,"response":{"id":"resp_%d","usage":{"input_tokens":%d,"output_tokens":50,"total_tokens":%d}`, n, tokens, tokens+50)
	if step.cutOff {
		send("response.incomplete", response+`,"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}`)
		return
	}
	send("response.completed", response+`}`)
}

// responsesCall returns the fields of the item by which the Responses API calls the step's tool.
func (s Step) responsesCall(n int) string {
	if s.tool == "Write" {
		lines := strings.ReplaceAll("\n"+strings.TrimSuffix(s.input["content"], "\n"), "\n", "\n+")
		s = Freeform("apply_patch", "*** Begin Patch\n*** Add File: "+s.input["file_path"]+lines+"\n*** End Patch")
	}
	tool, arguments := s.call(map[string]string{toolPrefix: "mcp__teamroom.", "Bash": "exec_command", "command": "cmd", "Read": "read", "file_path": "path"})
	item := fmt.Sprintf(`"call_id":"call_%d",`, n)
	if namespace, name, found := strings.Cut(tool, "."); found {
		item, tool = item+`"namespace":`+quoted(namespace)+",", name
	}
	if tool == "tool_search" {
		return item + `"type":"tool_search_call","execution":"client","arguments":` + arguments
	}
	if s.freeform {
		return item + fmt.Sprintf(`"type":"custom_tool_call","name":%q,"input":%s`, tool, quoted(arguments))
	}
	return item + fmt.Sprintf(`"type":"function_call","name":%q,"arguments":%s`, tool, quoted(arguments))
}

// chat plays a step over OpenAI's Chat Completions API, with OpenCode's names.
func chat(send func(kind, fields string), wait func(), step Step, n int) {
	delta := func(fields string) { send("", `"choices":[{"index":0,"delta":{"role":"assistant",`+fields+`}}]`) }
	finish := "stop"
	if step.speaks() {
		delta(`"content":` + quoted(step.text))
	}
	if step.tool != "" {
		tool, arguments := step.call(map[string]string{toolPrefix: "teamroom_", "Bash": "bash", "Read": "read", "Write": "write", "Grep": "grep", "file_path": "filePath"})
		delta(fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]`, n, tool, quoted(arguments)))
		finish = "tool_calls"
	}
	if step.cutOff {
		finish = "length"
	}
	wait()
	send("", `"choices":[{"index":0,"delta":{},"finish_reason":"`+finish+`"}],"usage":{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050}`)
}

// gemini plays a step over Google's API, with Gemini CLI's names.
func gemini(send func(kind, fields string), wait func(), step Step, _ int) {
	var parts []string
	if step.speaks() {
		parts = append(parts, `{"text":`+quoted(step.text)+`}`)
	}
	if step.tool != "" {
		tool, arguments := step.call(map[string]string{toolPrefix: "mcp_teamroom_", "Bash": "run_shell_command", "Read": "read_file", "Write": "write_file", "Grep": "grep_search", "path": "dir_path"})
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, tool, arguments))
	}
	finish := "STOP"
	if step.cutOff {
		finish = "MAX_TOKENS"
	}
	wait()
	send("", `"candidates":[{"content":{"role":"model","parts":[`+strings.Join(parts, ",")+`]},"finishReason":"`+finish+`"}],`+
		`"usageMetadata":{"promptTokenCount":1000,"candidatesTokenCount":50,"totalTokenCount":1050}`)
}
