package doctor

import (
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/room/rules"
	peers "teamroom/sync"
)

func TestAWrongClockIsNamed(t *testing.T) {
	rin := crew.Found(t, "rin")
	contact := func(handle string, skew time.Duration) peers.Contact {
		return peers.Contact{Device: rules.Device{Person: rin.Admit(handle).Me().ID, Name: "desk"}, Skew: skew}
	}
	right, day, alsoDay := contact("sam", 3*time.Second), contact("theo", 24*time.Hour), contact("ada", 24*time.Hour+time.Second)
	for want, contacts := range map[string][]peers.Contact{
		"": {right},
		"that of theo's desk is 1d ahead of this": {right, day},
		"this machine's is 1d behind the others'": {day, alsoDay},
	} {
		got := ""
		checkClocks(rin.Rules(), contacts, func(finding api.Finding) { got += finding.Text })
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
