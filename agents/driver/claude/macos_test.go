package claude

import (
	"encoding/json"
	"strings"
	"testing"

	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
)

func TestWhereACommandsOutputIsKept(t *testing.T) {
	for _, test := range []struct {
		platform string
		env      proc.Env
		want     string
	}{
		{"linux", nil, "/tmp"},
		{"linux", proc.Env{"TMPDIR=/var/tmp"}, "/var/tmp"},
		{"darwin", proc.Env{"TMPDIR=/var/folders/x/T"}, "/tmp"},
		{"darwin", proc.Env{"TMPDIR=/var/folders/x/T", "CLAUDE_CODE_TMPDIR=/own"}, "/own"},
	} {
		if got := tempFolder(test.env, test.platform); got != test.want {
			t.Errorf("%+v gave %s", test, got)
		}
	}
}

func TestTheSandboxOpensLocalhostOnlyWhereThatIsLent(t *testing.T) {
	for lent, want := range map[bool]string{
		false: `"enableWeakerNetworkIsolation":false,"network":{"allowLocalBinding":false}`,
		true:  `"enableWeakerNetworkIsolation":true,"network":{"allowLocalBinding":true}`,
	} {
		settings, err := sandboxFor(sandbox.Policy{Localhost: lent}, provider{})
		if err != nil {
			t.Fatal(err)
		}
		if written, err := json.Marshal(settings); err != nil || !strings.Contains(string(written), want) {
			t.Errorf("the settings are %s (%v)", written, err)
		}
	}
}
