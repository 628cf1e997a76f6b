package story_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

const phoneWidth = 45

// goOffline stops some machines, and waits until another has noticed.
func goOffline(watcher *story.Machine, machines ...*story.Machine) {
	for _, m := range machines {
		m.Stop()
		watcher.AwaitPresence(m.Name, api.Offline)
	}
}

func TestAMessageSaysWhoItWaitsFor(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "kim")
	rin, sam, kim := all[0], all[1], all[2]
	story.Team(all...)
	goOffline(rin, sam, kim)

	said := rin.Try("say", "--to", "sam", "lunch?")
	if !strings.Contains(said.Err, "Not connected to sam now. The message waits here") || strings.ContainsAny(said.Out, " \n") {
		t.Errorf("say gave %+v", said)
	}
	rin.Run("delete", rin.Run("say", "--to", "sam", "a mistake"), "--yes")
	rin.Run("react", said.Out, "tada")
	direct := story.Rows[api.Message](rin, "read", "--to", "sam")[0]
	if direct.Delivered || !direct.Waiting || !slices.Equal(direct.For, []string{"sam"}) {
		t.Errorf("read gave %+v", direct)
	}
	rin.AwaitOutput("lunch?  (only on this machine so far)  (waiting for sam)", "read", "--to", "sam")

	screen := rin.Open(phoneWidth, 24)
	screen.Type("first", term.Enter, "second", term.Enter)
	screen.See("first ◌", "◌ waiting for kim or sam")
	screen.Type("third", term.Enter)
	screen.See("second ◌")
	if shown := screen.Screen(); strings.Count(shown, "waiting for") != 1 {
		t.Errorf("a run says it more than once:\n%s", shown)
	}
	counts := []string{"3 messages in #general: waiting for kim or sam", "1 message: waiting for sam"}
	for _, count := range counts {
		rin.AwaitOutput(count, "status")
	}
	screen.Resize(100, 24)
	screen.Type(term.CtrlX, "w")
	screen.See(append(counts, "Delivery needs this machine awake.")...)

	screen = rin.Open(phoneWidth, 24)
	screen.See("◌ waiting for kim or sam")
	rin.Run("kick", "kim", "--yes")
	screen.See("◌ waiting for sam")
	sam.Start()
	screen.Gone("◌")
	story.Await(rin, func(m api.Message) bool { return m.Delivered && !m.Waiting && m.For == nil }, "read", "--to", "sam")
	if status := rin.Run("status", "--json"); strings.Contains(status, "undelivered") {
		t.Errorf("status gave %s", status)
	}
}

func TestAMessageThatIsDeliveredAtOnceShowsNoSignOfWaiting(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	if said := rin.Try("say", "--to", "sam", "hello"); strings.Contains(said.Err, "Not connected") {
		t.Errorf("say gave %+v", said)
	}
	screen := rin.Open(phoneWidth, 24)
	screen.Type("one", term.Enter)
	sam.AwaitText("general", "one")
	screen.Type("two", term.Enter, term.CtrlX, "w")
	screen.Exit()
	if raw := screen.Raw(); strings.Contains(raw, "◌") || strings.Contains(raw, "waiting for") {
		t.Errorf("the terminal was sent %q", raw)
	}
}

func TestStoppingTheDaemonSaysWhatWaitsInEachTeam(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	goOffline(rin, sam)
	rin.Run("say", "--to", "sam", "see you")
	rin.Stop()
	rin.Net = nil // the daemon is a process from here on, which `daemon stop` can wait for
	rin.Run("team", "create", "side")
	if said := rin.Try("say", "a note in a team of one"); strings.Contains(said.Err, "Not connected") {
		t.Errorf("say gave %+v", said)
	}
	stopped := rin.Try("daemon", "stop")
	want := "Not delivered yet:\n  1 message (acme): waiting for sam\nDelivery needs this machine awake and its daemon running."
	if stopped.Code != 0 || stopped.Out != "" || !strings.HasPrefix(stopped.Err, want) {
		t.Errorf("daemon stop gave %+v", stopped)
	}
}

func TestAnotherMachineOfYoursPassesAMessageOn(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "rin-server")
	rin, sam, server := all[0], all[1], all[2]
	story.Team(rin, sam)
	server.Run("join", rin.Run("invite", "--device"))
	settle(rin, server, sam)
	goOffline(rin, sam)
	if said := rin.Try("say", "--to", "sam", "by the server"); !strings.Contains(said.Err, "Your machine rin-server can pass") {
		t.Errorf("say gave %+v", said)
	}
	if warning := api.UndeliveredWarning(t.Context(), rin.Client()); warning != "" {
		t.Errorf("with the server connected, quitting says %q", warning)
	}
	rin.Stop()
	sam.Start()
	sam.AwaitOutput("by the server", "read", "--to", "rin")
}

func TestAMessageSaysThatItIsInTheMailboxOrThatThatIsFull(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "kim")
	rin, sam, kim := all[0], all[1], all[2]
	story.Team(all...)
	rin.Run("mailbox", "on", "--quota", "1MB")
	story.Await(sam, func(m api.Mailbox) bool { return m.On && len(m.NoKey) == 0 }, "mailbox")
	goOffline(sam, kim)

	if said := sam.Try("say", "--to", "kim", "lunch?"); !strings.Contains(said.Err, "goes to the mailbox") {
		t.Errorf("say gave %+v", said)
	}
	if warning := api.UndeliveredWarning(t.Context(), sam.Client()); warning != "" {
		t.Errorf("with all in the mailbox, quitting says %q", warning)
	}
	screen := sam.Open(phoneWidth, 24)
	screen.Type(term.CtrlK, "kim", term.Enter)
	screen.See("lunch?", "◌ in the mailbox for kim")
	mailed := story.Rows[api.Message](sam, "read", "--to", "kim")[0]
	if mailed.Delivered || !mailed.InMailbox || !slices.Equal(mailed.MailedFor, []string{"kim"}) {
		t.Errorf("read gave %+v", mailed)
	}

	sam.Run("say", "--to", "kim", "--file", sam.Write("menu.txt", strings.Repeat("soup ", 400_000)), "the menu")
	screen.See("◌ in the mailbox for kim", "◌ the mailbox is full; waiting for kim")
	sam.AwaitOutput("1 message: in the mailbox for kim", "status")
	want := "Not delivered yet:\n  1 message: the mailbox is full; waiting for kim\n"
	if warning := api.UndeliveredWarning(t.Context(), sam.Client()); warning != want {
		t.Errorf("quitting says %q", warning)
	}
	kim.Start()
	screen.Gone("◌")
}
