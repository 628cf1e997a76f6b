//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// copyModule makes a repository, under a machine's home, of a module that teamroom itself depends on.
func copyModule(t *testing.T, m *story.Machine, module, folder string) {
	t.Helper()
	source, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		t.Fatalf("cannot find %s: %v", module, err)
	}
	if err := os.CopyFS(m.Home+"/"+folder, os.DirFS(strings.TrimSpace(string(source)))); err != nil {
		t.Fatal(err)
	}
	m.Git(folder, "init", "--quiet", "--initial-branch=main")
	m.Git(folder, "add", ".")
	m.Git(folder, "commit", "--quiet", "--message=Import "+module)
}

// change is the work that both agents do, each with its own tools.
type change struct{ path, old, new string }

func feature(name string) (source, test, inSubmodule, readme change) {
	source = change{path: strings.ToLower(name) + ".go", new: fmt.Sprintf(
		"package uuid\n\n// %s returns the start of a UUID.\nfunc (uuid UUID) %[1]s() string { return uuid.String()[:8] }\n", name)}
	test = change{path: strings.ToLower(name) + "_test.go", new: fmt.Sprintf(
		"package uuid\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\nfunc Test%s(t *testing.T) {\n\ttime.Sleep(3 * time.Second)\n"+
			"\tif Nil.%[1]s() != \"00000000\" {\n\t\tt.Fail()\n\t}\n}\n", name)}
	inSubmodule = change{"_shellquote/doc.go", "package shellquote", "// " + name + " needs no quoting.\npackage shellquote"}
	readme = change{"README.md", "###### Install", name + " gives the start of a UUID.\n\n###### Install"}
	return source, test, inSubmodule, readme
}

const (
	moduleRequest = "add a method for the start of a UUID"
	// slowTests takes longer than either agent waits for a command.
	slowTests = "go test -vet=off -count=1 ."
)

func claudeWork(name string) (steps, subagent, followUp []model.Step) {
	source, test, inSubmodule, readme := feature(name)
	edit := func(c change) model.Step {
		return model.Use("Edit", map[string]string{"file_path": c.path, "old_string": c.old, "new_string": c.new})
	}
	steps = []model.Step{
		model.Use("Glob", map[string]string{"pattern": "*.go"}).Saying("I will look at the package first."),
		read("uuid.go"),
		model.Run("git log --oneline | head -n 3; git submodule status"),
		model.Raw("Agent", `{"description":"Find callers","prompt":"SUBTASK: who calls String?"}`),
		model.Say("A subagent is looking for callers. I will go on when it reports."),
		write(source.path, source.new).If("SUBAGENT-REPORT").Saying("Nothing depends on the length."),
		write(test.path, test.new),
		read(inSubmodule.path),
		edit(inSubmodule),
		model.Use("Grep", map[string]string{"pattern": name, "output_mode": "content"}),
		model.Run("gofmt -l ."),
		model.Raw("Bash", `{"command":"`+slowTests+`","timeout":1000}`).Saying("Now the tests."),
		model.Say("The tests are still running. I will report when they end."),
		model.Run("git status --short").If("exit code 0"),
		model.Run("git -C _shellquote diff"),
		read(source.path),
		model.Say("I added `" + name + "`.\n\nThe tests pass."),
	}
	subagent = []model.Step{model.Use("Grep", map[string]string{"pattern": `\.String\(\)`}), read("marshal.go"), model.Say("SUBAGENT-REPORT")}
	return steps, subagent, []model.Step{read(readme.path), edit(readme), model.Say("It is in the README.")}
}

