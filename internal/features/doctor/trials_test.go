package doctor

import (
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

func TestAReportHasNoKeyAddressOrHomeFolder(t *testing.T) {
	caller := proc.Env{"HOME=/Users/rin", "MY_API_TOKEN=callers0canary0value"}
	redact := newRedactor(text.Secrets{}.With("the-daemons-canary"), caller, "/Users/rin/", "/srv/rin's state")
	for said, want := range map[string]string{
		"open /Users/rin/.claude/x: denied, in /Users/rin":  "open ~/.claude/x: denied, in ~",
		"/Users/ringo is not rin's":                         "/Users/ringo is not rin's",
		"/srv/rin's state/models is full":                   "[teamroom's folder]/models is full",
		"refused the-daemons-canary, callers0canary0value":  "refused [masked], [masked]",
		"rin@example.com has no credit for claude@2.1.358":  "[masked] has no credit for claude@2.1.358",
		"two\nlines \x1b[2J":                                "two lines ␛[2J",
		strings.Repeat("x", 390) + " the-daemons-canary xx": strings.Repeat("x", 390) + " [masked]…",
	} {
		if got := redact.apply(said); got != want {
			t.Errorf("%q became %q, want %q", said, got, want)
		}
	}
}

func TestTheFactsNameNoAddressOrSocket(t *testing.T) {
	env := proc.Env{"TERM=tmux-256color", "TERM_PROGRAM=tmux", "TMUX=/tmp/tmux-501/rin,1,0", "SSH_CONNECTION=100.64.0.1 1 100.64.0.2 22"}
	if got := describeTerminal(env); got != "TERM=tmux-256color, TERM_PROGRAM=tmux, in tmux, over SSH" {
		t.Errorf("the terminal is %q", got)
	}
	for variables, want := range map[string]string{
		"SSH_CONNECTION=x": "over SSH", "XPC_SERVICE_NAME=teamroom.daemon": "by launchd", "INVOCATION_ID=1": "by systemd",
		"INVOCATION_ID=1 TERM=xterm": "by a command", "XPC_SERVICE_NAME=0": "by a command",
	} {
		if got := describeStart(strings.Fields(variables)); got != "started "+want {
			t.Errorf("with %s it was %s", variables, got)
		}
	}
}
