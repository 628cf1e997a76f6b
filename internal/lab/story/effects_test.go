package story_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
)

// hold is shell that waits for as long as the file "hold" is there.
func hold(m *story.Machine) string {
	return fmt.Sprintf("while [ -e '%s/hold' ]; do /bin/sleep 0.05; done\n", m.Home)
}

// effect is shell that stands for something done outside teamroom. It adds a line to a file, and holds.
func effect(m *story.Machine) string {
	return fmt.Sprintf("echo done >>'%s/effects'\n", m.Home) + hold(m)
}

func addDeployScript(m *story.Machine) {
	m.Write("scripts/deploy.sh", "#!/bin/sh\n# @raycast.title Deploy\n# @raycast.mode silent\n"+effect(m))
	m.Run("script", "add", "scripts")
}

// addScout gives the machine a project, and a specialist on a scripted model.
func addScout(m *story.Machine) *model.Model {
	scripted := m.AddEndpoint()
	m.Run("space", "add", "weather", m.Repo("weather"))
	m.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	return scripted
}

// finishedWork has an agent change a file of a project, and returns the thread.
func finishedWork(m *story.Machine) string {
	scripted := addScout(m)
	scripted.Play(model.Raw("write", `{"path":"notes.txt","content":"knots"}`), model.Say("Noted."))
	return story.Rows[api.Message](m, "ask", "--space", "weather", "scout", "look")[0].ID.String()
}

func TestKillingTheDaemonRepeatsNoOutsideEffect(t *testing.T) {
	t.Parallel()
	// Each prepares a machine, and returns the command that has the effect.
	for name, prepare := range map[string]func(*story.Machine) []string{
		"script run": func(m *story.Machine) []string {
			addDeployScript(m)
			return []string{"script", "run", "deploy"}
		},
		"routine": func(m *story.Machine) []string {
			addDeployScript(m)
			m.Run("self", "set", "ROUTINES.md", "## ship\n- script run deploy")
			return []string{"routine", "ship"}
		},
		"app run": func(m *story.Machine) []string {
			m.Write("app/app.yaml", "id: wayward\napi: 1\nversion: 1\ndescription: Acts\ncommand: /bin/sh app.sh\n")
			m.Write("app/app.sh", strings.Replace(wayward, "*tools/call*) ", "*tools/call*) "+effect(m), 1))
			m.Run("app", "install", "app", "--yes")
			return []string{"app", "run", "act"}
		},
		"pr": func(m *story.Machine) []string {
			m.Write("bin/gh", "#!/bin/sh\n"+effect(m)+"echo https://forge.invalid/pull/1")
			thread := finishedWork(m)
			m.Git("", "clone", "--quiet", "--bare", "weather", "origin.git")
			m.Git("weather", "remote", "add", "origin", filepath.Join(m.Home, "origin.git"))
			return []string{"pr", "--yes", thread}
		},
		"run in a routine": func(m *story.Machine) []string {
			m.Write("job.sh", "#!/bin/sh\n"+effect(m))
			m.Write("scripts/wait.sh", "#!/bin/sh\n# @raycast.title Wait\n# @raycast.mode silent\n"+hold(m))
			m.Run("script", "add", "scripts")
			m.Run("self", "set", "ROUTINES.md", "## ship\n- run --to none ./job.sh\n- script run wait")
			return []string{"routine", "ship"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rin := story.Alone(t, "rin")
			rin.Env = rin.Env.With("PATH=" + filepath.Join(rin.Home, "bin") + ":" + rin.Env.Get("PATH"))
			args := prepare(rin)
			rin.Write("hold", "")
			wait := rin.Begin(rin.Command(args...))
			await.That(t, "the effect to begin", func() bool { return rin.Read("effects") != "" })
			rin.Kill()
			rin.Sh("", "/bin/rm hold")
			r := wait()
			rin.Start()
			if r.Code != 1 || !strings.Contains(r.Err, "may or may not have") || rin.Read("effects") != "done\n" {
				t.Errorf("it gave %+v, with the effects %q", r, rin.Read("effects"))
			}
		})
	}
}

func TestKillingTheDaemonAsksAnAgentOnlyOnce(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := addScout(rin)
	scripted.Play(model.Say("Too late.").Until(t.Context().Done()))
	wait := rin.Begin(rin.Command("ask", "--space", "weather", "scout", "deploy it"))
	await.That(t, "the model to be asked", func() bool { return len(scripted.Requests()) > 0 })
	rin.Kill()
	r := wait()
	if said := story.Rows[api.Message](rin, "read", "--space", "weather"); r.Code != 1 || len(said) != 1 || len(scripted.Requests()) != 1 {
		t.Errorf("ask gave %+v after %d calls of the model, and the space has %q", r, len(scripted.Requests()), texts(said))
	}
}
