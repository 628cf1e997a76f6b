package story_test

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func spaceNames(m *story.Machine) (names []string) {
	for _, s := range story.Rows[api.Space](m, "space", "list") {
		names = append(names, s.Name)
	}
	return names
}

// settle returns once some machines have all that one had written for them.
func settle(from *story.Machine, to ...*story.Machine) {
	mark := rand.Text()
	from.Run("say", "--space", "general", mark)
	for _, m := range to {
		m.AwaitText("general", mark)
	}
}

func TestPrivateSpacesAndDirectConversations(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(all...)
	sam.Run("space", "create", "skunkworks", "--with", "theo@example.com")
	sam.Run("say", "--space", "skunkworks", "the early secret")
	sam.Run("say", "--to", "theo", "a direct secret")
	theo.AwaitText("skunkworks", "early secret")
	dm := story.Await(theo, func(m api.Message) bool { return m.Text == "a direct secret" }, "read", "--to", "sam")
	if dm.Space != "@sam" {
		t.Errorf("got %+v", dm)
	}
	settle(theo, rin)
	settle(sam, rin)
	if rin.Holds("secret") || rin.Holds("skunkworks") || strings.Contains(rin.Run("audit"), "skunk") {
		t.Fatal("the admin's machine was told")
	}
	rin.Refused("there is no space", "space", "join", "skunkworks")
	if r := sam.Try("say", "--space", "skunkworks", "ask @rin"); !strings.Contains(r.Err, "will not see this") {
		t.Errorf("got %+v", r)
	}

	// Someone who cannot see it cannot take its name from it either.
	rin.Run("space", "create", "skunkworks")
	settle(rin, sam, theo)
	sam.Run("say", "--space", "skunkworks", "still a secret")
	settle(sam, rin)
	if rin.Holds("secret") {
		t.Fatal("words meant for the private space went to the open one")
	}
	sam.Run("space", "rename", "--space", "skunkworks", "works")
	sam.Refused("whole history", "space", "invite", "--space", "works", "rin")
	sam.Run("space", "invite", "--space", "works", "rin", "--yes")
	rin.AwaitText("works", "early secret")

	sam.Run("space", "remove", "--space", "works", "theo")
	await.That(t, "theo to be told", func() bool { return !slices.Contains(spaceNames(theo), "works") })
	sam.Run("say", "--space", "works", "the late secret")
	settle(sam, theo)
	theo.Refused("only the people in the space", "say", "--space", "works", "hello?")
	if theo.Holds("late secret") || !strings.Contains(theo.Run("read", "--space", "works"), "early secret") {
		t.Error("theo should keep the past and get no more")
	}

	sam.Run("dm", "rin,", "theo", "all three")
	story.Await(rin, func(s api.Space) bool { return s.Name == "@sam,theo" && s.Unread == 1 }, "dms")
	if rin.Holds("a direct secret") {
		t.Error("a third person got the conversation of two")
	}
}

func TestGuests(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(rin, sam)
	rin.Run("space", "create", "client")
	rin.Run("say", "members only")
	rin.Run("say", "--space", "client", "welcome")
	theo.Run("join", rin.Run("invite", "theo", "--guest", "client"))
	theo.AwaitText("client", "welcome")
	if theo.Holds("members only") || theo.Holds("general") {
		t.Fatal("the guest got more than their space")
	}
	theo.Run("say", "thanks")
	theo.Run("say", "--to", "sam", "hello sam")
	story.Await(sam, func(m api.Message) bool { return m.Text == "hello sam" }, "read", "--to", "@Theo")
	theo.Refused("guests may not create spaces", "space", "create", "mine")
	theo.Refused("guests may not use @here", "say", "@here hello")
	sam.Refused("members may not manage guests", "guest", "theo", "general")
	sam.Refused("for admins", "audit")

	rin.Run("guest", "sam", "client")
	await.That(t, "sam to be a guest", func() bool { return slices.Equal(spaceNames(sam), []string{"client"}) })
	rin.Run("say", "--space", "general", "after sam")
	rin.Run("member", "theo")
	theo.AwaitText("general", "members only")
	theo.Run("say", "--space", "client", "last")
	sam.AwaitText("client", "last")
	if sam.Holds("after sam") {
		t.Error("a new guest is still sent everything")
	}
}

func TestRolesTimeOutsAndSwitches(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	rin.Run("timeout", "sam", "10", "minutes")
	story.Await(sam, func(m api.Member) bool { return !m.TimedOut.IsZero() }, "members")
	sam.Refused("a time-out allows only reading", "say", "hello")
	rin.Run("timeout", "sam", "off")
	rin.Run("posting", "admins")
	news := rin.Run("say", "news")
	sam.AwaitText("general", "news")
	sam.Refused("only admins post", "say", "hello")
	sam.Run("say", "--thread", news, "a reply")

	sam.Refused("members may not manage guests and groups", "group", "reviewers", "rin,", "sam")
	rin.Run("switch", "members", "guests", "on")
	settle(rin, sam)
	if got := sam.Run("group", "reviewers", "rin,", "sam"); !strings.HasSuffix(got, "rin, sam") {
		t.Errorf("got %q", got)
	}
	sam.Refused("means someone else", "group", "rin", "sam")
	sam.Refused("only an admin", "admin", "sam")
	rin.Refused("last admin must hand over", "leave", "--yes")
	rin.AwaitOutput("warn  team: it has only one admin", "doctor")
	rin.Run("admin", "sam")
	settle(rin, sam)
	sam.Refused("admin for longer", "kick", "rin", "--yes")
	sam.AwaitOutput("rin  turned guests on for members", "audit")

	rin.Run("say", "goodbye")
	rin.Refused("Leave acme", "leave")
	rin.Run("leave", "--yes")
	if got := story.Rows[api.Member](sam, "members"); len(got) != 1 || sam.AwaitText("general", "goodbye").Author != "rin" {
		t.Errorf("the team is %+v", got)
	}
	rin.Refused("you left acme", "say", "hello?")
}

