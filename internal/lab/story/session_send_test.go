package story_test

import (
	"os"
	"path/filepath"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
)

const (
	transcriptPath = ".claude/projects/x/00000000-0000-0000-0000-00000000beef.jsonl"
	transcript     = `{"type":"user","cwd":"/weather","message":{"content":[{"text":"what is this"},{"type":"image","source":{"type":"base64","media_type":"image/gif","data":"R0lGODlhAQABAAAAACw="}}]}}
{"type":"assistant","message":{"content":[{"text":"A dot."}]}}
`
)

func TestASessionIsSentWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Write(transcriptPath, transcript)
	rin.Start()
	// A file in the place of the attachments' folder makes storing the picture fail.
	folder := filepath.Join(filepath.Dir(rin.Store()), "files")
	if err := os.WriteFile(folder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if r := rin.Try("session", "send", "--yes", "beef"); r.Code != 1 || rin.Run("read", "--all") != "" {
		t.Fatalf("it gave %+v, and #general has %q", r, rin.Run("read", "--all"))
	}
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}

	yes := asked(t, rin, "A dot.", "session", "send", "beef")
	rin.Write(transcriptPath, transcript+`{"type":"user","message":{"content":"salary numbers"}}`+"\n")
	yes = asked(t, rin, "salary numbers", "session", "send", "beef", yes)
	root := rin.Run("session", "send", "beef", yes)
	if thread := story.Rows[api.Message](rin, "read", "--thread", root); len(thread) != 3 || len(thread[1].Files) != 1 {
		t.Errorf("the thread is %+v", thread)
	}
}
