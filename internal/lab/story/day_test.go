package story_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func pair(t *testing.T) (rin, sam *story.Machine) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	story.Team(all...)
	return all[0], all[1]
}

func TestSearchGoesToTheMessage(t *testing.T) {
	rin, sam := pair(t)
	sam.Run("say", "the Crème brûlée recipe")
	wrong, gone := sam.Run("say", "creme typo"), sam.Run("say", "creme secretword")
	for range 150 {
		story.Call(sam, api.Say, api.SayInput{Text: "filler"})
	}
	sam.Run("edit", wrong, "mended")
	sam.Run("delete", gone)
	sam.Run("say", "the end")
	rin.AwaitText("general", "the end")
	if hits := story.Rows[api.Hit](rin, "search", "creme", "from:sam"); len(hits) != 1 || hits[0].Marks[0] != [2]int{4, 10} {
		t.Errorf("found %+v", hits)
	}
	rin.Refused("frm: is not a filter", "search", "frm:sam")
	rin.Refused("from:sma is not anyone", "search", "from:sma")
	rin.Run("mark-read")
	screen := rin.Open(100, 24)
	screen.Type(term.Bytes("ctrl+g"), "brul")
	screen.See("Crème brûlée")
	screen.Type(term.Enter)
	screen.See("▌the Crème brûlée recipe", "mended (edited)")
}

func TestTheInboxHasAllThatWasAimedAtYou(t *testing.T) {
	rin, sam := pair(t)
	rin.Run("config", "keywords", "outage")
	mine := rin.Run("say", "my idea")
	sam.AwaitText("general", "my idea")
	for _, args := range [][]string{
		{"say", "not for rin"}, {"say", "@rin look"}, {"say", "an Outage!"}, {"say", "--to", "rin", "psst"}, {"say", "--thread", mine, "good idea"}, {"react", mine, "tada"},
	} {
		sam.Run(args...)
	}
	rin.Run("remind", "me", "in", "1s", "to", "stretch")
	var got []string
	if !await.Until(func() bool {
		got = nil
		for _, item := range story.Rows[api.InboxItem](rin, "inbox") {
			got = append(got, item.Reason)
		}
		slices.Sort(got)
		return slices.Equal(got, []string{"direct", "keyword", "mention", "reaction", "reminder", "reply"})
	}) {
		t.Fatalf("the inbox has %q", got)
	}
	screen := rin.Open(100, 30)
	screen.Type(term.Bytes("ctrl+x m"), "fff", term.Enter)
	screen.See("Thread", "1 new", "│ good idea")
}

func TestNotificationsNeedNoTUIAndFollowYouOverSSH(t *testing.T) {
	rin, sam := pair(t)
	rin.Stop()
	program := map[string]string{"linux": "notify-send", "darwin": "osascript"}[runtime.GOOS]
	rin.Env = rin.Env.Without("PATH").With("PATH=" + filepath.Dir(rin.Write("bin/"+program, "#!/bin/sh\nprintf '%s\\n' \"$*\" >>\"$HOME/told\"\n")))
	rin.Start()
	told := func(want string) (all string) {
		t.Helper()
		await.That(t, want, func() bool {
			raw, _ := os.ReadFile(filepath.Join(rin.Home, "told"))
			all = string(raw)
			return strings.Contains(all, want)
		})
		return all
	}
	rin.Run("pause", "for", "1h")
	sam.AwaitPresence("rin", api.Busy)
	sam.Run("say", "chatter")
	sam.Run("say", "@rin one")
	sam.Run("say", "@rin $(two)")
	rin.AwaitText("general", "two")
	rin.Run("resume")
	if all := told("sam in #general (2 new) @rin $(two)"); strings.Count(all, "\n") != 1 {
		t.Errorf("told %q", all)
	}

	rin.Env = rin.Env.With("SSH_TTY=/dev/pts/9")
	screen := rin.Open(40, 12)
	screen.Type("x")
	screen.See("│ x")
	sam.Run("say", "--to", "rin", "on your phone")
	screen.Wrote("\x1b]9;teamroom: sam: on your phone")
}

