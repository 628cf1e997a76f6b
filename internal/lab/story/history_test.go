package story_test

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

var slackExport = map[string]string{
	"users.json":    `[{"id":"U1","name":"samuel","profile":{"email":"SAM@example.com"}},{"id":"U2","name":"rin","profile":{}}]`,
	"channels.json": `[{"id":"C1","name":"general"},{"id":"C2","name":"ops","purpose":{"value":"Keeping it up"}},{"id":"C3","name":"../outside"}]`,
	"groups.json":   `[{"id":"G1","name":"hiring"}]`,
	"dms.json":      `[{"id":"D1","members":["U1","U2"]}]`,
	"general/2020-02-03.json": `[
		{"ts":"1580720000.000100","user":"U2","subtype":"channel_join","text":"<@U2> has joined"},
		{"ts":"1580720400.000200","user":"U2","text":"*hi* <@U1>, a &lt; b in <#C2|ops>: <https://example.com/?a=1&amp;b=2|the plan> :tada:","edited":{},
		 "reactions":[{"name":"+1::skin-tone-2","users":["U1"]}],"files":[{"name":"plan.pdf","permalink":"https://example.com/plan.pdf"}]}]`,
	"general/2020-02-04.json": `[{"ts":"1580806800.000300","thread_ts":"1580720400.000200","user":"U1","text":"<!here> a reply"}]`,
	"general/2020-02-05.json": "[\n{\"ts\":",
	"general/2020-02-06.json": `[{"ts":"1580980000.0","thread_ts":"1580890000.0","user":"U1","text":"a later reply"}]`,
	"ops/2020-02-03.json":     `[{"ts":"1580720500.0","subtype":"bot_message","username":"deploybot","text":"","attachments":[{"text":"deployed"},{"text":"<b>"}]}]`,
	"hiring/2020-02-03.json":  `[{"ts":"1580720600.0","user":"U2","text":"a private salary"}]`,
	"D1/2020-02-03.json":      `[{"ts":"1580720700.0","user":"U1","text":"a private word"}]`,
	"../outside/x.json":       `[{"ts":"1580720800.0","text":"from outside"}]`,
}

func TestImportingSlackAndExporting(t *testing.T) {
	rin, sam := pair(t)
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(slackExport)) {
		crew.Must(crew.Must(w.Create(name))(t).Write([]byte(slackExport[name])))(t)
		rin.Write("unpacked/export/"+name, slackExport[name])
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	imported := func(path string) api.Imported {
		counts, _ := importPath(t, rin, path) // it fails while a day cannot be read
		return counts
	}
	if got := imported(rin.Write("export.zip", packed.String())); got.Messages != 5 || got.Replies != 1 || got.Skipped["joins, leaves and other notices"] != 1 ||
		len(got.Broken) != 2 || !strings.Contains(got.Broken[1], "general/2020-02-05.json: line 2") {
		t.Errorf("imported %+v", got)
	}
	if got := imported("unpacked/export"); got.Messages+got.Spaces != 0 || got.Present != 5 {
		t.Errorf("a second run gave %+v", got)
	}
	rin.Write("unpacked/export/general/2020-02-05.json", `[{"ts":"1580890000.0","user":"U1","text":"mended"}]`)
	if got := imported("unpacked/export"); got.Messages != 2 || got.Replies != 1 {
		t.Errorf("once mended: %+v", got)
	}
	rin.Refused("neither a folder nor a whole zip", "import", "slack", rin.Write("cut.zip", packed.String()[:200]))

	sam.AwaitText("ops", "deployed")
	root, reply := sam.AwaitText("general", "the plan"), sam.AwaitText("general", "a reply")
	if want := "**hi** @sam, a < b in #ops: [the plan](https://example.com/?a=1&b=2) 🎉\n📎 [plan.pdf](https://example.com/plan.pdf)"; root.Text != want ||
		root.Author != "rin-slack" || root.ImportedBy != "rin" || !root.Edited || root.Time.Unix() != 1580720400 || !slices.Equal(root.Reactions["👍"], []string{"sam"}) {
		t.Errorf("got %+v", root)
	}
	if reply.Thread != root.ID || reply.Author != "sam" || reply.Unread || sam.Run("inbox") != "" {
		t.Errorf("got %+v", reply)
	}
	if len(story.Rows[api.Hit](rin, "search", "private")) != 2 || sam.Holds("a private") || sam.Holds("hiring") {
		t.Error("private talk is not with the importer alone")
	}

	rin.Run("say", "--file", rin.Write("notes.txt", "attached"), "with a file")
	sam.AwaitText("general", "with a file")
	sam.Run("export", "out")
	var all strings.Builder
	if err := filepath.WalkDir(filepath.Join(sam.Home, "out"), func(path string, _ os.DirEntry, err error) error {
		raw, _ := os.ReadFile(path)
		all.WriteString(filepath.Base(path) + "\n" + string(raw))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"general.md\n", ".jsonl\n", "deployed\n<b>", "notes.txt\nattached"} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("the export lacks %q:\n%s", want, all.String())
		}
	}
	sam.Refused("empty", "export", "out")
}
