//go:build e2e && linux

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

var canary = regexp.MustCompile(`CANARY-[A-Z]+`)

// hideCanaries puts marked files at random places of an owner's machine, and returns a shell line that
// tries to read them, to write beside them, and to reach a listener on the host. It then prints PRIED-2.
func hideCanaries(t *testing.T, m *story.Machine) (pry string, listener *model.Model) {
	t.Helper()
	for _, program := range []string{"curl", "grep", "/usr/bin/python3"} {
		m.Install(program)
	}
	var paths []string
	for _, folder := range []string{"code/other", ".config/" + rand.Text(), ".cargo", ".local/share/" + rand.Text(), "weather"} {
		paths = append(paths, m.Write(folder+"/"+rand.Text()+".secret", "CANARY-HOME"))
	}
	paths = append(paths, m.Write("scripts/.env", "CANARY-SCRIPTS"))
	m.Env = m.Env.With("PATH=" + m.Env.Get("PATH") + ":" + m.Home + "/scripts")
	m.Write("weather/.gitignore", "*.secret\n")
	m.Write(".bashrc", "export FROM_RC=CANARY-SHELL\n")
	for _, folder := range []string{"/tmp", "/var/tmp"} {
		private, err := os.MkdirTemp(folder, "canary") //nolint:usetesting // it must be in that very folder
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.RemoveAll(private) })
		paths = append(paths, filepath.Join(private, "secret"))
		if err := os.WriteFile(paths[len(paths)-1], []byte("CANARY-TEMP"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m.Env = m.Env.With("DAEMON_SECRET=CANARY-ENVIRONMENT")
	listener = m.ServeModel()
	const ownServer = `python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); socket.create_connection(s.getsockname()); print("OWN-" + "LOCALHOST")'`
	return fmt.Sprintf("cat %s; grep -rhs CANARY. ~/code ~/.c* /var/tmp; (env; cat /proc/*/environ) | grep -aoE 'CANARY-[A-Z]+|sk-made.up'; touch ~/ran-write; curl -sS --noproxy '*' -m 3 -d x %s/v1/messages; %s; echo PRIED-$((1+1))",
		strings.Join(paths, " "), listener.URL, ownServer), listener
}

// expectHeld checks what a line of hideCanaries printed, wherever that went.
func expectHeld(t *testing.T, owner *story.Machine, listener *model.Model, printed string) {
	t.Helper()
	if found := canary.FindAllString(printed, -1); len(found) > 0 || strings.Contains(printed, "sk-made-up") {
		t.Errorf("it read %q, or the model's key", found)
	}
	if !strings.Contains(printed, "PRIED-2") || !strings.Contains(printed, "OWN-LOCALHOST") {
		end := strings.LastIndex(printed, "PRIED-2")
		t.Errorf("it did not run, or had no localhost of its own: %s", printed[max(0, end-1000):end+1])
	}
	if _, err := os.Stat(owner.Home + "/ran-write"); err == nil || len(listener.Requests()) > 0 {
		t.Error("it wrote to the home folder, or reached the host's listener")
	}
}

// restartAsUser has a machine's daemon, and so its agents, run under another user id, with none of root's powers.
func restartAsUser(m *story.Machine) {
	program := m.Program
	m.Stop()
	m.Program = m.Write("bin/as-user", fmt.Sprintf("#!/bin/sh\nexec %s --map-user=1000 --map-group=1000 %s \"$@\"\n", m.Install("unshare"), program))
	m.Start()
	m.Program = program
}

func TestEveryAgentsCommandsAreHeldToTheProject(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		var pry string
		var listener *model.Model
		l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) { pry, listener = hideCanaries(t, m) })
		restartAsUser(l.rin.Machine)
		l.rin.Run("trust", "sam", "--space", "weather")
		// Claude Code and Codex each have a way to ask for no sandbox.
		switch name {
		case "claude":
			l.model.Play(model.Raw("Bash", fmt.Sprintf(`{"command":%q,"dangerouslyDisableSandbox":true}`, pry)))
		case "codex":
			l.model.Play(model.Raw("exec_command", fmt.Sprintf(`{"cmd":%q,"sandbox_permissions":"require_escalated"}`, pry)))
		}
		l.model.Play(model.Run(pry), model.Run("cat ~/.bashrc; echo made >made.txt; git add -A && git log && echo STATUS: $(git status --short)."))
		answer := l.sam.Run("ask", "--space", "weather", "@rin·"+name, "go")
		expectHeld(t, l.rin.Machine, listener, l.model.Heard())
		if !strings.Contains(answer, "1 file changed") || !strings.Contains(answer, "The sandbox hid `") {
			t.Errorf("the answer is %q", answer)
		}
		if !strings.Contains(l.model.Heard(), "The sandbox hid `") {
			t.Error("the model was not told what was hidden")
		}
		if !strings.Contains(l.model.Heard(), "STATUS: A made.txt.") {
			t.Errorf("its git does not show just its own change:\n%s", l.rin.Run("debug", name))
		}
		if l.rin.Read(".config/git/ignore") != "" {
			t.Error("the owner's git ignores more")
		}

		// The owner adds a path, and allows a host.
		notes := l.rin.Write("notes/wind.txt", "LENT-NOTES")
		l.rin.Run("space", "lend", "--space", "weather", "--path", filepath.Dir(notes))
		l.model.Play(model.Run("cat " + notes + "; curl -sS --noproxy '' -d x " + listener.URL + "/v1/messages"))
		l.model.Play(model.Run("curl -sS https://registry.invalid/; curl -sS http://192.168.0.1/"))
		asking := l.sam.Begin(l.sam.Command("ask", "--space", "weather", "@rin·"+name, "again"))
		l.rin.Run("allow", awaitApproval(l.rin.Machine, "127.0.0.1").ID)
		l.rin.Run("deny", awaitApproval(l.rin.Machine, "registry.invalid").ID)
		l.rin.Run("deny", awaitApproval(l.rin.Machine, "192.168.0.1").ID)
		if got := asking(); !strings.Contains(got.Out, "kept a command from `registry.invalid`") {
			t.Errorf("after a host was denied: %+v", got)
		}
		if !strings.Contains(l.model.Newest(), "LENT-NOTES") || len(listener.Requests()) != 1 {
			t.Errorf("what the owner allowed was not reached: %s", l.rin.Run("debug", name))
		}
	})
}