func TestYouAndYourThings(t *testing.T) {
	rin, sam := pair(t)
	rin.Run("status", "set", "🌴 on holiday for 3d")
	story.Await(sam, func(m api.Member) bool { return m.Status == "🌴 on holiday" }, "members")
	rin.Run("away")
	sam.AwaitPresence("rin", api.Away)
	rin.Run("back")
	sam.AwaitPresence("rin", api.Here)

	never := story.Rows[api.Timer](rin, "later", "tomorrow", "9am", "never sent")[0]
	if never.When != "tomorrow at 09:00" {
		t.Errorf("understood as %q", never.When)
	}
	rin.Refused("no time was understood", "remind", "me", "whenever")
	rin.Run("later", "cancel", never.ID.Short())
	rin.Run("later", "in", "1s", "@sam good morning")
	sam.AwaitText("general", "good morning")
	if left := rin.Run("later", "list"); left != "" {
		t.Errorf("still to come: %s", left)
	}

	rin.Run("space", "create", "plans", "--private")
	secret := rin.Run("say", "--space", "plans", "we ship in May")
	rin.Run("save", secret)
	rin.AwaitOutput("we ship in May", "saved")
	if r := rin.Try("forward", secret, "#general"); r.Code == 0 || !strings.Contains(r.Err, "--yes") {
		t.Errorf("forwarded unasked: %+v", r)
	}
	rin.Run("forward", secret, "#general", "--yes")
	sam.Run("pin", sam.AwaitText("general", "> we ship in May").ID.String())
	rin.AwaitOutput("we ship in May", "pins")
}

func TestAPoll(t *testing.T) {
	rin, sam := pair(t)
	screen := rin.Open(100, 30)
	screen.Type("/poll Ship Friday? | yes | no", term.Enter)
	id := sam.AwaitText("general", "Ship Friday?").ID.String()
	sam.Run("vote", id, "no")
	sam.Run("vote", id, "yes")
	sam.Refused("maybe", "vote", id, "maybe")
	screen.See("yes ████████████ 1", "no  ░░░░░░░░░░░░ 0")
	screen.Type("/vote no", term.Enter)
	screen.See("✓ no  ██████░░░░░░ 1")
	multi := sam.Run("poll", "Days? | mon | tue | multi")
	sam.Run("vote", multi, "1")
	sam.Run("vote", multi, "2")
	rin.AwaitOutput("1. mon: 1 vote\n    2. tue: 1 vote", "read")
}

func TestAFileComesFromAnyMemberWhoHasIt(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	story.Team(all...)
	rin, sam, theo := all[0], all[1], all[2]
	sam.Run("config", "file_budget", "0")
	theo.Run("config", "file_budget", "0")
	content := strings.Repeat("0123456789", 70_000)
	path := rin.Write("my docs/the plan.txt", content)
	rin.Refused("where keys live", "say", "--file", rin.Write(".ssh/id_work", "key"))
	screen := rin.Open(100, 30)
	screen.Type(term.Paste(strings.ReplaceAll(path, " ", `\ `) + " "))
	screen.See("📎 the plan.txt")
	rin.Write("my docs/the plan.txt", "changed since")
	screen.Type("'"+path+"'", term.Enter) // as a terminal that types it
	screen.See("13 B")
	screen.Type(term.Bytes("backspace"), "read this", term.Enter)
	id := sam.AwaitText("general", "read this").ID.String()
	theo.AwaitText("general", "read this")
	if kept, _ := filepath.Glob(sam.State("data", "*", "files", "*")); len(kept) > 0 || sam.Holds("my docs") {
		t.Errorf("before it was opened sam had %q, or its path", kept)
	}

	sam.Run("get", id)
	screen.Kill()
	rin.Stop()
	theo.Write("the plan.txt", "theo's own")
	saved := theo.Run("get", id)
	if got := crew.Must(os.ReadFile(saved))(t); filepath.Base(saved) != "the plan (2).txt" || string(got) != content {
		t.Errorf("%s has %d bytes", saved, len(got))
	}

	rin.Start()
	rin.Run("delete", id)
	await.That(t, "the copy to go with its message", func() bool { kept, _ := filepath.Glob(sam.State("data", "*", "files", "*")); return len(kept) == 0 })
}

func TestPicturesAreDrawnAndViewed(t *testing.T) {
	rin, sam := pair(t)
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 4))); err != nil {
		t.Fatal(err)
	}
	for _, file := range [][2]string{{"broken.png", picture.String()[:50]}, {"first.png", picture.String()}, {"second.png", picture.String()}} {
		sam.Run("say", "--file", sam.Write(file[0], file[1]))
	}
	rin.Run("space", "list")
	screen := rin.Open(100, 30)
	screen.See("📎 broken.png", "📎 second.png", "▀▀▀▀▀▀▀▀")
	screen.Type(term.Tab, "o")
	screen.Gone("Message #general")
	screen.See("second.png", "▀▀▀▀▀▀▀▀")
	screen.Type(term.Bytes("left"))
	screen.See("first.png")
	screen.Type(term.Bytes("left"))
	screen.See("broken.png", "cannot be shown")
	rin.Refused("partner.klipy.com", "gif", "high", "five")
}
