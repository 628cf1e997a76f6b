package slack_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestAnExportIsImportedOnce(t *testing.T) {
	m := harness.New(t)
	m.Write("export/users.json", `[{"id": "U1", "name": "ada"}]`)
	m.Write("export/channels.json", `[{"id": "C1", "name": "random"}]`)
	m.Write("export/random/2024-01-05.json", `[{"type": "message", "user": "U1", "text": "*hello*", "ts": "1704456000.000100"}]`)
	first := harness.Call(m, api.ImportSlack, api.ImportInput{Path: "export"})
	second := harness.Call(m, api.ImportSlack, api.ImportInput{Path: "export"})
	if first.Messages != 1 || first.Spaces != 1 || second.Messages != 0 || second.Present != 1 {
		t.Errorf("the first import gave %+v, and the second %+v", first, second)
	}
	m.Expect("read --space random", "**hello**", "imported by rin")
	m.Refuse("import slack nowhere", "nowhere")
}
