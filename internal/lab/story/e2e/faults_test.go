//go:build e2e && linux

package e2e

import (
	"crypto/rand"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"tailscale.com/ipn"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// hang has sam start a turn whose allowed command never ends. It returns the
// request's id, the command's process and Claude Code's.
func (l lending) hang(t *testing.T) (id string, command, claude proc.Process) {
	t.Helper()
	mark := "HANGS=" + rand.Text()
	l.model.Play(model.Run("echo half >work.txt; export " + mark + "; sleep 600"))
	id = l.sam.Run("say", "--space", "weather", "@rin·claude take your time")
	l.rin.Run("allow", awaitApproval(l.rin.Machine, "sleep").ID)
	await.That(t, "the command to run", func() bool { return len(proc.Marked(mark)) > 0 })
	command = proc.Marked(mark)[0]
	daemon := story.Call(l.rin.Machine, api.Ping, api.None{}).PID
	for _, ancestor := range proc.Lineage(command.PID) {
		if ancestor.PID == daemon {
			break
		}
		claude = ancestor
	}
	return id, command, claude
}

func awaitEnd(t *testing.T, processes ...proc.Process) {
	t.Helper()
	for _, p := range processes {
		await.That(t, "a turn's process to end", func() bool { return !p.Alive() })
	}
}

func TestStoppingATurnEndsItsProcessesAndKeepsItsWork(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	id, command, claude := l.hang(t)

	old := l.rin.Program
	l.rin.Program = l.rin.Write("newer", string(crew.Must(os.ReadFile(old))(t)))
	if r := l.rin.Try("agents"); !strings.Contains(r.Err, "stays while it is busy") || !strings.Contains(r.Out, "working") {
		t.Errorf("a newer client got %+v", r)
	}
	l.rin.Program = old

	l.sam.Run("stop", id)
	if notice := l.sam.AwaitText("weather", "Stopped by sam"); notice.Kind != api.Notice || !strings.Contains(notice.Text, "work.txt") {
		t.Errorf("got %+v", notice)
	}
	awaitEnd(t, command, claude)
	l.sam.Refused("no agent is at work", "stop", id)
}

func TestAMentionStartsOneTurnAcrossRestarts(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	_, command, claude := l.hang(t)
	l.rin.Kill()
	story.Await(l.sam.Machine, func(a api.Agent) bool { return a.State == api.AgentOffline }, "agents")
	l.model.Play(model.Say("Awake now."))
	if r := l.sam.Try("say", "@rin·claude when you wake"); !strings.Contains(r.Err, "offline") {
		t.Errorf("got %+v", r)
	}
	l.rin.Start()
	l.sam.AwaitText("weather", "cut short")
	l.sam.AwaitText("general", "Awake now.")
	awaitEnd(t, command, claude)
	for _, m := range []story.Hosted{l.rin, l.sam} {
		m.Stop()
		m.Start()
	}
	l.sam.Run("ask", "@rin·claude", "last")
	if n := len(l.model.Requests()); n != 3 {
		t.Fatalf("three mentions made %d requests", n)
	}
}

func TestAnAgentThatCrashesOrFailsSaysSo(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	id, command, claude := l.hang(t)
	_ = syscall.Kill(claude.PID, syscall.SIGKILL)
	l.sam.AwaitText("weather", "ended without an answer (signal: killed); its owner sees more with `teamroom debug claude`. Ask again")
	awaitEnd(t, command)

	// With its saved conversations gone too, it starts anew from the thread.
	if err := os.RemoveAll(l.rin.Home + "/.claude/projects"); err != nil {
		t.Fatal(err)
	}
	l.model.Play(model.Say("Back again."))
	if got := l.sam.Run("ask", "--thread", id, "@rin·claude", "retry"); !strings.HasPrefix(got, "Back again.") {
		t.Errorf("got %q", got)
	}

	failure := func(want string, steps ...model.Step) {
		t.Helper()
		l.model.Play(steps...)
		if r := l.sam.Try("ask", "--space", "weather", "@rin·claude", "go"); r.Code != 1 || !strings.Contains(r.Err, want) || strings.Contains(r.Err, l.rin.Home) {
			t.Errorf("want %q, got %+v", want, r)
		}
	}
	if err := os.Rename(l.rin.Home+"/weather/.git", l.rin.Home+"/moved"); err != nil {
		t.Fatal(err)
	}
	failure("no longer a git repository")
	l.rin.Run("space", "add", "weather", l.rin.Repo("other"))
	failure("is signed out. Ask again once rin has run `claude auth login`", model.Fail(401), model.Fail(401), model.Fail(401))
}

func TestASignedOutAgentIsLeftOff(t *testing.T) {
	rin := story.Alone(t, "rin")
	rin.InstallClaude()
	rin.Env = rin.Env.Without("ANTHROPIC_API_KEY")
	if status := story.Rows[api.Report](rin, "status")[0]; len(status.Agents) > 0 || !strings.Contains(status.Problems[0], "claude auth login") {
		t.Errorf("got %+v", status)
	}
	rin.Refused("your claude is signed out", "say", "@claude hello")
	rin.Write(".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"made-up","refreshToken":"made-up","expiresAt":9999999999999,"scopes":["user:inference"]}}`)
	if got := rin.Run("ask", "claude", "hello"); got != "done" {
		t.Errorf("once signed in: %q", got)
	}
}

func TestTailscaleComingAndGoing(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	rin.Host.StopTailscale()
	rin.Run("say", "from before Tailscale")
	rin.Refused("no Tailscale is running", "invite", "sam")

	var squatters []net.Listener
	for _, port := range []string{"47990", "47970", "47971", "47972"} {
		squatters = append(squatters, takePort(t, rin, port))
	}
	rin.Host.StartTailscale()
	story.Await(rin.Machine, func(r api.Report) bool { return r.Login == "rin@example.com" }, "status")
	rin.Refused("ports 47990 and 47970-47972 are all taken", "invite", "sam")
	_ = squatters[0].Close()
	story.Team(rin.Machine, sam.Machine)
	sam.AwaitText("general", "from before Tailscale")

	running := func(want bool) {
		crew.Must(sam.Host.Client.EditPrefs(t.Context(), &ipn.MaskedPrefs{Prefs: ipn.Prefs{WantRunning: want}, WantRunningSet: true}))(t)
	}
	problem := func(want string) {
		story.Await(sam.Machine, func(r api.Report) bool { return strings.Contains(strings.Join(r.Problems, ""), want) }, "status")
	}
	running(false)
	problem("disconnected from Tailscale; run `tailscale up`")
	sam.Run("say", "while disconnected")
	running(true)
	rin.AwaitText("general", "while disconnected")
	_ = sam.Host.Client.Logout(t.Context())
	problem("logged out of Tailscale; run `tailscale login`")
}

func TestALocalStrangerIsRefusedInUserspaceMode(t *testing.T) {
	rin := story.OnHosts(t, tailnet.Userspace, "rin", "sam")[0]
	rin.Start()
	var conn net.Conn
	if err := rin.Host.Do(func() (err error) { conn, err = net.Dial("tcp", "127.0.0.1:47990"); return err }); err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "GET /teamroom HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
	if answer, _ := io.ReadAll(conn); !strings.Contains(string(answer), "403 Forbidden") {
		t.Fatalf("got %s", answer)
	}
}
