package story_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
)

var newFixture = flag.String("fixture", "", "keep what this build writes as the fixture of a `version`")

// recorded is the file in a fixture that has what each of these commands printed.
const recorded = "recorded.json"

var fixtureCommands = []string{
	"read --all --space general", "read --all --space core", "read --all --space weather", "read --all --to sam", "pins --space general", "saved", "search gusts",
	"audit", "groups", "switches", "snippets", "models", "hook list", "config keywords", "config theme", "self show SNIPPETS.md",
}

type rows []map[string]json.RawMessage

func inUTC(m *story.Machine) *story.Machine {
	m.Env = m.Env.With("TZ=UTC")
	return m
}

// A later version may add fields to a row, and may lose or change none.
func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	if *newFixture != "" {
		writeFixture(t, "testdata/stored/"+*newFixture+".zip")
	}
	paths, _ := filepath.Glob("testdata/stored/*.zip")
	if len(paths) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, path := range paths {
		rin, archive := inUTC(story.Alone(t, "rin")), crew.Must(zip.OpenReader(path))(t)
		var then map[string]rows
		if err := errors.Join(os.Mkdir(rin.State(), 0o700), os.CopyFS(rin.State(), archive), archive.Close(), json.Unmarshal([]byte(rin.Read(".teamroom/"+recorded)), &then)); err != nil {
			t.Fatal(err)
		}
		for command, was := range then {
			now := story.Rows[map[string]json.RawMessage](rin, strings.Fields(command)...)
			if len(now) != len(was) {
				t.Fatalf("%s: %s gave %d rows, and gives %d", path, command, len(was), len(now))
			}
			for i, row := range was {
				for field, value := range row {
					if again := crew.Must(json.Marshal(now[i][field]))(t); string(again) != string(value) {
						t.Errorf("%s: %s gave %s %s, and gives %s", path, command, field, value, again)
					}
				}
			}
		}
		if rin.Run("get", rin.AwaitText("general", "the notes").ID.String()); rin.Read("notes.txt") != "kept" {
			t.Errorf("%s: the file is lost", path)
		}
		rin.Open(100, 30).See("a draft")
		rin.Run("say", "and on")
		if rin.Run("verify"); strings.Contains(rin.Run("status"), ".yaml") {
			t.Errorf("%s: the settings have a problem:\n%s", path, rin.Run("status"))
		}
		rin.Stop()
	}
}

func writeFixture(t *testing.T, path string) {
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	staffed(sam).Play(model.Say("The manual is up to date."))
	rin.AwaitOutput("scribe", "specialists")
	rin.Run("ask", "--space", "weather", "@scribe", "how is the manual?")
	first := rin.Run("say", "gusts at noon")
	rin.Write("notes.txt", "kept")
	rin.Write(".teamroom/self/keys.yaml", "jump: [ctrl+o, cmd+k]\n")
	rin.Shell(strings.ReplaceAll(`
		teamroom edit ID gusts at one; teamroom react ID tada; teamroom pin ID; teamroom save ID; teamroom say --thread ID 'a reply'
		teamroom delete $(teamroom say 'a mistake') --yes; teamroom say --file notes.txt the notes; teamroom vote $(teamroom poll 'Lunch? | yes | no') yes
		teamroom space create --private core; teamroom say --space core 'in private'; teamroom dm sam 'for you'; teamroom topic --space general weather
		teamroom group builders sam; teamroom switch members invite on; teamroom hook make deploy
		teamroom config keywords gusts; teamroom config theme paper; teamroom snippet thanks Thank you.
		teamroom endpoint add local http://127.0.0.1:1/v1 --model small`, "ID", first))
	sam.AwaitText("general", "Lunch?")
	sam.Run("react", first, "tada")
	sam.Run("say", "@rin not yet read")
	rin.AwaitText("general", "not yet read")
	story.Call(rin, api.KeepDraft, api.Draft{Place: api.Place{Space: rin.AwaitText("general", "gusts").SpaceID}, Text: "a draft"})
	rin.Stop()
	rin.Net = nil
	printed := map[string]rows{}
	for _, command := range fixtureCommands {
		printed[command] = story.Rows[map[string]json.RawMessage](inUTC(rin), strings.Fields(command)...)
	}
	rin.Run("vacuum")
	rin.Stop()
	rin.Write(".teamroom/"+recorded, string(crew.Must(json.Marshal(printed))(t)))
	for _, entry := range crew.Must(os.ReadDir(rin.State()))(t) {
		if name := entry.Name(); name != "data" && name != "self" && name != recorded {
			_ = os.RemoveAll(rin.State(name)) // logs and locks
		}
	}
	// A fixture is never written over.
	file := crew.Must(os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644))(t)
	archive := zip.NewWriter(file)
	if err := errors.Join(archive.AddFS(os.DirFS(rin.State())), archive.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
}
