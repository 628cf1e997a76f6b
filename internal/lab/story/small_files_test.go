package story_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
)

// sendFile returns the id of a message with a file.
func sendFile(m *story.Machine, content string) string {
	return m.Run("say", "--file", m.Write("sent.txt", content))
}

func hasCopy(m *story.Machine, content string) bool {
	paths, _ := filepath.Glob(m.State("data", "*", "files", "*"))
	return slices.ContainsFunc(paths, func(path string) bool {
		held, _ := os.ReadFile(path) // it may have been dropped since
		return filepath.Ext(path) == "" && string(held) == content
	})
}

func awaitCopy(t *testing.T, m *story.Machine, content string) {
	t.Helper()
	await.That(t, m.Name+"'s copy", func() bool { return hasCopy(m, content) })
}

func expectFile(t *testing.T, m *story.Machine, id, content string) {
	t.Helper()
	if got := tryGet(t, m, id); got.Out != content {
		t.Errorf("%s got %.200v", m.Name, got)
	}
}

func TestASmallFileOpensAfterItsSenderHasLeft(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(all...)
	theo.Stop()
	id := sendFile(rin, "hello\n")
	awaitCopy(t, sam, "hello\n")
	rin.Stop()
	sam.AwaitPresence("rin", api.Offline)
	expectFile(t, sam, id, "hello\n")

	// theo was away, and gets it from sam.
	theo.Start()
	awaitCopy(t, theo, "hello\n")
	sam.Stop()
	expectFile(t, theo, id, "hello\n")

	rin.Start()
	rin.Run("delete", id, "--yes")
	await.That(t, "the copy to be deleted", func() bool { return !hasCopy(theo, "hello\n") })
}

func TestANewcomerFetchesOnlyWhatIsSentAfterTheyJoin(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Run("init", "--team-name", "acme")
	before := sendFile(rin, "before")
	sam.Run("join", rin.Run("invite", "sam"))
	sam.AwaitOutput(before[:8], "read")
	sendFile(rin, "after")
	awaitCopy(t, sam, "after")
	sam.AwaitOutput("files: small files from other machines take 4 KB of 1.0 GB", "doctor")
	if hasCopy(sam, "before") {
		t.Error("sam fetched a file of the past")
	}
	expectFile(t, sam, before, "before")
}

func TestSmallFilesKeepToTheirBudget(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(all...)
	sam.Refused("such as 500MB", "config", "file_budget", "500")
	sam.Run("config", "file_budget", "1", "MB")
	content := func(letter string) string { return strings.Repeat(letter, 400_000) }
	backup := filepath.Join(t.TempDir(), "backup.zip")

	var ids []string
	for _, letter := range []string{"a", "b", "c"} {
		sam.Run("backup", backup)
		ids = append(ids, sendFile(rin, content(letter)))
		awaitCopy(t, sam, content(letter))
	}
	sam.Run("verify")
	sam.Run("backup", backup)
	if hasCopy(sam, content("a")) || !hasCopy(sam, content("b")) {
		t.Fatal("the oldest copy was to go, and no other")
	}

	// With their sender away, either copy may be the last.
	rin.Stop()
	sam.AwaitPresence("rin", api.Offline)
	sendFile(theo, content("d"))
	sam.AwaitOutput("take 803 KB of 1.0 MB, with 1 not yet fetched; no more fit", "doctor")

	// Nor does it help that theo has them too, once the sender's machine has lost one.
	copies, _ := filepath.Glob(rin.State("data", "*", "files", "*"))
	for _, path := range copies {
		if held, _ := os.ReadFile(path); string(held) == content("b") {
			rewrite(t, path, replaceText("bbb", "bxb"))
		}
	}
	rin.Start()
	awaitCopy(t, sam, content("d"))
	if !hasCopy(sam, content("b")) || hasCopy(sam, content("c")) {
		t.Error("the copy that its sender has whole was to go, and no other")
	}
	expectFile(t, sam, ids[0], content("a"))

	sam.Run("config", "file_budget", "0")
	last := sendFile(rin, "unasked")
	awaitCopy(t, theo, "unasked")
	sam.AwaitOutput(last[:8], "read")
	sam.AwaitOutput("fetched only when you open it", "doctor")
	if hasCopy(sam, "unasked") {
		t.Error("a file was fetched with no budget")
	}
}

func TestASmallFileWaitsForTheEndOfACall(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	story.Team(all...)
	sam.Run("call")
	id := sendFile(rin, "the agenda")
	awaitCopy(t, theo, "the agenda")
	sam.AwaitOutput(id[:8], "read")
	if hasCopy(sam, "the agenda") {
		t.Error("sam fetched a file during the call")
	}
	sam.Run("call", "end", "--yes")
	awaitCopy(t, sam, "the agenda")
}
