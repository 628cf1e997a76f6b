//go:build e2e && linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// withSSH gives a host OpenSSH's client, which knows another as MACHINE and reads none of this system's settings.
func withSSH(t *testing.T, from, to story.Hosted) {
	ip := crew.Must(to.Host.Client.Status(t.Context()))(t).TailscaleIPs[0]
	config := from.Write("ssh.conf", fmt.Sprintf("HostName %s\nUserKnownHostsFile %s/known\nStrictHostKeyChecking accept-new\nIdentityFile none\nBatchMode yes\nLogLevel INFO\n", ip, from.Home))
	from.Write("bin/ssh", "#!/bin/sh\nexec "+from.Install("ssh")+" -F "+config+` "$@"`)
	from.Env = from.Env.With("PATH=" + from.Home + "/bin:" + from.Env.Get("PATH"))
}

func TestThePhone(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "rin-phone", "sam", "tagged")
	rin, phone, sam := hosts[0], hosts[1], hosts[2]
	scripted, page := rin.InstallClaude(), story.Blocks(t, "phone.md", "sh", 5)
	for _, h := range hosts {
		withSSH(t, h, rin)
	}
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	story.Team(rin.Machine, sam.Machine)
	refused := func(from story.Hosted, flags, why string) string {
		t.Helper()
		r := from.Begin(from.Script("ssh -p 47992 " + flags))()
		if r.Code == 0 || !strings.Contains(r.Err, why) || r.Out != "" {
			t.Fatalf("%s: ssh %s: %+v", from.Name, flags, r)
		}
		return r.Err
	}
	refused(phone, "-tt MACHINE", "Connection refused")
	rin.Shell(page[0])
	for _, stranger := range []story.Hosted{sam, hosts[3], rin} {
		refused(stranger, "-tt MACHINE", "Connection")
	}
	code := regexp.MustCompile(`\b\d{6}\b`).FindString(refused(phone, "-tt MACHINE", "is not paired"))
	desk := rin.Open(100, 30)
	desk.See("Pair rin-phone?", "Its code: "+code)
	desk.Kill()
	rin.Refused("no device waits", "ssh", "approve", "1234567")
	if got := rin.Shell(strings.Replace(page[2], "CODE", code, 1)); !strings.HasPrefix(got, "rin-phone  paired") || strings.Contains(got, "\n") {
		t.Errorf("the list is %q", got)
	}
	refused(phone, "MACHINE touch x", "runs no command")
	refused(phone, "-s MACHINE sftp", "subsystem request failed")
	refused(phone, "-W 127.0.0.1:47992 MACHINE", "open failed")
	refused(phone, "-N -o ExitOnForwardFailure=yes -R 9000:127.0.0.1:9 MACHINE", "forwarding failed")
	tunnel := phone.Terminal(phone.Script("exec ssh -p 47992 -N -L 9000:"+strings.TrimPrefix(scripted.URL, "http://")+" MACHINE"), 100, 10)
	phone.Install("curl")
	if r := phone.Begin(phone.Script("curl -sS --retry 5 --retry-connrefused 127.0.0.1:9000"))(); r.Code == 0 {
		t.Errorf("a tunnel gave %+v", r)
	}
	tunnel.See("open failed")

	connect := func() *term.Terminal {
		screen := phone.Terminal(phone.Script("exec "+page[1]), 40, 20)
		screen.See("╭")
		return screen
	}
	sam.Run("say", "hello")
	rin.AwaitOutput("1 unread", "status", "--short")
	screen := connect()
	screen.See("hello")
	await.That(t, "the desk's counts to clear", func() bool { return rin.Run("status", "--short") == "" })
	scripted.Play(model.Run("echo gusts >wind.txt"), model.Say("I added the wind."))
	id := sam.Run("say", "--space", "weather", "@rin·claude add the wind")
	screen.See("1 waiting")
	screen.Type(term.CtrlX, "y")
	screen.See("sam asks · Run a command", "Your account pays", "1 Allow")
	screen.Type(term.Enter) // the first lent card has a second page on so small a screen
	screen.See("echo gusts >wind.txt")
	screen.Type("1", term.Enter)
	screen.Gone("1 Allow")
	rin.AwaitText("weather", "I added the wind")
	screen.See("2 unread")
	screen.Type(term.CtrlK, "add the")
	screen.See("› add the wind")
	screen.Type(term.Enter)
	screen.See("1 file changed")
	screen.Type("/diff", term.Enter)
	screen.See("1 + gusts")
	for _, line := range []string{"/shell", "/run touch x", "/config voice touch x"} {
		screen.Type(term.Esc, term.CtrlU, line+" ", term.CtrlU, term.CtrlK, "add the", term.Enter, line, term.Enter)
		screen.See("only works at the machine")
	}
	screen.Type(term.CtrlU, "/call", term.Enter)
	screen.See("The call uses that machine's")
	screen.Type(term.Esc, "/land", term.Enter)
	screen.See("Others asked")
	screen.Type("1", term.Enter)
	sam.AwaitOutput("Landed", "read", "--thread", id)

	screen.Type("half a thought")
	screen.See("half a thought")
	screen.Kill()
	await.That(t, "the draft", func() bool { return rin.Holds("half a thought") })
	screen = connect()
	screen.See("half a thought")
	screen.Resize(100, 30)
	screen.See("Spaces")
	revoke, off, _ := strings.Cut(strings.Replace(page[3], "PHONE", "rin-phone", 1), "\n")
	rin.Shell(revoke)
	screen.See("no longer let in")
	refused(phone, "-tt MACHINE", "is not paired")
	rin.Shell(off)
	refused(phone, "-tt MACHINE", "Connection refused")
}

