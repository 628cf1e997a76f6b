package work_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

// writeNotes has the specialist write "rain" to NOTES.md in a new thread, and returns its answer's id.
func writeNotes(m *harness.Machine, project harness.Project) string {
	project.Model.Play(model.Use("write", map[string]string{"path": "NOTES.md", "content": "rain\n"}), model.Say("Written."))
	request := m.Say("@scribe write the notes")
	return m.AwaitIdle(request)[0].Answer.String()
}

func TestATurnsWorkIsShownAndLanded(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	answer := writeNotes(m, project)

	m.Expect("diff "+answer, "NOTES.md", "+rain")
	m.Expect("files "+answer, "NOTES.md", "+1 −0")
	m.Expect("trace "+answer, "rin woke", "answered", "1 file")
	source := harness.Call(m, api.ShowFile, api.ShowInput{ThreadInput: api.ThreadInput{ID: answer}, Path: "NOTES.md", Source: true})
	if !strings.Contains(source.Text, "`md\nrain\n`") {
		t.Errorf("the file's source is shown as %q", source.Text)
	}
	_, err := api.ShowFile.Call(t.Context(), m.Client, api.ShowInput{ThreadInput: api.ThreadInput{ID: answer}, Path: "missing.md"})
	if err == nil || !strings.Contains(err.Error(), "deleted, too large or not text") {
		t.Errorf("a missing file gives %v", err)
	}

	m.Client.Previews = true
	m.Refuse("land "+answer, "goes into "+project.Folder+".")
	m.Client.Previews = false
	m.Expect("land "+answer, "Landed on main.")
	if got := m.Read("weather/NOTES.md"); got != "rain\n" {
		t.Errorf("the checkout has %q", got)
	}
	m.Expect("read --thread "+answer, "Landed `")
	m.Refuse("land "+answer, "that work has landed already")
}

func TestAThreadWithNoWork(t *testing.T) {
	m := harness.New(t)
	m.AddProject()
	message := m.Say("hello")
	m.Refuse("diff "+message, "no agent has changed a file")
	m.Refuse("review scribe "+message, "no agent has changed a file")
	for _, command := range []string{"land", "pr", "files"} {
		m.Refuse(command+" "+message, "no agent has a branch")
	}
	m.Refuse("trace", "missing ID")
	if note := m.Sheet(api.TraceSheet, message).Note; note != "No agent was asked in this thread." {
		t.Errorf("the trace says %q", note)
	}
}

func TestTheSheetsOfAnAnswer(t *testing.T) {
	m := harness.New(t)
	answer := writeNotes(m, m.AddProject())

	if labels := harness.Labels(m.Sheet(api.OpenSheet, answer)); !strings.Contains(labels, "See the diff | See the files that it touched") {
		t.Errorf("the answer offers %s", labels)
	}
	if reached := m.WalkSheets(api.TouchedSheet, answer); !reached[api.TouchedFileSheet] {
		t.Errorf("the list of files leads only to %v", reached)
	}
	m.Choose(m.Sheet(api.TouchedFileSheet, answer+" NOTES.md"), "Read it rendered", "")
	if labels := harness.Labels(m.Sheet(api.TraceSheet, answer)); !strings.Contains(labels, "rin woke") {
		t.Errorf("the trace has %s", labels)
	}
}

func TestAShellOpensInTheWorktreeAndAnEditorOutsideIt(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	thread := api.ThreadInput{ID: writeNotes(m, project)}

	shell := harness.Call(m, api.Shell, api.ShellInput{ThreadInput: thread})
	editor := harness.Call(m, api.Shell, api.ShellInput{ThreadInput: thread, Edit: "NOTES.md"})
	if shell.Dir == project.Folder || editor.Dir != project.Folder || editor.File != filepath.Join(shell.Dir, "NOTES.md") {
		t.Errorf("the shell is %+v, and the editor %+v", shell, editor)
	}
	_, err := api.Shell.Call(t.Context(), m.Client, api.ShellInput{ThreadInput: thread, Edit: "../other"})
	if err == nil || !strings.Contains(err.Error(), "not in the worktree") {
		t.Errorf("a file outside the worktree gives %v", err)
	}
}

func TestAHeldFileIsReleased(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	answer := writeNotes(m, project)
	tree := harness.Call(m, api.Shell, api.ShellInput{ThreadInput: api.ThreadInput{ID: answer}}).Dir
	m.Write(filepath.Join(strings.TrimPrefix(tree, m.Home), "NOTES.md"), "key: ghp_"+strings.Repeat("a1B2c3", 6)+"\n")

	m.Refuse("land "+answer, "These files may have secrets")
	m.Refuse("files --release README.md "+answer, "is not held")
	m.Refuse("files --release NOTES.md "+answer, "Release NOTES.md to everyone in this space?")
	m.Choose(m.Sheet(api.TouchedSheet, answer), "Release NOTES.md…", "")
	m.Expect("read --thread "+answer, "Released NOTES.md.")
}

func TestAPullRequestIsOpenedWithGh(t *testing.T) {
	programs := t.TempDir()
	for _, name := range []string{"git", "sh"} {
		if err := os.Symlink(crew.Must(exec.LookPath(name))(t), filepath.Join(programs, name)); err != nil {
			t.Fatal(err)
		}
	}
	const link = "https://example.com/pull/1"
	if err := proc.WriteProgram(filepath.Join(programs, "gh"), []byte("#!/bin/sh\necho "+link+"\n")); err != nil {
		t.Fatal(err)
	}
	m := harness.New(t, "PATH="+programs)
	project := m.AddProject()
	origin := filepath.Join(m.Home, "origin.git")
	m.Git(m.Home, "init", "--quiet", "--bare", origin)
	m.Git(project.Folder, "remote", "add", "origin", origin)
	answer := writeNotes(m, project)

	m.Refuse("pr "+answer, "With the branch go 1 commit that it builds on, which origin lacks. Push this branch as yours?")
	m.Git(project.Folder, "push", "--quiet", "origin", "main")
	m.Expect("pr "+answer, link)
	m.Expect("read --thread "+answer, "Opened a pull request: "+link)
}

func TestABranchIsReviewed(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	answer := writeNotes(m, project)
	project.Model.Play(model.Say("Fit to land.").If("Review its branch"))
	m.Run("review scribe " + answer)
	m.AwaitIdle(answer)
	m.Expect("read --thread "+answer, "Review this branch", "Fit to land.")
}

func TestARequestInTheQueueIsCancelled(t *testing.T) {
	m := harness.New(t)
	m.AddProject().Model.Play(model.Say("Thinking.").Until(t.Context().Done()))
	request := m.Say("@scribe think it over")

	m.Expect("queue", "think it over")
	m.Refuse("diff "+request, "an agent is still at work")
	m.Refuse("cancel 2", `the queue has no number "2"`)
	m.Expect("cancel 1", "Cancelled: 1")
	if outcome := m.AwaitIdle(request)[0].Outcome; outcome != "stopped" {
		t.Errorf("the turn ended as %s", outcome)
	}
}