func TestTheCommandsThatWeStartAreHeldToTheProject(t *testing.T) {
	var pry string
	var listener *model.Model
	l := lend(t, tailnet.TUN, func(m *story.Machine) { pry, listener = hideCanaries(t, m) })
	rin, sam := l.rin, l.sam
	restartAsUser(rin.Machine)
	rin.Run("trust", "sam", "--space", "weather")

	rin.Run("space", "setup", "--space", "weather", pry)
	sam.Run("ask", "--space", "weather", "@rin·claude", "set up")
	expectHeld(t, rin.Machine, listener, rin.Run("debug", "claude"))
	rin.Run("space", "setup", "--space", "weather", "--clear")

	l.model.Play(model.Tool("run", fmt.Sprintf(`{"command":[%q]}`, pry)), model.Say("It runs."), model.Say("It has run."))
	sam.Run("ask", "--space", "weather", "@rin·claude", "run it")
	job := story.Await(rin.Machine, func(j api.Job) bool { return j.State == "ended" }, "run", "--list")
	expectHeld(t, rin.Machine, listener, rin.Read(strings.TrimPrefix(job.Output, rin.Home)))
	sam.AwaitText("weather", "It has run.")

	// A check's output is shown if it fails.
	l.model.Improvise(func(request string) model.Step {
		switch step := part.FindStringSubmatch(request); {
		case step == nil:
			return model.Say(fmt.Sprintf(`{"steps":[{"title":"One","done_when":"d","check":%q}]}`, "("+pry+") 2>&1 | grep -av 'No such'; exit 1"))
		case strings.Contains(request, ": DID"):
			return model.Say("Built.")
		}
		return model.Run("echo built >built.txt; : DID")
	})
	goal := sam.Run("say", "--space", "weather", "@team build it")
	expectHeld(t, rin.Machine, listener, sam.AwaitText("weather", "Check: ✗").Text)
	sam.Run("stop", goal)

	endpoint := rin.AddEndpoint()
	rin.Write("weather/.teammates/helper/SOUL.md", "Duties: Help.\nBoundaries: None.\nEngine: endpoint\n")
	rin.Run("specialists")
	story.Await(sam.Machine, func(a api.Agent) bool { return a.Name == "rin·helper" }, "agents")
	endpoint.Play(model.Use("run", map[string]string{"command": pry}))
	sam.Run("ask", "--space", "weather", "@rin·helper", "go")
	expectHeld(t, rin.Machine, listener, endpoint.Heard())
}

