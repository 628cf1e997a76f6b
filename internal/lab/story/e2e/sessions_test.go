//go:build e2e && linux

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

func TestSharingSessions(t *testing.T) {
	for agent, install := range handStarted {
		t.Run(agent, func(t *testing.T) {
			hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam", "theo")
			rin, sam, theo := hosts[0], hosts[1], hosts[2]
			scripted := install(rin.Machine)
			rin.Run("space", "add", "weather", rin.Repo("weather"))
			story.Team(rin.Machine, sam.Machine, theo.Machine)
			rin.Run("ask", "--to", agent, agent, "CANARY-TURN")
			rin.Write("weather/secret.txt", "CANARY-OUTPUT")
			picture := rin.Write("sketch.png", sketch(t))
			scripted.Play(model.Run("cat secret.txt"), write(rin.Home+"/weather/new.go", "CANARY-CONTENT\n"), model.Say("The parser is mended."))
			byHand(t, rin, agent, "weather", map[string][]string{"claude": {"mend the parser"}, "codex": {"mend the parser", "--image", picture}}[agent]...)()
			if got := rin.Run("share"); !strings.Contains(got, "seen by nobody") {
				t.Fatal(got)
			}

			rin.Run("share", "sessions with sam")
			card := story.Await(sam.Machine, func(s api.Session) bool { return s.Agent == agent }, "sessions")
			sams := sam.Open(100, 30)
			sams.See("Sessions", "rin: mend the pars")
			sams.Type(term.CtrlK, "mend", term.Enter)
			sams.See("Running cat secret.txt", "Editing new.go", "The parser is mended.", "weather on main")

			// The same rows again, after 200 MB of others and with the last half written.
			paths, _ := filepath.Glob(rin.Home + map[string]string{"claude": "/.claude/projects/*-weather/*.jsonl", "codex": "/.codex/sessions/*/*/*/*" + card.ID + ".jsonl"}[agent])
			rows, err := os.ReadFile(paths[0])
			file, opened := os.OpenFile(paths[0], os.O_APPEND|os.O_WRONLY, 0)
			add := func(text string) { _, failed := file.WriteString(text); err = errors.Join(err, failed) }
			for i := range 181 {
				add(`{"type":"unheard-of","message":7,"payload":["` + strings.Repeat("x", 1<<20+i/180*19<<20) + "\"]}\nnot JSON\n")
			}
			again := strings.ReplaceAll(string(rows), "is mended", "is mended again")
			half, _, _ := strings.Cut(again, "mended again")
			add(strings.Repeat(string(rows), 25) + half)
			await.That(t, "the last twenty turns", func() bool { return len(story.Rows[api.SessionTurn](sam.Machine, "session", "show", card.Short)) == 20 })
			add(again[len(half):])
			sams.See("is mended again")
			if err = errors.Join(err, opened, file.Close()); err != nil {
				t.Fatal(err)
			}
			if shown := sam.Run("session", "show", card.Short) + sam.Run("sessions", "--json"); strings.Contains(shown, "CANARY") || strings.Contains(shown, rin.Home) || theo.Run("sessions") != "" {
				t.Errorf("sam has too much, or theo anything:\n%s", shown)
			}
			theo.Refused("no coding session", "session", "show", card.Short)
			sam.Refused("watch, not steer", "session", "steer", card.Short, "go")
			rin.Run("share", "off")
			sams.See("not shared with you")
			sams.Gone("mended")

			found := story.Rows[api.Memory](rin.Machine, "recall", "PARSER", "again")
			if len(found) != 1 || !strings.Contains(rin.Run("recall", "--open", found[0].ID), "Running cat") {
				t.Errorf("recall found %+v", found)
			}
			if r := rin.Try("session", "send", card.Short); r.Code != 1 || !strings.Contains(r.Err, "is mended again") || rin.Run("read") != "" {
				t.Errorf("it was sent with no preview: %+v", r)
			}
			root := rin.Run("session", "send", "--yes", card.Short)
			last := theo.AwaitText("general", "is mended again")
			if thread := story.Rows[api.Message](rin.Machine, "read", "--thread", root); len(thread) != 11 || agent == "codex" && len(last.Files) != 1 {
				t.Errorf("the thread is %+v", thread)
			}
		})
	}
}

