package story_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

var idAndTime = regexp.MustCompile(`(?m)^\S+  .*?\d\d:\d\d  `)

func TestAScriptReadsWhatIsNewEverywhere(t *testing.T) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	story.Team(machines...)
	rin, sam := machines[0], machines[1]
	rin.Run("space", "create", "ship")
	rin.Run("space", "create", "salaries", "--private")
	root := strings.TrimSpace(rin.Run("say", "old"))
	since := time.Now().Format(time.RFC3339Nano)
	rin.Run("say", "--space", "salaries", "secret")
	rin.Run("say", "--space", "ship", "shipped")
	rin.Run("say", "--thread", root, "a reply")
	rin.Run("say", "--to", "sam", "for you")
	await.That(t, "sam to have them", func() bool { return len(story.Rows[api.Message](sam, "read", "--everywhere")) == 4 })

	const recent = "#ship  rin: shipped\n#general  ↳ rin: a reply\n@rin  rin: for you"
	if got := idAndTime.ReplaceAllString(sam.Run("read", "--everywhere", "--since", since), ""); got != recent {
		t.Errorf("since the first message, sam read\n%s", got)
	}
	if got := story.Rows[api.Message](sam, "read", "--since", "yesterday", "--all"); len(got) != 2 || got[1].Space != "general" {
		t.Errorf("since yesterday, general has %+v", got)
	}

	followed := sam.Write("followed", "")
	follow := sam.Command("read", "--everywhere", "--follow", "-n", "0")
	follow.Stdout = crew.Must(os.OpenFile(followed, os.O_WRONLY, 0))(t)
	following := sam.Begin(follow)
	printed := func() string { return idAndTime.ReplaceAllString(string(crew.Must(os.ReadFile(followed))(t)), "") }
	await.That(t, "the follower to begin", func() bool { sam.Run("say", "ping"); return printed() != "" })
	rin.Run("say", "--space", "salaries", "another secret")
	rin.Run("space", "create", "later")
	rin.Run("say", "--space", "later", "in a new space")
	await.That(t, "the new space", func() bool { return strings.Contains(printed(), "in a new space") })
	if got := strings.ReplaceAll(printed(), "#general  sam: ping", ""); strings.Contains(got, "secret") || strings.Count(got, "rin: ") != 1 {
		t.Errorf("the follower printed\n%s", printed())
	}
	sam.Stop()
	following()
}

func TestReadRefusesFlagsThatDoNotGoTogether(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	for flags, want := range map[string]string{
		"--since soon": `--since "soon" is not a date or a time; try 2h`, "-n 0": "0 with --follow", "--last=-1 --follow": "above 0",
		"--all -n 5": "give either", "--everywhere --space general": "without --space",
	} {
		if r := rin.Try(strings.Fields("read " + flags)...); r.Code != 2 || !strings.Contains(r.Err, want) {
			t.Errorf("read %s gave %+v", flags, r)
		}
	}
}
