package sessions_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

// inShop returns a machine whose client is in the folder of the space shop. It has the session 0000beef there, and 0000cafe elsewhere.
func inShop(t *testing.T) (m *harness.Machine, beef string) {
	m = harness.New(t)
	m.Client.Dir = m.Repository("shop")
	beef = m.AddSession("0000beef", m.Client.Dir, "fix the cache")
	m.AddSession("0000cafe", m.Repository("diary"), "my private cache")
	m.Run("space add shop .")
	return m, beef
}

func TestSessionsAreListedShownAndSent(t *testing.T) {
	m, beef := inShop(t)
	m.Expect("sessions", "0000beef", "fix the cache", "0000cafe")
	m.Expect("session show beef", "> fix the cache")
	m.Refuse("session show f00d", "no coding session has that id")
	m.Refuse("session steer beef try again", "that session is on this machine")
	if ids := harness.List(m, api.Complete, api.CompleteInput{Of: api.OfSession}); !slices.Contains(ids, "0000beef") {
		t.Errorf("a session is completed to %q", ids)
	}
	if !m.WalkSheets(api.SessionsSheet, "")[api.SessionSheet] {
		t.Error("the list leads to no session")
	}
	if sheet := m.Sheet(api.SessionSheet, "f00d"); !strings.Contains(sheet.Note, "not shared with you") {
		t.Errorf("an unknown session's sheet is %+v", sheet)
	}

	m.Refuse("session send f00d", "you can send only your own")
	m.Refuse("session send beef", "Send this to #shop, with 0 pictures?")
	if sent := m.Run("read"); strings.Contains(sent, "Coding session") {
		t.Errorf("it was sent unasked: %s", sent)
	}
	m.Choose(m.Sheet(api.SessionSheet, beef), "Send it to this conversation", "")
	m.Expect("read", "**Coding session:** fix the cache")
}

func TestSharingIsSetByWordsOrOnTheSheet(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Owner().Admit("theo")
	m.Expect("share", "seen by nobody, and may be steered by nobody")
	m.Refuse("share with sam", "begin with sessions or steer")
	m.Refuse("share steer with nobody", "nobody in the team is called")
	m.Expect("share steer with sam", "seen by sam, and may be steered by sam")
	m.Expect("share everyone", "seen by everyone but guests, and may be steered by sam")
	m.Expect("share off", "seen by nobody, and may be steered by nobody")

	sheet := m.Sheet(api.SessionsSheet, "")
	m.Choose(sheet, "Share them", "theo and sam")
	m.Expect("share", "theo", "sam", "steered by nobody")
	m.Choose(sheet, "Let someone steer", "theo")
	m.Expect("share", "steered by theo.")
}

func TestRecallStaysWithinTheProject(t *testing.T) {
	m, _ := inShop(t)
	m.Say("the cache is cold")
	private := harness.Call(m, api.Say, api.SayInput{Where: api.Where{Space: "general"}, Text: "a private cache"}).ID.String()
	agent := m.AsAgent("claude", "one")
	found := harness.List(agent, api.Recall, api.RecallInput{Query: "cache"})
	if len(found) != 2 {
		t.Fatalf("the agent recalls %+v", found)
	}
	for _, memory := range found {
		agent.Expect("recall --open "+memory.ID, "the cache")
	}
	agent.Refuse("recall --open "+private, "have no entry")
	agent.Refuse("recall --everywhere cache", "an agent recalls only its project")
	agent.Expect("recall private", "nothing with those words")
	m.Refuse("recall", "give either words, or --open")
	m.Expect("recall --everywhere private", "my private cache", "a private cache")
}

func TestAHooksEventIsKept(t *testing.T) {
	m, beef := inShop(t)
	harness.Call(m.AsAgent("claude", beef), api.SessionEvent, api.SessionHook{Event: "SessionStart", PID: os.Getpid(), Pane: "%7"})
	if kept := m.Read(".teamroom/sessions.json"); !strings.Contains(kept, beef) || !strings.Contains(kept, "%7") {
		t.Errorf("the reports are %s", kept)
	}
}

func TestConnectAsksAndCanBeUndone(t *testing.T) {
	m := harness.New(t)
	m.Refuse("connect", "none of claude, codex and gemini is on your PATH")

	// Only the file's name is looked for; it is never run.
	standIn := m.Write("bin/gemini", "#!/bin/sh\n")
	if err := os.Chmod(standIn, 0o700); err != nil {
		t.Fatal(err)
	}
	m.Client.Env = []string{"HOME=" + m.Home, "PATH=" + filepath.Dir(standIn)}
	// The project is the test's own, or a repository above the temporary folder would be taken for it.
	m.Client.Dir = m.Repository("shop")
	m.Refuse("connect", "Make these changes to 2 files?")
	m.Expect("connect --yes", "Connected gemini.", "An agent sees the space of its folder")
	if settings := m.Read(".gemini/settings.json"); !strings.Contains(settings, "teamroom") {
		t.Errorf("the settings are %s", settings)
	}
	m.Expect("connect", "Nothing needs to change.")
	m.Expect("connect --undo --yes", "Changed ")
	m.Expect("connect --undo", "Nothing needs to change.")
}
