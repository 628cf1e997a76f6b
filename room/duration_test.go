package room_test

import (
	"testing"

	"teamroom/room"
)

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"30s": "30s", "1h30m": "1h30m", "90 Min": "1h30m", "1.5h": "1h30m", "an hour": "1h", "2 days, 3 hours": "2d3h", "1w": "7d",
		"": "", "10": "", "-5m": "", "soon": "", "5 months": "", "0s": "", "99999w": "", "5m later": "",
	} {
		got := ""
		if d, err := room.ParseDuration(typed); err == nil {
			got = room.Duration(d)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