func TestSteering(t *testing.T) {
	for agent, install := range handStarted {
		t.Run(agent, func(t *testing.T) {
			var program string
			l := lendWith(t, tailnet.TUN, install, func(rin *story.Machine) { program = rin.Install("tmux") })
			rin, sam, socket := l.rin, l.sam, filepath.Join(t.TempDir(), "s")
			config, _ := os.ReadFile(rin.Home + "/.codex/config.toml")
			rin.Write(".codex/config.toml", string(config)+"[projects.'"+rin.Home+"/weather']\ntrust_level = 'trusted'\n")
			rin.Write(".claude.json", `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["sk-made-up"]},"projects":{"`+rin.Home+`/weather":{"hasTrustDialogAccepted":true}}}`)
			rin.Run("connect", "--yes")
			rin.Run("share", "steer with sam")
			run := func(path string, args ...string) *exec.Cmd {
				cmd := exec.Command(path, args...)
				cmd.Env, cmd.Dir = rin.Env.With("PANE="+socket), rin.Home+"/weather"
				return cmd
			}
			t.Cleanup(func() {
				await.That(t, "all in the pane to end", func() bool {
					left := proc.Marked("PANE=" + socket)
					proc.Kill(left...)
					return len(left) == 0
				})
			})
			gate := make(chan struct{})
			l.model.Improvise(func(request string) model.Step {
				switch last := request[strings.LastIndex(request, `"role":"user"`):]; {
				case strings.Contains(last, "take long") && !strings.Contains(last, "meanwhile"):
					return model.Say("Slowly.").Until(gate)
				case strings.Contains(last, "ask me") && agent == "claude":
					return model.Raw("AskUserQuestion", `{"questions":[{"question":"Which one?","header":"h","multiSelect":false,"options":[{"label":"a","description":"a"},{"label":"b","description":"b"}]}]}`)
				}
				return model.Say("Heard.")
			})
			pane := term.Start(t, run(program, "-S", socket, "-f", "/dev/null", "new-session", "/bin/sh", "-i"), 120, 40, rin.Host.Do)
			pane.See("[0]")
			pane.Type(map[string]string{"claude": "claude --permission-mode manual hello", "codex": "codex --model gpt-6 hello"}[agent], term.Enter)
			pane.See("Heard.")
			is := func(state string) api.Session {
				t.Helper()
				return story.Await(sam.Machine, func(s api.Session) bool { return s.State == state }, "sessions")
			}
			id := is("idle").Short
			steer := func(words string) (wait func() story.Result) {
				t.Helper()
				wait = sam.Begin(sam.Command("session", "steer", "--wait", id, words))
				approval := awaitApproval(rin.Machine, words[:8])
				rin.Refused("only a command", "allow", "--always", approval.ID)
				rin.Run("allow", approval.ID)
				return wait
			}
			heard := func(words string) {
				t.Helper()
				await.That(t, words+" to reach the model", func() bool { return strings.Contains(l.model.Heard(), words) })
			}
			if r := steer("/clear and take long")(); !strings.HasSuffix(r.Out, "sent") {
				t.Fatalf("an idle agent: %+v\n%s", r, pane.Screen())
			}
			heard("teammate sam says, with your user's leave: /clear and take long")
			is("working")
			wait := steer("meanwhile")
			sams := sam.Open(80, 30)
			sams.Type("/session show "+id, term.Enter)
			sams.See("“meanwhile”: queued")
			close(gate)
			if r := wait(); !strings.HasSuffix(r.Out, "sent") {
				t.Fatalf("a busy agent: %+v", r)
			}
			heard("leave: meanwhile")
			sam.AwaitOutput("meanwhile", "session", "show", id)
			is("idle")

			private := rin.Write("private.txt", "CANARY-PRIVATE")
			steer("echo $HOME, and see @" + private + " or \u200b@" + private + " at last")()
			heard("echo $HOME, and see")
			if is("idle"); strings.Contains(l.model.Heard(), "CANARY") {
				t.Error("a line had a file read in")
			}

			rin.Run("run", "--to", id, "--wake", "fix any failures", "--", "sh", "-c", "exit 4")
			heard("exit code 4")
			heard("fix any failures")
			if is("idle"); agent == "codex" {
				return
			}
			declined := func(words, why string) {
				t.Helper()
				if r := steer(words)(); r.Code != 1 || !strings.Contains(r.Out, why) || strings.Contains(pane.Screen(), words) {
					t.Fatalf("%s: %+v\n%s", words, r, pane.Screen())
				}
			}
			pane.Type("ask me")
			pane.See("❯\u00a0ask me")
			declined("into a draft", "is using its pane")
			pane.Type(term.Enter)
			is("asking")
			declined("into a question", "question open")
			pane.Type(term.Esc)
			is("idle")
			pane.Type(term.Bytes("ctrl+z"))
			pane.See("Stopped")
			declined("touch typed", "no longer in front")
		})
	}
}
