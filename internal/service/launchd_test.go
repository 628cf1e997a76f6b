package service_test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/service"
)

// oldAgent is as v0.1.0 wrote it, with a variable that its owner has added.
const oldAgent = xml.Header + `<plist version="1.0">
<dict>
	<key>Label</key><string>teamroom.daemon</string>
	<key>ProgramArguments</key><array><string>/bin/teamroom</string><string>daemon</string><string>run</string></array>
	<key>EnvironmentVariables</key><dict>
		<key>MY_KEY</key><string>made-up</string>
	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>Crashed</key><true/></dict>
</dict>
</plist>
`

func TestALaunchdAgentIsNotThrottledAndKeepsItsErrors(t *testing.T) {
	home := filepath.Join(t.TempDir(), "R&D")
	s := service.Service{System: "darwin", Env: proc.Env{"HOME=" + home}, Home: filepath.Join(home, ".teamroom")}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	read := func() string {
		raw, err := os.ReadFile(s.Path())
		must(err)
		return string(raw)
	}
	expectComplete := func(when string) {
		t.Helper()
		var plist struct {
			Keys   []string `xml:"dict>key"`
			Values []string `xml:"dict>string"`
		}
		must(xml.Unmarshal([]byte(read()), &plist))
		hasKeys := strings.Contains(strings.Join(plist.Keys, " "), "EnvironmentVariables ProcessType StandardErrorPath RunAtLoad")
		if !hasKeys || strings.Join(plist.Values, " ") != "teamroom.daemon Interactive "+s.Home+"/crash.log" {
			t.Errorf("%s it is\n%s", when, read())
		}
	}

	must(s.UpdateAgent())
	if s.Installed() {
		t.Error("an update installed it")
	}
	must(s.Install("/bin/teamroom"))
	expectComplete("when new")

	must(os.WriteFile(s.Path(), []byte(oldAgent), 0o644))
	other := s
	other.Home = t.TempDir()
	must(other.UpdateAgent())
	if read() != oldAgent {
		t.Error("the daemon of another folder changed it")
	}
	must(s.UpdateAgent())
	must(s.UpdateAgent())
	expectComplete("after two updates")
	if !strings.Contains(read(), "MY_KEY") {
		t.Error("its owner's variable is gone")
	}
}
