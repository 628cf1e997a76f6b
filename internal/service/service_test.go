package service_test

import (
	"encoding/xml"
	"os"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/service"
)

func TestALaunchdAgentKeepsThePathAndNoKey(t *testing.T) {
	s := service.Service{System: "darwin", Env: proc.Env{"HOME=" + t.TempDir(), "PATH=/R&D <x>/bin", "ANTHROPIC_API_KEY=sk-made-up"}}
	var plist struct {
		Command []string `xml:"dict>array>string"`
		Values  []string `xml:"dict>dict>string"`
	}
	err := s.Install("/my apps/teamroom")
	raw, _ := os.ReadFile(s.Path())
	if err != nil || xml.Unmarshal(raw, &plist) != nil || !slices.Equal(plist.Command, []string{"/my apps/teamroom", "daemon", "run"}) || !slices.Equal(plist.Values, []string{"/R&D <x>/bin", "crash"}) {
		t.Errorf("%v:\n%s", err, raw)
	}
	if s.Remove() != nil || s.Installed() {
		t.Error("it was not removed")
	}
}

func TestOnlyAnAlwaysOnServiceStartsTheDaemonAndOnlyItsOwn(t *testing.T) {
	const program = `/my "100%" apps/teamroom`
	s := service.Service{System: "linux", Env: proc.Env{"HOME=" + t.TempDir()}, Home: t.TempDir()}
	if err := s.Install(program); err != nil || s.Starts(program) {
		t.Errorf("a service for logins starts the daemon of any command: %v", err)
	}
	s.AlwaysOn = true
	if err := s.Install(program); err != nil || !s.Starts(program) {
		t.Errorf("an always-on service does not start its daemon: %v", err)
	}
	if s.Starts("/another/build/teamroom") {
		t.Error("it starts the daemon of another build")
	}
	s.Home = t.TempDir()
	if s.Starts(program) {
		t.Error("it starts the daemon of another folder")
	}
}

func TestAnAlwaysOnServiceNeedsSystemd(t *testing.T) {
	for _, system := range []string{"linux", "darwin"} {
		err := service.Service{System: system, Env: proc.Env{"PATH=" + t.TempDir()}}.CheckAlwaysOn(t.Context())
		if err == nil || !strings.Contains(err.Error(), "`teamroom daemon run`") {
			t.Errorf("%s: %v", system, err)
		}
	}
}
