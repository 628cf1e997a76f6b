package story_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

// withMailbox returns a team whose first machine is its mailbox.
func withMailbox(t *testing.T, flags ...string) (rin, sam, kim *story.Machine) {
	all := story.Networked(t, "rin", "sam", "kim")
	story.Team(all...)
	all[0].Run(append([]string{"mailbox", "on"}, flags...)...)
	for _, m := range all {
		story.Await(m, func(box api.Mailbox) bool { return box.On && len(box.NoKey) == 0 }, "mailbox")
	}
	return all[0], all[1], all[2]
}

func letterFiles(t *testing.T, mailbox *story.Machine) []string {
	return crew.Must(filepath.Glob(filepath.Join(filepath.Dir(mailbox.Store()), "mail", "*")))(t)
}

func awaitSent(m *story.Machine, inMailbox, refused int) {
	story.Await(m, func(box api.Mailbox) bool {
		return len(box.Sent) == 1 && box.Sent[0].InMailbox == inMailbox && box.Sent[0].Refused == refused
	}, "mailbox")
}

func TestTheTeamIsToldOfTheMailboxAndCanOptOut(t *testing.T) {
	t.Parallel()
	rin, sam, kim := withMailbox(t)
	told := kim.AwaitText("general", "the team's mailbox")
	if !strings.Contains(told.Text, api.MailboxSees) || !strings.Contains(told.Text, "mailbox off --me") {
		t.Errorf("the team is told %q", told.Text)
	}
	kim.AwaitOutput("The team's mailbox is rin's rin", "status")
	kim.Refused("only an admin", "mailbox", "on")
	kim.Refused("add --me", "mailbox", "off")
	rin.Refused("such as 500MB", "mailbox", "on", "--quota", "lots")
	screen := kim.Open(100, 30)
	screen.See("rin's rin is the team's mailbox")

	goOffline(sam, kim)
	sam.Run("say", "--to", "kim", "hello")
	awaitSent(sam, 1, 0)
	sam.Run("mailbox", "off", "--me")
	await.That(t, "sam's mail to be deleted", func() bool { return len(letterFiles(t, rin)) == 0 })
	sam.AwaitOutput("(waiting for kim)", "read", "--to", "kim")
	story.Await(rin, func(box api.Mailbox) bool { return slices.Equal(box.OptedOut, []string{"sam"}) }, "mailbox")
	sam.Run("mailbox", "on", "--me")
	awaitSent(sam, 1, 0)

	rin.Run("mailbox", "off")
	sam.AwaitText("general", "mailbox off. A direct")
	await.That(t, "the mailbox to be emptied", func() bool { return len(letterFiles(t, rin)) == 0 })
	sam.AwaitOutput("(waiting for kim)", "read", "--to", "kim")
}

func TestAFullMailboxSaysSoAndTakesTheRestLater(t *testing.T) {
	t.Parallel()
	rin, sam, kim := withMailbox(t, "--quota", "200KB")
	goOffline(sam, kim)
	for _, name := range []string{"first", "second"} {
		sam.Run("say", "--to", "kim", name, "--file", sam.Write(name+".txt", strings.Repeat(name[:5], 14_000)))
	}
	awaitSent(sam, 3, 1)
	sam.AwaitOutput("the mailbox is full", "read", "--to", "kim")
	sam.AwaitOutput("the mailbox has no room for 1 message or file for kim's kim", "doctor")
	rin.Run("mailbox", "on", "--quota", "1MB")
	awaitSent(sam, 4, 0)
	sam.Stop()
	kim.Start()
	second := story.Await(kim, func(m api.Message) bool { return m.Text == "second" }, "read", "--to", "sam")
	kim.AwaitOutput("second.txt", "get", second.ID.String())
}