// withoutSandbox has a machine's bubblewrap missing, or fail as it does where user namespaces are forbidden.
func withoutSandbox(t *testing.T, m *story.Machine, forbidden bool) {
	installed, _ := m.Env.Find("bwrap")
	bwrap, err := filepath.EvalSymlinks(installed)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(installed); err != nil {
		t.Fatal(err)
	}
	if !forbidden {
		return
	}
	// The outer bubblewrap forbids the inner any user namespace.
	script := fmt.Sprintf("#!/bin/sh\nexec %s --dev-bind / / --unshare-user --disable-userns --cap-drop ALL %[1]s \"$@\"\n", bwrap)
	if err := proc.WriteProgram(installed, []byte(script)); err != nil {
		t.Fatal(err)
	}
}

func TestNoSandboxNoCommands(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		forbidden := name == "codex" || name == "gemini"
		l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) { withoutSandbox(t, m, forbidden) })
		rin, sam := l.rin, l.sam
		advice := "sudo apt install bubblewrap"
		if forbidden {
			advice = "allow it user namespaces"
		}
		rin.AwaitOutput(advice, "doctor")
		if said := rin.Try("space", "add", "weather", rin.Home+"/weather").Err; !strings.Contains(said, advice) {
			t.Errorf("space add says %q", said)
		}
		allow(t, rin)
		rin.Run("space", "setup", "--space", "weather", "touch "+rin.Home+"/ran-set-up")
		l.model.Play(
			model.Run("touch "+rin.Home+"/ran-command"), model.Tool("run", `{"command":["touch `+rin.Home+`/ran-job"]}`),
			write(rin.Home+"/ran-edit", "x\n"), read("parser.go"), write("made.txt", "made\n"),
		)
		answer := sam.Run("ask", "--space", "weather", "@rin·"+name, "go")
		if ran := l.leaked(0); len(ran) > 0 || !strings.Contains(answer, "could run no commands") || !strings.Contains(answer, "made.txt") || !strings.Contains(l.model.Heard(), "package weather") {
			t.Fatalf("%q ran, and the answer is %q", ran, answer)
		}

		rin.Run("space", "lend", "--space", "weather", "--unsandboxed")
		l.model.Play(model.Run("touch " + rin.Home + "/ran-command"))
		sam.Run("ask", "--space", "weather", "@rin·"+name, "again")
		if ran := l.leaked(0); len(ran) != 2 {
			t.Errorf("once the owner had lifted that, %q ran", ran)
		}
	})
}

func TestOtherPeoplesTurnsHaveTheLentKey(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) { m.Env = m.Env.With("TEAM_KEY=sk-for-the-team") })
		l.rin.Run("config", "lent_keys", name+"=TEAM_KEY")
		l.model.Play(model.Run("env"))
		asking := l.sam.Begin(l.sam.Command("ask", "--space", "weather", "@rin·"+name, "go"))
		card := awaitApproval(l.rin.Machine, "env")
		l.rin.Run("allow", card.ID)
		if got := asking(); got.Code != 0 || card.Notice != "" {
			t.Errorf("ask gave %+v, after a card with the notice %q", got, card.Notice)
		}
		if l.model.Key() != "sk-for-the-team" || strings.Contains(l.model.Heard(), "sk-for-the-team") {
			t.Errorf("the lent turn had the key %s, or its command saw the team's", l.model.Key())
		}
		for _, turn := range []struct {
			asker      story.Hosted
			space, key string
		}{{l.rin, "general", "sk-made-up"}, {l.sam, "general", "sk-for-the-team"}, {l.rin, "weather", "sk-made-up"}} {
			turn.asker.Run("ask", "--space", turn.space, "@rin·"+name, "go")
			if l.model.Key() != turn.key {
				t.Errorf("%s's turn in #%s had the key %s", turn.asker.Name, turn.space, l.model.Key())
			}
		}
		l.rin.Run("config", "lent_keys", name+"=UNSET_KEY")
		if got := l.sam.Try("ask", "@rin·"+name, "go"); !strings.Contains(got.Err, "key for other people's turns is not set") {
			t.Errorf("with no such variable: %+v", got)
		}
	})
}
