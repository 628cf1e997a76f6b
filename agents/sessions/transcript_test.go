package sessions_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/sessions"
)

func TestATurnHasWhatWasTypedAndNoContentsOrFolders(t *testing.T) {
	home := t.TempDir()
	rows := `{"type":"user","cwd":"$HOME/weather","message":{"content":[{"text":"<system-reminder>CANARY</system-reminder>"},{"text":"<b>x</b> in $HOME/weather/a.html"}]}}
{"type":"user","message":{"content":"<bash-stdout>CANARY</bash-stdout>"}}
{"type":"assistant","message":{"content":[{"text":"As in $HOME/weather2."},{"name":"Bash","input":{"command":"cd $HOME/weather && echo CANARY >.env"}},` +
		`{"name":"Bash","input":{"command":"sed -i 's/a/CANARY/' x"}},{"name":"Bash","input":{"command":"KEY=CANARY make"}},{"name":"Bash","input":{"command":"go test ./..."}}]}}
`
	path := filepath.Join(home, ".claude/projects/x/00000000-0000-0000-0000-00000000beef.jsonl")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(strings.ReplaceAll(rows, "$HOME", home)), 0o600)); err != nil {
		t.Fatal(err)
	}
	s := sessions.NewLocal([]string{"HOME=" + home}, home+"/state").All()[0]
	got := append([]string{s.Title, s.Turns[0].Answer}, s.Turns[0].Steps...)
	want := []string{"<b>x</b> in ./a.html", "As in ~/weather2.", "Running cd . && echo …", "Running sed -i …", "Running KEY …", "Running go test ./..."}
	if !slices.Equal(got, want) || len(s.Turns) != 1 {
		t.Errorf("of %d turns, the first has %q", len(s.Turns), got)
	}
}
