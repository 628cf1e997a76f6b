//go:build e2e && linux

package e2e

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

var newFixture = flag.String("fixture", "", "keep what this build writes as the fixture of a `version`")

// In these commands, THREAD is the id of the thread in which the agent worked.
var fixtureCommands = []string{
	"read --all --space general", "read --all --space core", "read --all --space weather", "read --all --to sam",
	"pins --space general", "saved", "search gusts", "audit", "groups", "switches", "snippets", "models", "hook list",
	"config keywords", "config theme", "config quiet_hours", "config file_budget", "self show SNIPPETS.md",
	"work --all", "comment THREAD", "trace THREAD", "log THREAD", "diff THREAD", "profile", "profile sam", "remind list", "mailbox",
}

// changesByItself lists the fields of a command's rows that follow the clock.
var changesByItself = map[string][]string{
	"remind list": {"time", "when"},
	"profile":     {"local_time"},
	"profile sam": {"local_time"},
}

func TestWhatThisBuildStoresMakesAFixture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fixture.zip")
	if *newFixture != "" {
		path = story.Source("internal/lab/story/testdata/stored/" + *newFixture + ".zip")
	}
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	rin.InUTC()
	sam.InUTC()
	scripted := sam.InstallClaude()
	sam.Run("space", "add", "weather", sam.Repo("weather"))
	story.Team(sam.Machine, rin.Machine)
	sam.Run("admin", "rin", "--yes")
	allow(t, sam)
	thread := storeWork(rin, scripted)
	storeTalk(rin, sam)
	sam.Stop()
	rin.Stop()

	rin.Env = rin.Env.With("TEAMROOM_OFFLINE=1")
	printed := story.Printed{}
	for _, command := range fixtureCommands {
		words := strings.ReplaceAll(command, "THREAD", thread)
		printed[words] = rin.Record(words)[words]
		if len(printed[words]) == 0 {
			t.Errorf("%s prints nothing", command)
		}
		for _, row := range printed[words] {
			for _, field := range changesByItself[command] {
				delete(row, field)
			}
		}
	}
	rin.Run("vacuum")
	backup := filepath.Join(t.TempDir(), story.FixtureBackup)
	rin.Run("backup", backup)
	rin.Stop()
	rin.Write(".teamroom/"+story.FixtureRecord, string(crew.Must(json.Marshal(printed))(t)))
	rin.Write(".teamroom/"+story.FixtureBackup, string(crew.Must(os.ReadFile(backup))(t)))
	writeFixture(t, rin.Machine, path)
	story.CheckFixture(t, path)
}

// storeWork has rin take sam's agent through a question, a plan, a steered turn and a review, and returns the thread.
func storeWork(rin story.Hosted, scripted *model.Model) (thread string) {
	rin.AwaitOutput("claude", "agents")
	story.Await(rin.Machine, func(s api.Space) bool { return s.Name == "weather" }, "space", "list")
	scripted.Play(claudeDialect.askUnit, claudeDialect.plan("1. Add a line."))
	thread = rin.Run("say", "--space", "weather", "--plan", "@sam.claude show gusts")
	awaitWords(rin, thread, "Which unit?")
	rin.Run("say", "--thread", thread, "2")
	awaitWords(rin, thread, "1. Add a line.")

	scripted.Play(write("card.txt", "wind\ngusts\n"), model.Say("Gusts show.").If("two lines will do"))
	scripted.Improvise(func(string) model.Step { return model.Run("sleep 0.2") })
	rin.Run("approve", thread)
	awaitStep(rin.Machine, "sleep")
	rin.Run("say", "--thread", thread, "two lines will do")
	awaitWork(rin, thread, api.WorkReady, 1)

	scripted.Play(model.Run("echo knots >>card.txt"), model.Say("The unit is named."))
	rin.Run("comment", thread, "card.txt:2", "Name the unit")
	rin.Run("fix", thread)
	awaitWords(rin, thread, "The unit is named.")
	awaitWork(rin, thread, api.WorkReady, 1)
	settled := story.Rows[api.Comment](rin.Machine, "comment", thread, "card.txt:1", "Is this needed?")[0]
	rin.Run("comment", settled.ID.String(), "--resolve")
	rin.Run("comment", thread, "card.txt:3", "Spell it out")
	rin.Run("approve", thread)
	// These fetch the diffs and the logs while sam is online.
	rin.Run("diff", thread)
	rin.Run("log", thread)
	return thread
}

// storeTalk has rin use the rest of what a store and the settings can hold.
func storeTalk(rin, sam story.Hosted) {
	first := rin.Run("say", "--space", "general", "gusts at noon")
	rin.Write("notes.txt", "kept")
	rin.Write(".teamroom/self/keys.yaml", "jump: [ctrl+o, cmd+k]\n")
	rin.Shell(strings.ReplaceAll(`
		teamroom edit ID gusts at one; teamroom react ID tada; teamroom pin ID; teamroom save ID; teamroom say --thread ID 'a reply'
		teamroom say --thread ID --broadcast 'for all'; teamroom say --quote ID 'as I said'; teamroom forward ID @sam have a look
		teamroom delete $(teamroom say 'a mistake') --yes; teamroom say --file notes.txt the notes
		teamroom vote $(teamroom poll 'Lunch? | yes | no') yes
		teamroom space create --private core; teamroom say --space core 'in private'; teamroom dm sam 'for you'
		teamroom topic --space general weather; teamroom group builders sam; teamroom switch members invite on; teamroom hook make deploy
		teamroom config keywords gusts; teamroom config theme paper; teamroom snippet thanks Thank you.
		teamroom config quiet_hours 'sat, sun'; teamroom config file_budget 200MB; teamroom profile --name 'Rin T'
		teamroom remind me every weekday at 9:00 to read the alerts; teamroom mailbox on
		teamroom endpoint add local http://127.0.0.1:1/v1 --model small`, "ID", first))
	sam.AwaitText("general", "the team's mailbox")
	sam.Run("react", first, "tada")
	sam.Run("profile", "--name", "Sam O")
	sam.Run("mailbox", "off", "--me")
	sam.Run("say", "--space", "general", "@rin not yet read")
	general := rin.AwaitText("general", "not yet read").SpaceID
	story.Await(rin.Machine, func(box api.Mailbox) bool { return len(box.OptedOut) == 1 && len(box.Sent) == 0 }, "mailbox")
	story.Call(rin.Machine, api.Arrange, api.Arrangement{Folded: map[string]bool{"Agents": true}})
	story.Call(rin.Machine, api.KeepDraft, api.Draft{Place: api.Place{Space: general}, Text: "a draft"})
}

// writeFixture zips a stopped machine's state, less its logs and locks. It never writes over a fixture.
func writeFixture(t *testing.T, m *story.Machine, path string) {
	for _, entry := range crew.Must(os.ReadDir(m.State()))(t) {
		if slices.Contains([]string{"data", "self", story.FixtureRecord, story.FixtureBackup}, entry.Name()) {
			continue
		}
		if err := os.RemoveAll(m.State(entry.Name())); err != nil {
			t.Fatal(err)
		}
	}
	// Every path of the story's machines has the test's name in it.
	for _, local := range []string{"TestWhatThisBuild", filepath.Dir(story.Binary()), story.Source(".")} {
		if names := m.Find(".teamroom", local); len(names) > 0 {
			t.Errorf("%q is in %v", local, names)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	file := crew.Must(os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644))(t)
	archive := zip.NewWriter(file)
	if err := errors.Join(archive.AddFS(os.DirFS(m.State())), archive.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
}
