package service_test

import (
	"encoding/xml"
	"os"
	"slices"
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
