//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

const underSystemd = "service: systemd runs the daemon"

// awaitDaemon waits, without starting one, for a daemon other than that of a pid.
func awaitDaemon(t *testing.T, m *story.Machine, not int) (pid int) {
	t.Helper()
	await.That(t, m.Name+"'s daemon to start by itself", func() bool {
		running, err := api.Ping.Call(t.Context(), m.Client(), api.None{})
		pid = running.PID
		return err == nil && pid != not
	})
	return pid
}

func TestTheAlwaysOnPageSetsUpAServer(t *testing.T) {
	page := story.Blocks(t, "always-on.md", "sh", 7)
	invite, join, mailbox, hook, signIn, host, check := page[0], page[1], page[2], page[3], page[4], page[5], page[6]
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam", "kim", "rin-server")
	laptop, sam, kim, server := hosts[0], hosts[1], hosts[2], story.AsServer(hosts[3])
	onLaptop := laptop.InstallClaude()
	project := laptop.Repo("weather")
	laptop.Run("space", "add", "weather", project)
	story.Team(laptop.Machine, sam.Machine, kim.Machine)

	server.Shell(strings.Replace(join, "CODE", laptop.Shell(invite), 1))
	server.Shell(mailbox)
	url := server.Shell(hook)
	// The agent is installed after the service, and has no key but the page's token. Only its model's address is added.
	onServer := server.InstallClaude()
	server.Env = server.Env.Without("ANTHROPIC_*")
	server.Write(".teamroom/service.env", "ANTHROPIC_BASE_URL="+onServer.URL+"\nCLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1\n")
	server.Shell(strings.Replace(signIn, "=TOKEN", "=sk-ant-oat01-made-up", 1))
	server.Shell(strings.Replace(host, "URL", project, 1))
	if report := server.Shell(check); !strings.Contains(report, underSystemd) {
		t.Errorf("doctor says:\n%s", report)
	}
	server.Run("say", "--space", "general", "the server is set up")
	sam.AwaitText("general", "the server is set up")
	kim.AwaitText("general", "the server is set up")

	// From here on no command runs on the server. It comes back from a power cut before its Tailscale does.
	kim.Stop()
	laptop.AwaitPresence("kim", api.Offline)
	laptop.Run("say", "--to", "kim", "from the laptop")
	laptop.Stop()
	laptop.Host.StopTailscale()
	server.CutPower()
	server.Host.StopTailscale()
	server.Boot()
	awaitDaemon(t, server.Machine, 0)
	server.Host.StartTailscale()
	sam.AwaitPresence("rin", api.Here)

	curl := sam.Install("curl")
	await.That(t, "the webhook", func() bool { return sam.Begin(sam.Script(curl+" -fsS -m 5 -d 'v1.4 is out' "+url))().Code == 0 })
	sam.AwaitText("general", "v1.4 is out")

	onServer.Play(model.Run("echo gusts >gusts.txt; echo token=$CLAUDE_CODE_OAUTH_TOKEN."), model.Say("Done on the server."))
	if answer := sam.Run("ask", "--space", "weather", "@rin.claude", "add gusts"); !strings.Contains(answer, "1 file changed") {
		t.Errorf("the agent answered %q", answer)
	}
	if requests := strings.Join(onServer.Requests(), ""); !strings.Contains(requests, "token=.") || len(onLaptop.Requests()) > 0 {
		t.Errorf("the lent command saw the token, or the laptop was asked %d times", len(onLaptop.Requests()))
	}

	sam.Run("say", "--space", "general", "relayed for kim")
	sam.Run("say", "--to", "kim", "mailed for kim")
	sam.AwaitOutput("mailed for kim  (in the mailbox for kim)", "read", "--to", "kim")
	if stopped := sam.Try("daemon", "stop"); stopped.Err != "" {
		t.Errorf("with all on the server, daemon stop gave %+v", stopped)
	}
	kim.Start()
	kim.AwaitText("general", "relayed for kim")
	kim.AwaitOutput("from the laptop", "read", "--to", "rin")
	kim.AwaitOutput("mailed for kim", "read", "--to", "sam")
	if readable := server.Find(".teamroom", "mailed for kim"); readable != nil {
		t.Errorf("the server can read the mail in %q", readable)
	}
}

func TestSystemdKeepsAnAlwaysOnDaemon(t *testing.T) {
	server := story.AsServer(story.OnHosts(t, tailnet.TUN, "rin")[0])
	server.Program = server.Write("my 100% bin/teamroom", string(crew.Must(os.ReadFile(story.Binary()))(t)))
	server.Env = server.Env.With("TEAMROOM_HOME=" + server.Home + "/my 100% [state]")
	isSupervised := func(when string) {
		t.Helper()
		if report := server.Try("doctor").Out; !strings.Contains(report, underSystemd) {
			t.Fatalf("%s, doctor says:\n%s", when, report)
		}
	}

	server.Refused("run `sudo loginctl enable-linger root`", "daemon", "install", "--always-on")
	if written := server.Find(".config", "daemon run"); written != nil {
		t.Errorf("a refusal wrote %q", written)
	}
	server.Write("my 100% [state]/service.env", "KLIPY_API_KEY=made-up\n")
	server.Env = server.Env.With("KLIPY_API_KEY=made-up", "GEMINI_API_KEY=made-up")
	server.Shell("sudo loginctl enable-linger root")
	if said := server.Try("daemon", "install", "--always-on"); !strings.Contains(said.Err, "lacks GEMINI_API_KEY.") || said.Code != 0 {
		t.Errorf("installing gave %+v", said)
	}
	isSupervised("once it is installed")

	crashed := awaitDaemon(t, server.Machine, 0)
	variables := string(crew.Must(os.ReadFile(fmt.Sprintf("/proc/%d/environ", crashed)))(t))
	if !strings.Contains(variables, "KLIPY_API_KEY=made-up") || strings.Contains(variables, "GEMINI") {
		t.Errorf("the daemon has %q", variables)
	}
	server.Kill()
	awaitDaemon(t, server.Machine, crashed)
	isSupervised("after a crash")
	server.Stop()
	isSupervised("after daemon stop")

	old := awaitDaemon(t, server.Machine, 0)
	if err := os.Chtimes(server.Program, time.Time{}, time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	isSupervised("after an upgrade")
	if awaitDaemon(t, server.Machine, 0) == old {
		t.Error("the upgrade did not replace the daemon")
	}

	// With no systemd to ask, a command still works.
	server.CutPower()
	server.Run("say", "without systemd")
	server.AwaitOutput("fail  service: your user's systemd does not answer", "doctor")
	server.Boot()
	server.AwaitOutput("fail  service: the daemon runs outside systemd", "doctor")
	server.Run("daemon", "install")
	isSupervised("after installing again")

	// A service that cannot start is reported, and commands go on.
	server.Write("my 100% [state]/service.env", "TEAMROOM_HOME=/dev/null/nowhere\n")
	if said := server.Try("daemon", "install"); said.Code != 1 || !strings.Contains(said.Err, "journalctl --user") {
		t.Errorf("installing a service that fails gave %+v", said)
	}
	server.Run("say", "with a broken service")

	server.Run("daemon", "uninstall")
	server.Stop()
	if report := server.Try("doctor").Out; strings.Contains(report, "service:") {
		t.Errorf("after uninstalling, doctor says:\n%s", report)
	}
}