func TestTheSSHPortInUserspaceMode(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.Userspace, "rin")
	rin := hosts[0]
	withSSH(t, rin, rin)
	rin.Run("ssh", "on")
	if r := rin.Begin(rin.Script("ssh -tt -p 47992 -o HostName=127.0.0.1 MACHINE"))(); r.Code != 255 || strings.Contains(r.Err, "refused") || rin.Run("ssh", "list") != "" {
		t.Errorf("a user of the machine itself got %+v", r)
	}
}

func TestThePageOnPush(t *testing.T) {
	rin, pushed := story.Alone(t, "rin"), make(chan string, 1)
	ntfy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pushed <- string(body)
	}))
	defer ntfy.Close()
	rin.Shell(strings.Replace(story.Blocks(t, "phone.md", "sh", 5)[4], "https://ntfy.sh", ntfy.URL, 1))
	rin.Run("config", "away_after", "1s")
	rin.Run("say", "here now")
	rin.Run("notice", "CANARY")
	if await.That(t, "a push", func() bool { return len(pushed) > 0 }); <-pushed != "Something waits for you." {
		t.Error("it said more")
	}
}

func TestCIPostsByAHook(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "tagged")
	rin, ci := hosts[0], hosts[1]
	rin.Install("curl")
	ci.Install("curl")
	if got := rin.Shell(story.Blocks(t, "webhooks.md", "sh", 1)[0]); !strings.HasPrefix(got, "okokdeploy  #general") {
		t.Errorf("the page's commands gave %q", got)
	}
	rin.AwaitText("general", "**Build 12** passed: [log](https://example.com/12)")
	hook := story.Rows[api.Hook](rin.Machine, "hook", "make", "deploy")[0]
	got := ci.Shell(`curl -sS -F 'payload={"text":"from CI"}' `+hook.URL) + rin.Shell("curl -sS -d local "+hook.Local) +
		ci.Shell("curl -sS "+strings.Replace(hook.URL, "47993", "47990", 1)) + ci.Shell("curl -sS -d x "+hook.URL+"X")
	if rin.AwaitText("general", "from CI"); !strings.HasPrefix(got, "okokthis teamroom port is for members") || !strings.HasSuffix(got, "invalid_token") {
		t.Errorf("got %q", got)
	}
	if r := ci.Begin(ci.Script("curl -sS -d x " + strings.Replace(hook.Local, "127.0.0.1", "10.99.0.1", 1)))(); r.Code == 0 {
		t.Errorf("it answers off the tailnet: %+v", r)
	}
}

