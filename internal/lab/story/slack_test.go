package story_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
)

// importExport writes some files of an export and imports it. It returns the counts and the exit status.
func importExport(t *testing.T, m *story.Machine, files map[string]string) (api.Imported, int) {
	t.Helper()
	for name, content := range files {
		m.Write("export/"+name, content)
	}
	return importPath(t, m, "export")
}

func importPath(t *testing.T, m *story.Machine, path string) (api.Imported, int) {
	t.Helper()
	result := m.Try("import", "slack", path, "--json")
	var counts api.Imported
	if err := json.Unmarshal([]byte(result.Out), &counts); err != nil {
		t.Fatalf("%v in %+v", err, result)
	}
	return counts, result.Code
}

// said returns a space's messages as "author: text".
func said(m *story.Machine, space string) (lines []string) {
	for _, message := range story.Rows[api.Message](m, "read", "--space", space) {
		lines = append(lines, message.Author+": "+message.Text)
	}
	return lines
}

func TestAnImportKeepsWritersPinsAndArchiving(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	counts, code := importExport(t, rin, map[string]string{
		"users.json": `[{"id":"U1","name":"alex.a","profile":{"display_name":"Alex"}},{"id":"U2","name":"alex.b","profile":{"display_name":"alex"}},
			{"id":"U3","name":"deploys","profile":{"bot_id":"B1"}}]`,
		"channels.json": `[{"id":"C1","name":"caf\u00e9","is_archived":true,"pins":[{"id":"2.0"}]},{"id":"C2","name":"general","is_archived":true}]`,
		"cafe\u0301/1.json": `[{"ts":"1.0","user":"U1","text":"one","pinned_to":["C1"]},{"ts":"2.0","user":"U2","text":"two"},
			{"ts":"3.0","bot_id":"B1","text":"three"},{"ts":"4.0","user":"W9","files":[{"mode":"hidden_by_limit"}]},
			{"ts":"5.0","user":"W9","user_profile":{"name":"guest"},"text":"five"},{"ts":"6.0","subtype":"file_comment","comment":{"user":"U2"},"text":"six"},
			{"ts":"8.0","thread_ts":"7.0","user":"U1","text":"a reply that stands first"}]`,
		"cafe\u0301/2.json": `[{"ts":"7.0","user":"U1","text":"sevn"},{"ts":"9.0","subtype":"message_changed","message":{"ts":"7.0","user":"U1","text":"seven"}}]`,
		"general/1.json":    `[{"ts":"1.0","user":"U1","text":"` + strings.Repeat("語", 30_000) + `"}]`,
	})
	if code != 0 || counts.Messages != 10 || counts.Replies != 1 || counts.Pins != 2 || counts.Archived != 1 {
		t.Errorf("exit %d with %+v", code, counts)
	}
	got := said(rin, "café")
	for _, want := range []string{"Alex: one", "alex-b: two", "deploys: three", "guest: 📎 (a file that Slack has hidden)", "guest: five", "alex-b: six", "Alex: seven"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
	if n := strings.Count(strings.Join(said(rin, "general"), ""), "語"); n != 30_000 {
		t.Errorf("%d characters of the long message came", n)
	}
	rin.Refused("archived", "say", "--space", "café", "hello")
	rin.Run("say", "--space", "general", "the team's own space stays open")

	rin.Run("unarchive", "café")
	first := story.Rows[api.Message](rin, "read", "--space", "café")[0]
	if !first.Pinned {
		t.Errorf("not pinned: %+v", first)
	}
	rin.Run("pin", "--remove", first.ID.String())
	if counts, code = importExport(t, rin, nil); code != 0 || counts.Present != 10 || counts.Messages+counts.Completed+counts.Pins+counts.Archived != 0 {
		t.Errorf("a second run gave exit %d with %+v", code, counts)
	}
}

func TestAnImportedWriterIsKnownToASearchThatFindsNothing(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	importExport(t, rin, map[string]string{
		"users.json":     `[{"id":"U1","name":"alex"}]`,
		"channels.json":  `[{"id":"C1","name":"general"}]`,
		"general/1.json": `[{"ts":"1.0","user":"U1","text":"gusts"}]`,
	})
	if got := rin.Try("search", "hail", "from:alex"); got.Code != 0 || got.Out != "" {
		t.Errorf("a search of an imported writer's messages gave %+v", got)
	}
	if got := rin.Try("search", "gusts", "from:alix"); got.Code != 1 || !strings.Contains(got.Err, "from:alix is not anyone") {
		t.Errorf("a search with a mistyped writer gave %+v", got)
	}
}

func TestAnImportTakesEveryWorkspaceOfAGrid(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	day := func(text string) string { return `[{"ts":"1.0","user":"U1","text":"` + text + `"}]` }
	counts, code := importExport(t, rin, map[string]string{
		"org_users.json": `[{"id":"U1","name":"ann"}]`, "dms.json": `[{"id":"D1","members":["U1"]}]`, "D1/1.json": day("direct"),
		"teams/north/channels.json": `[{"id":"C1","name":"builds"},{"id":"C3","name":"both"}]`, "teams/north/builds/1.json": day("north"),
		"teams/south/channels.json": `[{"id":"C2","name":"builds"},{"id":"C3","name":"both"}]`, "teams/south/builds/1.json": day("south"),
		"teams/north/both/1.json": day("shared"), "teams/south/both/1.json": day("shared"),
	})
	got := slices.Concat(said(rin, "builds"), said(rin, "builds-south"), said(rin, "both"), said(rin, "dm-ann"))
	if code != 0 || !slices.Equal(got, []string{"ann: north", "ann: south", "ann: shared", "ann: direct"}) {
		t.Errorf("exit %d with %+v, and %q", code, counts, got)
	}
}

func TestAnImportFailsOverWhatItCannotRead(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	counts, code := importExport(t, rin, map[string]string{
		"channels.json":    `[{"id":"C1","name":"ops","is_archived":true}]`,
		"ops/1.json":       "[\n" + `{"ts":"1.0","text":"read"},` + "\n" + `{"ts":"2.0","files":7}]`,
		"ops/2.json":       "[\n" + `{"ts":"3.0",` + "\n" + `"text":oops}]`,
		"ops/3.json":       "[" + strings.Repeat("{},", 100_000) + "{}]",
		"ops/4.json":       `[{"ts":"4.0","blocks":[` + strings.Repeat("{},", 30_000) + "{}]}]",
		"ops/5.json":       `[{"ts":"5.0","text":"` + strings.Repeat("x", 5<<20) + `"}]`,
		"ops/6.json":       `[] []`,
		"ops/7.json":       "",
		"dms.json":         "null",
		"groups.json":      "",
		"stray/1.json":     `[]`,
		"teams/x/a/1.json": `[]`,
	})
	if code != 1 || counts.Messages != 1 || counts.Archived != 0 {
		t.Errorf("exit %d with %+v", code, counts)
	}
	for _, want := range []string{
		"ops/1.json: line 3: its files cannot be a JSON number", "ops/2.json: line 3: invalid character", "ops/3.json: line 1: a message has no time",
		"ops/4.json: line 1: it has more than 50000 values", "ops/5.json: line 1: an entry is larger than 4 MiB", "ops/6.json: line 1: there is more",
		"ops/7.json: it is empty", "stray: no list", "teams/x: it has no channels.json",
	} {
		if !strings.Contains(strings.Join(counts.Broken, "\n"), want) {
			t.Errorf("%q is not in %q", want, counts.Broken)
		}
	}
	rin.Write("export/users.json", "["+strings.Repeat("{},", 200_000)+"{}]")
	rin.Refused("users.json: it has more than 200000 entries", "import", "slack", "export")
}

// It runs alone, as another test's daemon could take the hooks' port.
func TestAHookTakesJSONThatAScriptPutTogether(t *testing.T) {
	rin := story.Alone(t, "rin")
	hook := rin.Run("hook", "make", "ci", "--space", "general")
	for _, c := range []struct{ kind, body, want string }{
		{asJSON, "{\"text\": \"Disk is full\n\ton one\"}", "Disk is full\n\ton one"},
		{asForm, "payload={\"text\": \"93%;\nfull\"}", "93%;\nfull"},
		{asJSON, `{"attachments": [{"title": "Site is down", "text": "a,]",},]}`, "Site is down\na,]"},
		{asJSON, `{'text': 'it\'s "done"'}`, `it's "done"`},
		{asJSON, `{"text": "C:\users\x \u00e9"}`, `C:\users\x é`},
		{asJSON, `{"text": 42}`, "42"},
		{asJSON, `{"attachments": [{"title": "Load", "title_link": "/#/alerts", "image_url": "https://example.com/load.png"}]}`, "Load\nhttps://example.com/load.png"},
	} {
		answer := post(t, hook, c.kind, c.body)
		if posted := said(rin, "general"); answer != "200 ok" || posted[len(posted)-1] != "rin·ci: "+c.want {
			t.Errorf("%q got %s, and the space has %q", c.body, answer, posted)
		}
	}
	for _, body := range []string{
		`{"text":"x","blocks":[` + strings.Repeat("{},", 30_000) + `{}]}`,
		`{"text":"x","blocks":` + strings.Repeat("[", 100_000),
	} {
		if answer := post(t, hook, asJSON, body); answer != "413 msg_too_long" {
			t.Errorf("%.40q got %s", body, answer)
		}
	}
}

func TestScriptsOfOneTitleAreToldApart(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	const script = "#!/bin/sh\n# @raycast.title %s\n# @raycast.mode compact\n# @raycast.packageName %s\necho %s"
	rin.Write("a/up.sh", fmt.Sprintf(script, "Connect", "Home", "first"))
	rin.Write("b/up.sh", fmt.Sprintf(script, "Connect", "Work", "second"))
	rin.Write("b/vpn.sh", fmt.Sprintf(script, "Connect", "Work", "third"))
	rin.Write("b/w.sh", fmt.Sprintf(script, "VPN", "Work", "fourth"))
	rin.Run("script", "add", "a")
	rin.Run("script", "add", "b")
	for name, want := range map[string]string{"connect": "first", "work-connect": "second", "b-vpn": "third", "vpn": "fourth"} {
		if got := rin.Run("script", "run", name); got != want {
			t.Errorf("%s ran the %s", name, got)
		}
	}
	if listed := rin.Run("script", "list"); !strings.Contains(listed, "Connect (Home)") {
		t.Errorf("the list is\n%s", listed)
	}
	rin.Refused("connect, work-connect", "script", "run", "up")
}

func TestCostlyYAMLIsRefused(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	for want, content := range map[string]string{
		"nested at most 16 deep": "a: " + strings.Repeat("[", 2000),
		"at most 64 KiB":         strings.Repeat("# a\n", 20_000),
		"at most 16 aliases":     "a: &a [x]\nb: [" + strings.Repeat("*a, ", 20) + "x]",
	} {
		rin.Write(".teamroom/self/config.yaml", content)
		rin.Refused(want, "config", "previews", "off")
		rin.Write(".teamroom/self/models.yaml", content)
		rin.AwaitOutput("models.yaml, ", "status")
		rin.Write("app/app.yaml", content)
		rin.Refused(want, "app", "install", "app", "--yes")
	}
}