func TestAFileThatIsLeftBehindIsSaidToWait(t *testing.T) {
	t.Parallel()
	rin, sam, kim := withMailbox(t, "--quota", "200KB")
	goOffline(sam, kim)
	sam.Run("say", "--to", "kim", "the photo", "--file", sam.Write("photo.txt", strings.Repeat("x", 500_000)))
	video := sam.Try("say", "--to", "kim", "the video", "--file", sam.Write("video.txt", strings.Repeat("x", 10_000_001)))
	if !strings.Contains(video.Err, "A file of over 10 MB does not") {
		t.Errorf("say gave %+v", video)
	}
	awaitSent(sam, 2, 1)
	sam.AwaitOutput("(in the mailbox for kim; a file waits on this machine)", "read", "--to", "kim")
	sam.Stop()
	kim.Start()
	kim.AwaitOutput("the video", "read", "--to", "sam")
	await.That(t, "kim's receipts", func() bool { return hasOnlyMailFrom(rin, "kim") })
	kim.Stop()
	sam.Start()
	sam.AwaitOutput("1 message: the mailbox is full; a file waits on this machine", "status")
	if onQuitting := story.Call(sam, api.ListUndelivered, api.None{}); !onQuitting.FileWaits {
		t.Errorf("quitting lists %+v", onQuitting)
	}
}

func TestADeletionThatTheMailboxLacksIsSaidToWait(t *testing.T) {
	t.Parallel()
	rin, sam, kim := withMailbox(t)
	goOffline(sam, kim)
	mistake := sam.Run("say", "--to", "kim", "a mistake")
	awaitSent(sam, 1, 0)
	goOffline(sam, rin)
	sam.Run("delete", mistake, "--yes")
	sam.AwaitOutput("1 deletion: waiting for kim", "status")
	rin.Start()
	sam.AwaitOutput("1 deletion: in the mailbox for kim", "status")
}

func hasOnlyMailFrom(mailbox *story.Machine, person string) bool {
	held := story.Rows[api.Mailbox](mailbox, "mailbox")[0].Held
	return len(held) == 1 && held[0].Person == person
}

func TestARestoredOrDamagedMailboxDoublesNothing(t *testing.T) {
	t.Parallel()
	rin, sam, kim := withMailbox(t)
	goOffline(sam, kim)
	sam.Run("say", "--to", "kim", "only once")
	awaitSent(sam, 1, 0)
	sam.Stop()
	earlier := map[string][]byte{}
	for _, path := range letterFiles(t, rin) {
		earlier[path] = crew.Must(os.ReadFile(path))(t)
	}
	kim.Start()
	kim.AwaitOutput("only once", "read", "--to", "sam")
	await.That(t, "kim's receipts", func() bool { return hasOnlyMailFrom(rin, "kim") })

	rin.Stop()
	cut := 1
	for path, envelope := range earlier {
		if err := os.WriteFile(path, envelope[:len(envelope)-cut], 0o600); err != nil {
			t.Fatal(err)
		}
		cut = 0
	}
	rin.Start()
	kim.AwaitOutput("1 damaged, 1 replayed, 0 for another machine", "mailbox")
	if messages := story.Rows[api.Message](kim, "read", "--to", "sam"); len(messages) != 1 {
		t.Errorf("kim has %+v", messages)
	}
}

func TestAFileOpensAsSoonAsItsMessageHasComeByMail(t *testing.T) {
	t.Parallel()
	for _, budget := range []string{"1GB", "0"} {
		t.Run(budget, func(t *testing.T) { openMailedFile(t, budget) })
	}
}

func openMailedFile(t *testing.T, budget string) {
	_, sam, kim := withMailbox(t)
	kim.Run("config", "file_budget", budget)
	goOffline(sam, kim)
	contents := strings.Repeat("0123456789", 1_000_000)
	sam.Run("say", "--to", "kim", "the recording", "--file", sam.Write("recording.txt", contents))
	awaitSent(sam, 2, 0)
	sam.Stop()
	kim.Start()
	message := story.Await(kim, func(m api.Message) bool { return m.Text == "the recording" }, "read", "--to", "sam")
	if saved := crew.Must(os.ReadFile(kim.Run("get", message.ID.String())))(t); string(saved) != contents {
		t.Errorf("kim has %d bytes of it", len(saved))
	}
}
