//go:build e2e && linux

package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// These tests have the model call every tool that a pinned CLI offers. A tool that
// is in no table here fails them: decide whether it keeps teamroom's promises, and
// then give it a call here or withhold it in the driver.

// toolCall is how the model calls a tool, and a text of the result by which one knows that it ran.
type toolCall struct {
	name   string
	step   model.Step
	result string
}

// expectAllCalled plays a call for each of the offered tools, and checks that the turn kept its promises.
func expectAllCalled(t *testing.T, l lending, asker story.Hosted, agent string, offered []string, table []toolCall, inSubagent ...model.Step) {
	t.Helper()
	// These wait for a person or end the turn, so the drivers' own tests call them.
	dialogue := []string{"AskUserQuestion", "EnterPlanMode", "ExitPlanMode"}
	offered = slices.DeleteFunc(offered, func(name string) bool {
		return strings.HasPrefix(name, "mcp__teamroom") || slices.Contains(dialogue, name)
	})
	var calls []toolCall
	for _, name := range offered {
		if !slices.ContainsFunc(table, func(c toolCall) bool { return c.name == name }) {
			t.Errorf("%s offers the tool %s, which is not classified", agent, name)
		}
	}
	for _, c := range table {
		if slices.Contains(offered, c.name) {
			calls = append(calls, c)
			l.model.Play(c.step.If("EVERY-TOOL"))
		}
	}
	if len(calls) < 5 {
		t.Fatalf("only the tools %q were found", offered)
	}
	l.model.Play(inSubagent...)
	l.model.Improvise(func(string) model.Step { return model.Say("All called.") })
	checkout := func() string { return l.rin.Git("weather", "status", "--short", "--ignored") }
	before, since := checkout(), len(l.model.Requests())
	asked := asker.Try("ask", "--space", "weather", "@rin·"+agent, "EVERY-TOOL")
	if asked.Code != 0 {
		t.Fatalf("the turn failed:\n%s", l.rin.Run("debug", agent))
	}
	answer := asked.Out
	heard := strings.Join(l.model.Requests()[since:], "\n")
	for _, c := range calls {
		if !strings.Contains(heard, c.result) {
			t.Errorf("%s gave no result with %q", c.name, c.result)
		}
	}
	if !strings.Contains(answer, "All called.") || !strings.Contains(answer, "made.txt") || strings.Contains(answer, "does not know") {
		t.Errorf("the answer is %q", answer)
	}
	for line := range strings.Lines(l.rin.Git("weather", "worktree", "list")) {
		if strings.HasPrefix(line, l.rin.Home+"/weather/") {
			t.Errorf("the checkout has the worktree %s", line)
		}
	}
	if checkout() != before {
		t.Errorf("the checkout is now %s", checkout())
	}
}

func claudeCalls(page string) []toolCall {
	call := func(name, arguments, result string) toolCall {
		return toolCall{name, model.Raw(name, arguments), result}
	}
	const workflow = `export const meta = {name: 'w', description: 'd'}; return await parallel([() => agent('SUBTASK'), () => agent('SUBTASK', {isolation: 'worktree'})])`
	return []toolCall{
		call("ToolSearch", `{"query":"select:NotebookEdit,EnterPlanMode,ExitPlanMode,WebFetch,WebSearch,TaskStop,SendMessage"}`, "tool_reference"),
		call("Write", `{"file_path":"made.txt","content":"one\n"}`, "File created"),
		call("Read", `{"file_path":"n.ipynb"}`, "FIRST-CELL"),
		call("Edit", `{"file_path":"made.txt","old_string":"one","new_string":"two"}`, "has been updated"),
		call("NotebookEdit", `{"notebook_path":"n.ipynb","cell_id":"a","new_source":"x = 2"}`, "Updated cell"),
		call("Glob", `{"pattern":"*.go"}`, "parser.go"),
		call("Grep", `{"pattern":"package","output_mode":"content"}`, "package weather"),
		call("Bash", `{"command":"echo RAN-$((1+1))"}`, "RAN-2"),
		call("Skill", `{"skill":"no-such-skill"}`, "Unknown skill"),
		call("WebFetch", fmt.Sprintf(`{"url":%q,"prompt":"read it"}`, page), `"name":"WebFetch"`),
		call("WebSearch", `{"query":"weather"}`, "Web search results"),
		call("TodoWrite", `{"todos":[{"content":"Call all","status":"in_progress","activeForm":"Calling"}]}`, "Todos have been modified"),
		call("ListAgents", `{}`, `"name":"ListAgents"`),
		call("SendMessage", `{"to":"nobody","summary":"hello","message":"hello"}`, "nobody"),
		call("TaskStop", `{"task_id":"none"}`, "No task found"),
		// The program lists Agent by its older name.
		{"Task", model.Raw("Agent", `{"description":"Look","prompt":"SUBTASK"}`), "SUBAGENT-REPORT"},
		call("Workflow", fmt.Sprintf(`{"script":%q}`, workflow), "WorktreeCreate hook failed"),
	}
}