func TestTheExampleApp(t *testing.T) {
	const hostile = `$(touch x); "'`
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Stop()
	rin.Install("/usr/bin/python3")
	rin.Start()
	story.Team(all...)
	rin.Dir = story.Source("")
	page := story.Blocks(t, "apps.md", "sh", 3)
	if got := rin.Shell(page[0] + page[1]); !strings.Contains(got, "Hello, rin.") || !strings.Contains(got, "/standup-form, the action standup-collect") {
		t.Errorf("the page's commands gave %q", got)
	}
	rin.Dir = rin.Home
	rin.Run("app", "run", "standup-form", hostile+" from a shell")
	form := sam.AwaitText("general", hostile+" from a shell")
	rin.Refused("nobody has replied", "app", "run", "standup-collect", "--message", form.ID.String())

	screen := rin.Open(100, 30)
	screen.Type("/standup-form "+hostile+" in the TUI", term.Enter)
	screen.See("Choose Collect the updates")
	form = sam.AwaitText("general", hostile+" in the TUI")
	sam.Run("say", "--thread", form.ID.String(), "Did the parser.\nNext, gusts.")
	screen.See("1 reply")
	screen.Type(term.Tab, ".", "collect", term.Enter)
	screen.See("2 replies")
	if got := sam.AwaitText("general", "- sam: Did the parser. Next, gusts."); got.Author != "rin·standup-form" || got.Thread != form.ID {
		t.Errorf("it posted %+v", got)
	}
	screen.Type(term.Esc, "/standup-updates", term.Enter)
	screen.See("╭ Updates", "Did the parser. Next, gusts.")
	if got := rin.Run("app", "list"); !strings.Contains(got, "1.0.0  on") {
		t.Errorf("its folder has changed: %s", got)
	}
}

func TestThePageOnScripts(t *testing.T) {
	rin := story.Alone(t, "rin")
	for _, tool := range []string{"mkdir", "cat", "chmod"} {
		rin.Install(tool)
	}
	if got := rin.Shell(story.Blocks(t, "apps.md", "sh", 3)[2]); !strings.HasSuffix(got, "\nHello, sam") {
		t.Errorf("got %q", got)
	}
}

func TestThePageOnTmuxAndLogin(t *testing.T) {
	all := story.Networked(t, "rin", "sam")
	rin, page := all[0], story.Blocks(t, "tmux.md", "sh", 3)
	story.Team(all...)
	all[1].Run("say", "unread words")
	rin.AwaitOutput("1 unread", "status", "--short")
	rin.Shell(page[0])
	rin.AwaitOutput("the build has ended", "inbox")
	rin.Install("tmux")
	rin.Env = rin.Env.With("SHELL=/bin/sh")
	tmux := "tmux -S " + rin.Home + "/tmux -f " + rin.Write("tmux.conf", story.Blocks(t, "tmux.md", "tmux", 1)[0])
	screen := rin.Terminal(rin.Script("exec "+tmux), 120, 40)
	defer rin.Shell(tmux + " kill-server")
	screen.See("2 unread")
	screen.Type("\x02T")
	screen.See("unread words")

	first := story.Alone(t, "theo")
	first.Install("systemctl")
	first.Env = first.Env.With("PATH="+first.Env.Get("PATH")+`:/my "100%" bin`, "ANTHROPIC_API_KEY=sk-made-up")
	screen = first.Open(100, 30)
	screen.See("Start teamroom when you log in?")
	install, uninstall, _ := strings.Cut(page[1], "\n")
	first.Shell(install)
	screen.Gone("Start teamroom when you log in?")
	unit := first.Read(".config/systemd/user/default.target.wants/teamroom.service")
	judged := first.Shell("SYSTEMD_LOG_LEVEL=debug XDG_RUNTIME_DIR=$HOME " + first.Install("systemd-analyze") + " --user verify --man=no ~/.config/systemd/user/teamroom.service 2>&1")
	if !strings.Contains(judged, `:/my "100%" bin`) || !strings.Contains(judged, story.Binary()+" daemon run") || strings.Contains(unit, "sk-made-up") {
		t.Errorf("systemd read this:\n%s\nas:\n%s", unit, judged)
	}
	first.Shell(uninstall)
	if left, _ := os.ReadDir(first.Home + "/.config/systemd/user/default.target.wants"); len(left) > 0 || first.Find(".config", "daemon run") != nil {
		t.Errorf("it left %v", left)
	}
}
