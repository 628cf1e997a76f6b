//go:build e2e && linux

package e2e

import (
	"os"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// These are made up, and in parts so that no scanner takes this file for a leak.
const (
	leakedKey      = "ghp_" + "q8Zt3Lw0Xv7Rk2Mb9Hs4Yd6Nc1Pf5Gj"
	leakedPassword = "blue7" + "Heron42"
)

func expectNoSecret(t *testing.T, where, shown string) {
	t.Helper()
	if strings.Contains(shown, leakedKey) || strings.Contains(shown, leakedPassword) {
		t.Errorf("%s has a secret:\n%s", where, shown)
	}
}

func TestSecretsAreMaskedHeldAndReleased(t *testing.T) {
	for agent, install := range handStarted {
		t.Run(agent, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, install, withSandbox)
			rin, sam := l.rin, l.sam
			allow(t, rin)
			l.model.Play(
				model.Run("PGPASSWORD="+leakedPassword+" true; echo MODE=dev >.env.local; echo "+leakedKey+" >notes.md; echo fine >fine.txt"),
				model.Say("The key is "+leakedKey+", and I got in with "+leakedPassword+"."),
			)
			thread := sam.Run("say", "--space", "weather", "a thread")
			answer := sam.Run("ask", "--thread", thread, "@rin·"+agent, "set it up")
			for _, want := range []string{"The key is [masked], and I got in with [masked].", "may have secrets: .env.local, notes.md", "1 file changed"} {
				if !strings.Contains(answer, want) {
					t.Errorf("the answer lacks %q:\n%s", want, answer)
				}
			}
			expectNoSecret(t, "the room", sam.Run("read", "--thread", thread, "--json")+sam.Run("trace", thread)+sam.Run("diff", thread))
			expectNoSecret(t, "the repository", rin.Git("weather", "log", "--all", "--patch"))
			rin.AwaitOutput(leakedKey, "debug", agent)

			// A later turn does not take the held files for the owner's, and a landing keeps them.
			if again := sam.Run("ask", "--thread", thread, "@rin·"+agent, "go on"); !strings.Contains(again, ".env.local, notes.md") {
				t.Errorf("the next answer is %q", again)
			}
			tree := rin.Run("shell", "--yes", thread)
			rin.Refused("stay in the worktree", "land", thread)
			rin.Run("land", "--yes", thread)
			if got := rin.Git("weather", "ls-files", "fine.txt", "notes.md", ".env.local"); got != "fine.txt" {
				t.Errorf("the checkout has %q", got)
			}

			sam.Refused("on rin's machine", "files", thread, "--release", "notes.md", "--yes")
			rin.Refused("is not held", "files", thread, "--release", "fine.txt", "--yes")
			rin.Refused("Release notes.md to everyone", "files", thread, "--release", "notes.md")
			screen := rin.Open(100, 30)
			screen.Type(term.CtrlK, "a thread", term.Enter, term.Bytes("ctrl+x v"))
			screen.See("Release notes.md…")
			screen.Type("notes", term.Enter)
			screen.See("Release notes.md to everyone", "It may have secrets.")
			screen.Type("1", term.Enter)
			sam.AwaitText("weather", "Released notes.md")
			sam.AwaitOutput("b/notes.md", "diff", thread)
			rin.Run("land", "--yes", thread)
			if got := rin.Git("weather", "show", "HEAD:notes.md"); got != leakedKey {
				t.Errorf("the released file landed as %q", got)
			}
			if _, err := os.Stat(tree + "/.env.local"); err != nil || !strings.Contains(rin.Run("files", thread), ".env.local") {
				t.Errorf("the file that is still held is gone or not listed: %v", err)
			}
		})
	}
}

func TestAnOwnTurnPublishesNoneOfItsEnvFile(t *testing.T) {
	l := lend(t, tailnet.TUN, func(rin *story.Machine) {
		rin.Write("weather/.gitignore", ".env\n")
		rin.Write("weather/.worktreeinclude", ".env\n")
		rin.Write("weather/.env", "DB_PASSWORD="+leakedPassword+"\n")
	})
	allow(t, l.rin)
	l.model.Play(
		model.Tool("post", `{"text":"Posting `+leakedKey+` and `+leakedPassword+`"}`),
		model.Tool("announce", `{"text":"Announcing `+leakedPassword+`"}`),
		model.Run("echo 'connect("+leakedPassword+")' >db.py; git add db.py; git -c user.name=a -c user.email=a@example.com commit -qm mine"),
		model.Say("It is "+leakedPassword+"."),
	)
	answer := l.rin.Run("ask", "--space", "weather", "claude", "connect it")
	if !strings.Contains(answer, "It is [masked].") || !strings.Contains(answer, "commits were replaced") || !strings.Contains(answer, "secrets: db.py") {
		t.Errorf("the answer is %q", answer)
	}
	l.sam.AwaitText("weather", "Posting [masked] and [masked]")
	l.sam.AwaitText("weather", "It is [masked].")
	l.sam.AwaitOutput("Announcing [masked]", "brief", "--space", "weather")
	expectNoSecret(t, "the room", l.sam.Run("read", "--all", "--space", "weather", "--json"))
	expectNoSecret(t, "a branch", l.rin.Git("weather", "log", "--branches", "--patch"))
}

