package scripts_test

import (
	"os"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func writeScript(t *testing.T, m *harness.Machine, title, rest string) {
	t.Helper()
	path := m.Write("scripts/"+title+".sh", "#!/bin/sh\n# @raycast.title "+title+"\n# @raycast.mode compact\n"+rest)
	if err := os.Chmod(path, 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestAScriptIsACommandWhileItsFolderIsAdded(t *testing.T) {
	m := harness.New(t)
	writeScript(t, m, "greet", "# @raycast.argument1 {\"placeholder\": \"name\"}\necho first\necho \"Hello, $1\"\n")
	writeScript(t, m, "wipe", "# @raycast.needsConfirmation true\n")
	m.Write("scripts/readme.txt", "words")

	m.Refuse("script add nowhere", "there is no folder")
	m.Expect("script add scripts", "greet", "readme.txt: it has no line `# @raycast.title TITLE`")
	m.Expect("script run greet sam", "Hello, sam")
	m.Refuse("script run greet", "greet takes NAME")
	m.Refuse("script run wipe", `Run "wipe"?`)
	if got := harness.Labels(m.Sheet(api.ScriptsSheet, "")); got != "/greet NAME | /wipe  | Left out | " {
		t.Errorf("the sheet has %q", got)
	}

	m.Expect("script remove scripts", "no longer commands")
	m.Refuse("script remove scripts", "not among the folders")
	m.Refuse("script run greet sam", "there is no script")
}

func TestAScriptTakesNoCommandsName(t *testing.T) {
	m := harness.New(t)
	writeScript(t, m, "mute", "")
	writeScript(t, m, "my-mute", "")
	m.Run("script add scripts")
	m.Expect("script list", "In the message box mute is /my-mute,", "In the message box my-mute is /my-mute-2,")
	if extras := m.Overview().Extras; len(extras) != 2 || extras[0].Name != "my-mute" {
		t.Errorf("the extras are %+v", extras)
	}
}