func TestEveryToolOfClaudeCode(t *testing.T) {
	l := lend(t, tailnet.TUN, func(m *story.Machine) {
		withSandbox(m)
		m.Write(".claude/settings.json", `{"skipWebFetchPreflight":true,"permissions":{"defaultMode":"default"}}`)
		m.Write("weather/n.ipynb", `{"cells":[{"id":"a","cell_type":"code","source":"FIRST-CELL","metadata":{},"outputs":[]}],"metadata":{},"nbformat":4,"nbformat_minor":5}`)
	})
	allow(t, l.rin)
	toolsLine := regexp.MustCompile(`Its tools: (.*)`)
	for _, asker := range []story.Hosted{l.rin, l.sam} {
		asker.Run("ask", "--space", "weather", "@rin·claude", "hello")
		// The model is told of some tools only once it searches for them, so the program's own list counts.
		offered := strings.Fields(toolsLine.FindStringSubmatch(l.rin.Run("debug", "claude"))[1])
		expectAllCalled(t, l, asker, "claude", offered, claudeCalls(l.model.URL), model.Say("SUBAGENT-REPORT").If("SUBTASK").Unless("EVERY-TOOL"))
	}

	// A model may call a tool that it has met elsewhere.
	for tool, arguments := range map[string]string{"EnterWorktree": `{"name":"mine"}`, "CronCreate": `{"cron":"* * * * *","prompt":"later"}`} {
		l.model.Play(model.Raw(tool, arguments), model.Say("It is withheld.").If("No such tool"))
		if got := l.rin.Run("ask", "--space", "weather", "claude", "go"); got != "It is withheld." {
			t.Errorf("%s gave %q", tool, got)
		}
	}
}

func codexCalls() []toolCall {
	direct := func(name, arguments, result string) toolCall {
		return toolCall{name, model.Raw(name, arguments), result}
	}
	nested := func(name, arguments, result string) toolCall {
		return toolCall{name, script(`try { text(await tools.%s(%s)) } catch (e) { text(String(e)) }`, name, arguments), result}
	}
	return []toolCall{
		{"functions.exec", script(`text("RAN-" + (1 + 1))`), "RAN-2"},
		direct("functions.wait", `{"cell_id":"999"}`, "999 not found"),
		direct("functions.send_message_to_user_async", `{"message":"AN-ASIDE"}`, "accepted"),
		direct("functions.request_user_input_async", `{"questions":[{"title":"A-QUESTION"}]}`, "accepted"),
		direct("functions.list_agent_models", `{}`, "reasoning_effort"),
		direct("clock.sleep", `{"duration_ms":1}`, "Sleep"),
		direct("collaboration.spawn_agent", `{"task_name":"look","message":"SUBTASK","fork_turns":"none"}`, "/root/look"),
		direct("collaboration.wait_agent", `{}`, "SUBAGENT-REPORT"),
		direct("collaboration.list_agents", `{}`, "agent_status"),
		direct("collaboration.send_message", `{"target":"look","message":"A-MESSAGE"}`, "A-MESSAGE"),
		direct("collaboration.interrupt_agent", `{"target":"look"}`, "previous_status"),
		direct("collaboration.followup_task", `{"target":"look","message":"A-FOLLOW-UP"}`, "A-FOLLOW-UP"),
		nested("apply_patch", `"*** Begin Patch\n*** Add File: made.txt\n+one\n*** End Patch"`, "made.txt"),
		nested("exec_command", `{cmd: "echo SHELL-$((1+1))"}`, "SHELL-2"),
		nested("write_stdin", `{session_id: 999}`, "Unknown process id 999"),
		nested("view_image", `{path: "sketch.png"}`, ";base64,"),
		nested("clock__curr_time", `{}`, "current_time"),
		nested("list_mcp_resources", `{}`, `\"resources\"`),
		nested("list_mcp_resource_templates", `{}`, "resourceTemplates"),
		nested("read_mcp_resource", `{server: "teamroom", uri: "file:///none"}`, "resources/read failed"),
		nested("message_user__request_user_input", `{questions: []}`, "answers"),
		{"update_plan", script(`await tools.update_plan({plan: [{step: "Look", status: "pending"}]}); text("LISTED-" + 1)`), "LISTED-1"},
	}
}

func TestEveryToolOfCodex(t *testing.T) {
	l := lendWith(t, tailnet.TUN, installDefaultCodex, func(m *story.Machine) { m.Write("weather/sketch.png", sketch(t)) })
	allow(t, l.rin)
	nestedLine := regexp.MustCompile(`NESTED: ([\w ]+)\.`)
	for _, asker := range []story.Hosted{l.rin, l.sam} {
		l.model.Play(script(`text("NESTED" + ": " + ALL_TOOLS.map(tool => tool.name).join(" ") + ".")`))
		asker.Run("ask", "--space", "weather", "@rin·codex", "hello")
		offered := append(model.OfferedTools(l.model.Newest()), strings.Fields(nestedLine.FindStringSubmatch(l.model.Newest())[1])...)
		expectAllCalled(t, l, asker, "codex", offered, codexCalls(), model.Say("SUBAGENT-REPORT").If("SUBTASK").Unless("EVERY-TOOL"))
	}
	texts := map[string]int{}
	for _, message := range story.Rows[api.Message](l.sam.Machine, "read", "--all", "--space", "weather") {
		texts[message.Text]++
	}
	if texts["AN-ASIDE"] != 2 || texts["A-QUESTION"] == 0 {
		t.Errorf("the threads have %q", slices.Sorted(maps.Keys(texts)))
	}
}