func TestAGoalsStepAsksBeforeItSharesASecret(t *testing.T) {
	l := lend(t, tailnet.TUN, withSandbox)
	rin := l.rin
	l.model.Improvise(func(request string) model.Step {
		step := part.FindStringSubmatch(request)
		switch {
		case step == nil:
			return model.Say(`{"steps":[{"title":"One","done_when":"d"},{"title":"Two","done_when":"d","needs":[1]}]}`)
		case step[1] != "Build only":
			return model.Say("Verdict: approve")
		case strings.Contains(request, ": DID"):
			return model.Say("Built.")
		}
		return model.Run("echo fine >fine" + step[2] + "; echo " + leakedKey + step[2] + " >key" + step[2] + "; : DID")
	})
	goal := rin.Run("say", "--space", "weather", "@team build it")
	for answered := 0; answered < 2; {
		card := awaitApproval(rin.Machine, "")
		switch {
		case strings.HasPrefix(card.Detail, "key1"):
			rin.Run("deny", card.ID)
			answered++
		case strings.HasPrefix(card.Detail, "key2"):
			rin.Run("allow", card.ID)
			answered++
		default:
			rin.Run("allow", card.ID)
		}
	}
	awaitGoal(rin, "ready")
	if step := l.sam.AwaitText("weather", "secrets: key1").Text; !strings.Contains(step, "Its worktree stays") {
		t.Errorf("the first step says %q", step)
	}
	rin.Run("land", "--yes", goal)
	if got := rin.Git("weather", "ls-files", "fine*", "key*"); got != "fine1\nfine2\nkey2" {
		t.Errorf("the checkout has %q", got)
	}
}

func TestRecallAndSharingStayWithinTheProject(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rin, sam := l.rin, l.sam
	rin.Repo("client")
	rin.Run("space", "add", "--private", "payroll", rin.Repo("payroll"))
	rin.Git("weather", "worktree", "add", "--quiet", "../weather-fix")
	byHand(t, rin, "claude", "client", "deploy CANARY-CLIENT")()
	byHand(t, rin, "claude", "payroll", "deploy CANARY-PAYROLL")()
	byHand(t, rin, "claude", "weather-fix", "deploy with PGPASSWORD="+leakedPassword)()
	rin.Run("say", "--space", "general", "deploy CANARY-GENERAL")

	rin.Run("share", "sessions with sam")
	story.Await(sam.Machine, func(s api.Session) bool { return s.Title == "deploy with PGPASSWORD=[masked]" }, "sessions")
	if shown := sam.Run("sessions", "--json"); strings.Contains(shown, "CANARY") {
		t.Errorf("sam sees %s", shown)
	}
	if own := rin.Run("recall", "deploy"); !strings.Contains(own, "CANARY-PAYROLL") || strings.Contains(own, "CANARY-CLIENT") {
		t.Errorf("the owner recalls %s", own)
	}
	outside := story.Rows[api.Memory](rin.Machine, "recall", "--everywhere", "CANARY-CLIENT")
	if len(outside) != 1 {
		t.Fatalf("everywhere, the owner recalls %+v", outside)
	}

	allow(t, rin)
	l.model.Play(model.Tool("recall", `{"words":"deploy"}`), model.Tool("recall", `{"open":"`+outside[0].ID+`"}`), model.Tool("recall", `{"words":"deploy","everywhere":true}`))
	rin.Run("ask", "--space", "weather", "claude", "remember")
	heard := l.model.Newest()
	if strings.Contains(heard, "CANARY") || !strings.Contains(heard, "claude in weather-fix") || !strings.Contains(heard, "recalls only its project") {
		t.Errorf("the turn was told %s", heard[max(0, len(heard)-3000):])
	}
}
