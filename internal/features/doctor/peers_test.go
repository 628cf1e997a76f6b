package doctor

import (
	"errors"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/room/rules"
	peers "teamroom/sync"
	"teamroom/sync/tailnet"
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

func TestAPeerIsNotBlamedForThisMachinesFault(t *testing.T) {
	rin := crew.Found(t, "rin")
	sams := rules.Device{Person: rin.Admit("sam").Me().ID, Name: "desk"}
	const ours = "their machine cannot dial this one, as "
	for _, test := range []struct {
		trouble, undialled error
		level              api.Level
		want               string
	}{
		{tailnet.ErrQuarantined, nil, api.Warning, "their machine has not connected"},
		{tailnet.ErrQuarantined, tailnet.ErrShieldsUp, api.Fault, ours + "this machine has Tailscale's shields up"},
		{tailnet.ErrQuarantined, errors.New("its ports are taken"), api.Fault, ours + "its ports are taken"},
		{tailnet.BlockedError(tailnet.Port), tailnet.ErrShieldsUp, api.Fault, ours + "this machine has Tailscale's shields up"},
		{tailnet.BlockedError(tailnet.Port), nil, api.Fault, "Tailscale reaches their machine"},
		{tailnet.ErrAsleep, tailnet.ErrShieldsUp, api.Warning, "their machine is off"},
	} {
		contact := peers.Contact{Device: sams, From: rules.Device{Person: rin.Me().ID}, Trouble: test.trouble}
		var got api.Finding
		checkMachines(rin.Rules(), []peers.Contact{contact}, nil, test.undialled, func(finding api.Finding) { got = finding })
		if got.Level != test.level || !strings.HasPrefix(got.Text, test.want) {
			t.Errorf("got %+v, want %s and %q", got, test.level, test.want)
		}
	}
}