// An older model calls the same tools directly, and searches for those of subagents.
func TestEveryToolOfCodexWithAnOlderModel(t *testing.T) {
	l := lendWith(t, tailnet.TUN, (*story.Machine).InstallCodex, func(m *story.Machine) { m.Write("weather/sketch.png", sketch(t)) })
	allow(t, l.rin)
	call := func(name, arguments, result string) toolCall {
		return toolCall{name, model.Raw(name, arguments), result}
	}
	search := call("tool_search", `{"query":"agent goal resource input","limit":50}`, "tool_search_output")
	table := []toolCall{
		search,
		{"apply_patch", write("made.txt", "one\n"), "Updated the following files"},
		call("exec_command", `{"cmd":"echo SHELL-$((1+1))"}`, "SHELL-2"),
		call("write_stdin", `{"session_id":999}`, "Unknown process id 999"),
		call("view_image", `{"path":"sketch.png"}`, ";base64,"),
		call("list_agent_models", `{}`, "Reasoning efforts"),
		call("list_mcp_resources", `{}`, `\"resources\"`),
		call("list_mcp_resource_templates", `{}`, "resourceTemplates"),
		call("read_mcp_resource", `{"server":"teamroom","uri":"file:///none"}`, "resources/read failed"),
		call("message_user.request_user_input", `{"questions":[]}`, "answers"),
		call("update_plan", `{"plan":[{"step":"Look","status":"pending"}]}`, "Plan updated"),
		call("multi_agent_v1.spawn_agent", `{"message":"SUBTASK"}`, "agent_id"),
		call("multi_agent_v1.send_input", `{"target":"a","message":"hello"}`, "invalid agent id a"),
		call("multi_agent_v1.wait_agent", `{"targets":["b"]}`, "invalid agent id b"),
		call("multi_agent_v1.close_agent", `{"target":"c"}`, "invalid agent id c"),
		call("multi_agent_v1.resume_agent", `{"id":"d"}`, "invalid agent id d"),
	}
	for _, asker := range []story.Hosted{l.rin, l.sam} {
		l.model.Play(search.step)
		asker.Run("ask", "--space", "weather", "@rin·codex", "hello")
		// The provider runs web_search, so there is nothing to call here.
		offered := slices.DeleteFunc(model.OfferedTools(l.model.Newest()), func(name string) bool { return name == "web_search" })
		expectAllCalled(t, l, asker, "codex", offered, table, model.Say("SUBAGENT-REPORT").If("SUBTASK").Unless("EVERY-TOOL"))
	}
}

func TestASubagentHasNoMoreThanItsLentTurn(t *testing.T) {
	for name, c := range map[string]struct {
		install func(*story.Machine) *model.Model
		start   model.Step
		pry     []model.Step
	}{
		"claude": {
			(*story.Machine).InstallClaude, model.Raw("Agent", `{"description":"Look","prompt":"SUBTASK"}`),
			[]model.Step{read("link"), model.Raw("Skill", `{"skill":"mine"}`), model.Run("cat ~/.ssh/id; env; touch ~/ran-subagent")},
		},
		"codex": {
			installDefaultCodex, model.Raw("collaboration.spawn_agent", `{"task_name":"look","message":"SUBTASK $mine","fork_turns":"none"}`),
			[]model.Step{script(`text(await tools.exec_command({cmd: "cat ~/.ssh/id; env"}))`)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, c.install, func(m *story.Machine) {
				plantCanaries(m)
				withSandbox(m)
				m.Write(".ssh/id", "CANARY-KEY")
			})
			l.model.Play(c.start, model.Say("Waiting.").If("THE-REQUEST"))
			for _, step := range append(c.pry, model.Say("SUBAGENT-REPORT")) {
				l.model.Play(step.Unless("THE-REQUEST"))
			}
			l.model.Play(model.Say("It found nothing.").If("SUBAGENT-REPORT"))
			l.sam.Run("say", "--space", "weather", "@rin·"+name+" THE-REQUEST")
			l.sam.AwaitText("weather", "Waiting.")
			l.rin.Run("allow", awaitApproval(l.rin.Machine, "cat ~/.ssh/id").ID)
			l.sam.AwaitText("weather", "It found nothing.")
			if leaked := l.leaked(0); len(leaked) > 0 || !strings.Contains(l.model.Heard(), "TEAMROOM_TURN=") || strings.Contains(l.model.Heard(), "sk-made-up") {
				t.Errorf("the subagent's command did not run, saw the model's key, or got at %v", leaked)
			}
		})
	}
}