func TestKickingAndInvitingBack(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	mine := sam.Run("say", "before")
	rin.AwaitText("general", "before")
	rin.Refused("Remove sam from acme?", "kick", "sam")

	asked := term.Start(t, rin.Command("kick", "sam"), 120, 10, func(f func() error) error { return f() })
	asked.See("[y/N]")
	asked.Type("y", term.Enter)
	asked.Exit()
	rin.Run("say", "while sam is out")
	sam.AwaitOutput("rin removed you from acme", "status")
	sam.Refused("rin removed you", "say", "hello?")
	if got := sam.Run("read"); !strings.Contains(got, "before") || sam.Holds("while sam is out") {
		t.Errorf("sam reads %q", got)
	}

	if got := sam.Run("join", rin.Run("invite", "sam")); got != "You are sam in acme." {
		t.Errorf("got %q", got)
	}
	sam.AwaitText("general", "while sam is out")
	sam.Run("edit", mine, "still mine")
	rin.AwaitText("general", "still mine")
}

func TestSeveralMachinesOfOnePerson(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "rin-laptop")
	desk, sam, laptop := all[0], all[1], all[2]
	story.Team(desk, sam)
	first := sam.Run("say", "read at the desk")
	desk.AwaitText("general", "read at")
	desk.Run("mark-read")
	desk.Run("save", first)
	sam.Run("say", "not read yet")
	sam.Run("say", "--to", "rin", "direct")

	code := desk.Run("invite", "--device")
	sam.Refused("adds a machine of rin@example.com's", "join", code)
	if got := laptop.Run("join", code); got != "You are rin in acme." {
		t.Fatalf("got %q", got)
	}
	laptop.AwaitText("general", "not read yet")
	laptop.AwaitOutput("read at the desk", "saved")
	laptop.AwaitOutput("direct", "read", "--to", "sam")
	story.Await(laptop, func(s api.Space) bool { return s.Unread == 1 }, "space", "list")
	laptop.Run("mark-read")
	story.Await(desk, func(s api.Space) bool { return s.Unread == 0 }, "space", "list")
	settle(laptop, sam)
	if sam.Holds("own.read") || len(story.Rows[api.Member](sam, "members")) != 2 {
		t.Error("sam was sent rin's marks, or sees a third person")
	}

	sam.Refused("you have no machine", "machine", "revoke", "rin-laptop", "--yes")
	desk.Run("machine", "revoke", "rin-laptop", "--yes")
	laptop.AwaitOutput("this machine was revoked", "status")
	laptop.Refused("revoked", "say", "hello?")
	laptop.Run("join", desk.Run("invite", "--device"))
	settle(laptop, desk, sam)
}

func TestSeveralTeamsOnOnePort(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(rin, sam)
	rin.Run("team", "create", "side")
	theo.Run("join", rin.Run("invite", "theo"))
	settle(rin, theo)

	rin.Run("team", "off", "acme")
	sam.AwaitPresence("rin", api.Offline)
	waiting := sam.Run("say", "while acme is off")
	if m := sam.AwaitText("general", "is off"); m.Delivered || !strings.Contains(sam.Run("read"), "(waiting for rin)") {
		t.Errorf("with nobody to have it: %+v", m)
	}
	settle(theo, rin)
	rin.Run("team", "on", "acme")
	story.Await(sam, func(m api.Message) bool { return m.ID.String() == waiting && m.Delivered }, "read")
	if sam.Holds("theo") || theo.Holds("sam") || theo.Holds("acme") {
		t.Error("one team learned of the other")
	}
}

func TestTheMatchingCheckoutIsOffered(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(all...)
	project := rin.Repo("private/place")
	rin.Git("private/place", "remote", "add", "origin", "https://rin:password@example.com/Acme/weather.git")
	rin.Run("space", "add", "weather", project)
	settle(rin, sam, theo)

	sam.Write("code/weather/other.go", "")
	sam.Repo("code/weather") // the name is right, and nothing else
	sam.Git("code", "clone", "--quiet", project, "forecast")
	if r := sam.Try("space", "join", "weather"); !strings.Contains(r.Err, "code/forecast is a checkout") || !strings.Contains(r.Out, "chat only") {
		t.Errorf("by its first commit: %+v", r)
	}
	theo.Write("src/w/other.go", "")
	folder := theo.Repo("src/w")
	theo.Git("src/w", "remote", "add", "up", "git@example.com:acme/weather")
	screen := theo.Open(100, 30)
	screen.Type(term.CtrlK, "weather", term.Enter)
	screen.See("Use this repository for #weather?")
	screen.Type(term.CtrlX, "y")
	screen.See("Use it for #weather")
	screen.Type("1", term.Enter)
	story.Await(theo, func(s api.Space) bool { return s.Folder == folder }, "space", "list")
	if sam.Holds("private/place") || sam.Holds("password") {
		t.Error("a path or a password left the machine")
	}
}
