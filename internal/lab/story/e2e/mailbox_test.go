//go:build e2e && linux

package e2e

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/room"
)

// awaitMailed waits until all that a machine wrote for others is in the mailbox.
func awaitMailed(m story.Hosted) {
	story.Await(m.Machine, func(box api.Mailbox) bool {
		return len(box.Sent) == 1 && box.Sent[0].InMailbox > 0 && box.Sent[0].Waiting == 0
	}, "mailbox")
}

// savedFile saves a message's one file, and returns what it holds.
func savedFile(t *testing.T, m story.Hosted, message room.ID) string {
	t.Helper()
	return string(crew.Must(os.ReadFile(m.Run("get", message.String())))(t))
}

func TestTwoPeopleWhoAreNeverOnTogetherWriteToEachOther(t *testing.T) {
	hosts := team(t, tailnet.TUN, "rin", "sam", "kim")
	server, sam, kim := hosts[0], hosts[1], hosts[2]
	story.Await(server.Machine, func(box api.Mailbox) bool { return !box.On }, "mailbox")
	server.Run("mailbox", "on")
	story.Await(server.Machine, func(box api.Mailbox) bool { return box.On && len(box.NoKey) == 0 }, "mailbox")
	kim.Stop()
	sam.Stop()
	traffic := server.Host.Capture()

	sam.Start()
	manual := string(crew.Must(os.ReadFile(story.Source("docs/commands.md")))(t))
	document := strings.Repeat(manual, 4)
	sam.Run("say", "said in the open")
	sam.Run("say", "--to", "kim", "the offer is ninety thousand", "--file", sam.Write("salary-offer.md", document))
	mistake := sam.Run("say", "--to", "kim", "my password is swordfish", "--file", sam.Write("tiny-note.txt", "hunter"))
	sam.Run("space", "create", "acquisition", "--private")
	sam.Run("space", "invite", "kim", "--space", "acquisition", "--yes")
	sam.Run("say", "--space", "acquisition", "we sign on thursday")
	awaitMailed(sam)
	sam.AwaitOutput("in the mailbox for kim", "read", "--to", "kim")
	sam.Run("delete", mistake, "--yes")
	secrets := []string{"ninety thousand", "swordfish", "hunter", "on thursday", "I accept", "signed, kim", manual[:60]}
	secrets = append(secrets, "acquisition", "salary-offer", "tiny-note", "countersigned")
	for _, where := range [][]string{{"--to", "kim"}, {"--space", "acquisition"}} {
		id := story.Rows[api.Message](sam.Machine, append([]string{"read"}, where...)...)[0].SpaceID
		secrets = append(secrets, string(id[:]), hex.EncodeToString(id[:]))
	}
	story.Await(sam.Machine, func(box api.Mailbox) bool { return len(box.Sent) == 1 && box.Sent[0].InMailbox == 3 }, "mailbox")
	// The mailbox has the deletion once it has what was written after it.
	sam.Run("say", "--to", "kim", "that is all")
	awaitMailed(sam)
	sam.Stop()
	requireNoneOnDisk(t, server, secrets)

	kim.Start()
	kim.AwaitText("acquisition", "we sign on thursday")
	offer := story.Await(kim.Machine, func(m api.Message) bool { return strings.Contains(m.Text, "ninety thousand") }, "read", "--to", "sam")
	if savedFile(t, kim, offer.ID) != document {
		t.Error("kim has another file")
	}
	if names := append(kim.Find(".teamroom", "swordfish"), kim.Find(".teamroom", "hunter")...); len(names) > 0 {
		t.Errorf("what sam deleted is in kim's %v", names)
	}
	kim.Run("say", "--thread", offer.ID.String(), "I accept", "--file", kim.Write("countersigned.txt", "signed, kim"))
	awaitMailed(kim)
	kim.Stop()
	requireNoneOnDisk(t, server, secrets)

	sam.Start()
	reply := story.Await(sam.Machine, func(m api.Message) bool { return m.Text == "I accept" }, "read", "--thread", offer.ID.String())
	if got := savedFile(t, sam, reply.ID); got != "signed, kim" {
		t.Errorf("sam has the file %q", got)
	}
	story.Await(sam.Machine, func(m api.Message) bool { return m.ID == offer.ID && m.Delivered }, "read", "--to", "kim")

	sent := traffic.Messages()
	if !bytes.Contains(sent, []byte("said in the open")) || len(sent) < 2*len(document) {
		t.Fatalf("the capture, of %d bytes, lacks what is known to have crossed", len(sent))
	}
	for _, secret := range secrets {
		if bytes.Contains(sent, []byte(secret)) {
			t.Errorf("the mailbox's traffic has %q", secret)
		}
	}

	sam.Run("say", "--to", "kim", "are you still there?")
	awaitMailed(sam)
	sam.Stop()
	server.Run("kick", "kim", "--yes")
	kim.Start()
	kim.AwaitOutput("removed", "status")
	if kim.Holds("still there") {
		t.Error("kim collected mail after being removed")
	}
	await.That(t, "kim's mail to be deleted", func() bool { return len(lettersAt(t, server)) == 0 })
}

func lettersAt(t *testing.T, mailbox story.Hosted) []string {
	return crew.Must(filepath.Glob(filepath.Join(filepath.Dir(mailbox.Store()), "mail", "*")))(t)
}

func requireNoneOnDisk(t *testing.T, mailbox story.Hosted, secrets []string) {
	t.Helper()
	letters := lettersAt(t, mailbox)
	if len(letters) == 0 || len(mailbox.Find(".", "said in the open")) == 0 {
		t.Fatal("the mailbox's disk lacks what it is known to hold")
	}
	for _, secret := range secrets {
		if names := mailbox.Find(".", secret); len(names) > 0 || strings.Contains(strings.Join(letters, " "), secret) {
			t.Errorf("the mailbox's disk has %q, in %v", secret, names)
		}
	}
}