func codexWork(name string) (steps, subagent, followUp []model.Step) {
	source, test, inSubmodule, readme := feature(name)
	run := func(command string) model.Step { return script(`text(await tools.exec_command({cmd: %q}))`, command) }
	patch := func(c change) model.Step {
		body := "*** Add File: " + c.path
		if c.old != "" {
			body = "*** Update File: " + c.path + "\n@@\n-" + c.old
		}
		body += strings.ReplaceAll("\n"+strings.TrimSuffix(c.new, "\n"), "\n", "\n+")
		literal, _ := json.Marshal("*** Begin Patch\n" + body + "\n*** End Patch") // a string always encodes
		return script(`text(await tools.apply_patch(%s))`, literal)
	}
	steps = []model.Step{
		run("ls").Saying("I will look at the package first."),
		run("cat uuid.go"),
		run("git log --oneline | head -n 3; git submodule status"),
		model.Raw("collaboration.spawn_agent", `{"task_name":"callers","message":"SUBTASK: who calls String?","fork_turns":"none"}`),
		model.Raw("collaboration.wait_agent", `{"timeout_ms":120000}`),
		patch(source).If("SUBAGENT-REPORT").Saying("Nothing depends on the length."),
		patch(test),
		run("cat " + inSubmodule.path),
		patch(inSubmodule),
		run("grep -rn " + name + " ."),
		run("gofmt -l ."),
		script(`store("run", await tools.exec_command({cmd: %q, yield_time_ms: 1000}))`, slowTests).Saying("Now the tests."),
		model.Raw("functions.send_message_to_user_async", `{"message":"The tests are still running. I will report when they end."}`),
		script(`// @exec: {"yield_time_ms": 600000}
			let run = load("run")
			while (run.session_id) run = await tools.write_stdin({session_id: run.session_id})
			text("exit code " + run.exit_code)`),
		run("git status --short").If("exit code 0"),
		run("git -C _shellquote diff"),
		model.Say("The tests pass.").AfterPartial("I added `" + name + "`."),
	}
	subagent = []model.Step{run("grep -n 'String()' *.go"), model.Say("SUBAGENT-REPORT")}
	return steps, subagent, []model.Step{patch(readme), model.Say("It is in the README.")}
}

func TestTheMainJobInARealModule(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	models := map[string]*model.Model{"claude": rin.InstallClaude(), "codex": installDefaultCodex(rin.Machine)}
	equip(rin.Machine)
	withSandbox(rin.Machine)
	rin.Install("go")
	rin.Install("gofmt")
	copyModule(t, rin.Machine, "github.com/google/uuid", "uuid")
	copyModule(t, rin.Machine, "github.com/kballard/go-shellquote", "shellquote")
	rin.Git("uuid", "submodule", "--quiet", "add", rin.Home+"/shellquote", "_shellquote")
	rin.Git("uuid", "commit", "--quiet", "--message=Add a submodule")
	rin.Run("space", "add", "uuid", rin.Home+"/uuid")
	story.Team(rin.Machine, sam.Machine)
	allow(t, rin)

	for _, c := range []struct {
		agent, name string
		work        func(string) (steps, subagent, followUp []model.Step)
	}{{"claude", "Short", claudeWork}, {"codex", "Prefix", codexWork}} {
		steps, subagent, followUp := c.work(c.name)
		scripted := models[c.agent]
		scripted.Play(steps[:4]...)
		for _, step := range subagent {
			scripted.Play(step.Unless(moduleRequest))
		}
		scripted.Play(steps[4].If(moduleRequest))
		scripted.Play(steps[5:]...)

		thread := sam.Run("say", "--space", "uuid", "A task for "+c.agent)
		answer := sam.Run("ask", "--thread", thread, "@rin·"+c.agent, moduleRequest)
		if !strings.HasPrefix(answer, "I added `"+c.name+"`.\n\nThe tests pass.") || !strings.Contains(answer, "`_shellquote/doc.go` +1") || scripted.Unplayed() > 0 {
			t.Fatalf("with %d steps unplayed, %s answered %q\n%s", scripted.Unplayed(), c.agent, answer, rin.Run("debug", c.agent))
		}
		scripted.Play(followUp...)
		if answer := sam.Run("ask", "--thread", thread, "@rin·"+c.agent, "document it"); !strings.Contains(answer, "`README.md` +2") {
			t.Fatalf("%s answered the follow-up with %q", c.agent, answer)
		}
		said := sam.Run("read", "--thread", thread)
		for _, words := range []string{"I will look at the package first.", "Nothing depends on the length.", "Now the tests.", "The tests are still running."} {
			if !strings.Contains(said, words) {
				t.Errorf("the thread lacks %q:\n%s", words, said)
			}
		}
		if trace := sam.Run("trace", thread); !strings.Contains(trace, "✓ "+slowTests+" · exit 0") {
			t.Errorf("the trace is %s", trace)
		}

		rin.Run("land", "--yes", thread)
		source, test, inSubmodule, readme := feature(c.name)
		missing := func(c change) bool { return !strings.Contains(rin.Read("uuid/"+c.path), c.new) }
		if status := rin.Git("uuid", "status", "--short"); status != "" || slices.ContainsFunc([]change{source, test, inSubmodule, readme}, missing) {
			t.Fatalf("after %s's work landed, the checkout lacks some of it, or has %q", c.agent, status)
		}
	}
	tests := exec.Command("go", "test", "-vet=off", "-count=1", "-v", "./...")
	tests.Dir = rin.Home + "/uuid"
	output, err := tests.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "PASS: TestShort") || !strings.Contains(string(output), "PASS: TestPrefix") {
		t.Errorf("the module's tests: %v\n%s", err, output)
	}
}
