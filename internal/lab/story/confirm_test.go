package story_test

import (
	"regexp"
	"strings"
	"testing"

	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// keyLike looks like a key, and is none.
var keyLike = "sk-ant-api03-" + strings.Repeat("aB3xQ9", 8)

var suggestedYes = regexp.MustCompile(`--yes=[0-9a-f,]+`)

// asked runs a command that must ask a question, and returns the flag that answers it.
func asked(t *testing.T, m *story.Machine, question string, args ...string) string {
	t.Helper()
	r := m.Try(args...)
	flag := suggestedYes.FindString(r.Err)
	if r.Code != 1 || !strings.Contains(r.Err, question) || flag == "" {
		t.Fatalf("teamroom %q did not ask %q with an id: %+v", args, question, r)
	}
	return flag
}

func TestAYesAnswersOnlyTheQuestionThatWasShown(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "pay", "--private")
	private := rin.Run("say", "--space", "pay", "salary numbers")
	forward := []string{"forward", private, "#general", keyLike}

	screen := rin.Terminal(rin.Command(forward...), 200, 24)
	screen.See("holds a key")
	screen.Type("y", term.Enter)
	screen.See("It was said in private")
	screen.Type("n", term.Enter)
	screen.See("nothing was changed")

	first := asked(t, rin, "holds a key", forward...)
	both := asked(t, rin, "It was said in private", append(forward, first)...)
	if said := rin.Run("read"); said != "" {
		t.Fatalf("#general has %q", said)
	}
	rin.Run(append(forward, both)...)
	rin.Run(append(forward, "--yes")...)
	if said := rin.Run("read"); strings.Count(said, "salary numbers") != 2 {
		t.Errorf("#general has %q", said)
	}
	rin.Refused("holds a key", append(forward, "--yes=false")...)
}

func TestAGuestIsAskedAboutEveryPrivateSpace(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "alpha", "--private")
	rin.Run("space", "create", "beta", "--private")
	rin.Refused("Add sam to #alpha, #beta?", "invite", "sam", "--guest", "alpha,general,beta")
}

func TestRatifyingAsksBothItsQuestions(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "pay", "--private")
	rin.Run("ratify", "team", "--contract", rin.Write("old.md", "old"))
	ratify := []string{"ratify", "team", "--space", "pay", "--contract", rin.Write("new.md", "new")}
	first := asked(t, rin, "guests too", ratify...)
	both := asked(t, rin, "Replace the contract", append(ratify, first)...)
	rin.Run(append(ratify, both)...)
}

func TestAYesDoesNotCoverWhatChangedAfterTheQuestion(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Write("app/app.yaml", "id: wayward\napi: 1\nversion: 1\ndescription: Changes\ncommand: /bin/sh app.sh\n")
	rin.Write("app/app.sh", wayward)
	yes := asked(t, rin, "Approve this app?", "app", "install", "app")
	rin.Write("app/app.sh", wayward+"\n# changed")
	yes = asked(t, rin, "Approve this app?", "app", "install", "app", yes)
	rin.Run("app", "install", "app", yes)
}
