package story_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

func TestTwoPeopleTalk(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	rin.Run("init", "--team-name", "acme")
	rin.Run("say", "from before")
	invited := rin.Try("invite", "sam")
	code := invited.Out
	if strings.ContainsAny(code, " \n") || !strings.Contains(invited.Err, "share this machine") || !strings.Contains(invited.Err, "47990") {
		t.Fatalf("invite gave %+v", invited)
	}
	beforeShare, _, _ := strings.Cut(invited.Err, "share this machine")
	if !strings.Contains(beforeShare, "Invite sam to the team's tailnet") {
		t.Errorf("the steps do not lead with one tailnet:\n%s", invited.Err)
	}
	rin.Refused("this machine made that invite", "join", code)
	sam.Run("join", code[:20], code[20:40]+"\n  "+code[40:])
	if teams := story.Rows[api.Team](sam, "teams"); len(teams) != 1 || teams[0].Name != "acme" {
		t.Fatalf("sam's unused team was not replaced: %+v", teams)
	}
	want := []api.Member{{Name: "rin", Login: "rin@example.com", Role: "admin", Presence: api.Here}, {Name: "sam", Login: "sam@example.com", Role: "member", Presence: api.Here}}
	sam.AwaitPresence("rin", api.Here)
	if got := story.Rows[api.Member](sam, "members"); !slices.Equal(got, want) {
		t.Fatalf("members: %+v", got)
	}
	theo.Refused("used already", "join", code)
	sam.Refused("in the team already", "join", rin.Run("invite", "again"))
	sam.Refused("members may not invite", "invite", "theo")
	rin.Refused("in the team already", "invite", "SAM")

	sam.AwaitText("general", "from before")
	id := sam.Run("say", "hello rin")
	rin.AwaitText("general", "hello rin")
	story.Await(rin, func(s api.Space) bool { return s.Unread == 1 }, "space", "list")
	rin.Run("mark-read")
	story.Await(rin, func(s api.Space) bool { return s.Unread == 0 }, "space", "list")
	rin.Refused("only what you wrote", "edit", id, "forged")
	rin.Refused("only your own", "delete", id)
	rin.Run("react", id, "eyes")
	sam.Run("edit", id, "hello again")
	for _, m := range []*story.Machine{rin, sam} {
		story.Await(m, func(m api.Message) bool { return m.Text == "hello again" && len(m.Reactions["👀"]) == 1 }, "read")
		if log := string(crew.Must(os.ReadFile(m.State("daemon.log")))(t)); strings.Contains(log, "hello") || strings.Contains(log, code) {
			t.Errorf("the log holds text or a secret:\n%s", log)
		}
	}

	// A team in which something was said is kept beside the joined one.
	theo.Run("say", "my own notes")
	theo.Run("join", rin.Run("invite", "theo"))
	theo.AwaitText("general", "hello again")
	theo.Stop()
	theo.Start()
	if now, old := theo.Run("read"), theo.Run("read", "--team", "theo-team"); strings.Contains(now, "notes") || !strings.Contains(old, "my own notes") {
		t.Fatalf("the current team has %q, and the old one %q", now, old)
	}
}

func TestAMessageGetsThroughAnyMember(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(all...)
	theo.Stop()
	rin.AwaitPresence("theo", api.Offline)
	rin.Run("space", "create", "ship")
	rin.Run("delete", rin.Run("say", "--space", "ship", "taken back"))
	rin.Run("say", "--space", "ship", "while theo is off")
	sam.AwaitText("ship", "while theo is off")
	rin.Stop()
	theo.Start()
	theo.AwaitText("ship", "while theo is off")
	if got := texts(story.Rows[api.Message](theo, "read", "--space", "ship")); len(got) != 1 {
		t.Fatalf("theo sees %q", got)
	}
}
