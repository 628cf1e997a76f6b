package coordinator

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadPlan(t *testing.T) {
	checkAnswering := func(typed string) error {
		if typed != "" && typed != "route" {
			return errors.New("no such way")
		}
		return nil
	}
	tooMany := `{"servers":[{}` + strings.Repeat(",{}", maxPlanned) + `]}`
	for answer, refusal := range map[string]string{
		"Which endpoint?": "",
		`Here: {"spaces":[{"name":"launch","answering":"route"}]}`: "",
		`{}`:                                 "must say something",
		tooMany:                              "at most 12",
		`{"specialists":[{"name":"vague"}]}`: "no duties",
		`{"spaces":[{"name":"launch","answering":"all"}]}`: "no such way",
		`{"spaces":[{"name":"two words!"}]}`:               "name",
	} {
		_, err := readPlan(answer, checkAnswering)
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s ended with %v, want %q", answer, err, refusal)
		}
	}
}

func TestOnlyTheOwnerIsToldWhyAStepFailed(t *testing.T) {
	for _, ownerOnly := range []bool{true, false} {
		done := report{ownerOnly: ownerOnly}
		done.add("#launch", "ready", errors.New("/home/rin/secret is no repository"))
		if line := done.lines[0]; !strings.Contains(line, "not done") || strings.Contains(line, "secret") != ownerOnly {
			t.Errorf("with ownerOnly %t it says %q", ownerOnly, line)
		}
	}
}

func TestAFolderThatIsThereIsNeverTaken(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "workspace")
	for _, want := range []string{"launch", "launch-2", "launch-3"} {
		if folder, err := makeUnusedFolder(parent, "launch"); filepath.Base(folder) != want || err != nil {
			t.Errorf("got %s, %v, want %s", folder, err, want)
		}
	}
}
