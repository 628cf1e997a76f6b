package scripts_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/internal/features/scripts"
)

// look finds the scripts in a folder with one, whose argument ends in a comma.
func look(t *testing.T, name string) ([]scripts.Script, []error) {
	t.Helper()
	const script = "#!/bin/sh\n# @raycast.title Mood\n# @raycast.mode silent\n# @raycast.argument1 { \"placeholder\": \"rating\", }\n"
	data, folder := t.TempDir(), t.TempDir()
	if err := proc.WriteProgram(filepath.Join(folder, name), []byte(script)); err != nil {
		t.Fatal(err)
	}
	folders, err := json.Marshal([]string{folder})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(data, "scripts.json"), folders, 0o600); err != nil {
		t.Fatal(err)
	}
	return scripts.NewLibrary(data, new(wake.Signal)).Scan()
}

func TestAnArgumentMayHaveATrailingComma(t *testing.T) {
	found, problems := look(t, "mood.sh")
	if len(found) != 1 || found[0].Usage() != "RATING" {
		t.Errorf("found %v, with the problems %v", found, problems)
	}
}

func TestATemplateIsNamedAsLeftOut(t *testing.T) {
	found, problems := look(t, "mood.template.sh")
	if len(found) != 0 || len(problems) != 1 || !strings.Contains(problems[0].Error(), "it is a template") {
		t.Errorf("found %v, with the problems %v", found, problems)
	}
}
