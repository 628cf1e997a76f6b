package presence_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // whatever the machine has

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/internal/presence"
)

func TestADisplayNameIsSetAndCleared(t *testing.T) {
	m := harness.New(t)
	m.Choose(m.Sheet(api.YouSheet, ""), "Display name", " Rin \n Tanaka ")
	m.Expect("profile", "rin (Rin Tanaka) · admin · here")
	m.Expect("members", "Rin Tanaka")
	if title := m.Sheet(api.PersonSheet, "rin").Title; title != "rin (Rin Tanaka)" {
		t.Errorf("the sheet is called %q", title)
	}
	m.Refuse("profile --name "+strings.Repeat("x", 61), "at most 60 characters")
	m.Refuse("profile --name Rin Tanaka", "in quotes")
	m.Refuse("profile sam", "sam")
	m.Choose(m.Sheet(api.YouSheet, ""), "Clear your display name", "")
	m.Expect("profile", "rin · admin")
}

func TestATeammatesProfileIsShownAsFarAsItIsSound(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	for _, told := range []struct {
		zone presence.Zone
		// want is the offset of their local time, or nothing if they have none.
		want string
	}{
		{presence.Zone{Name: "Asia/Kathmandu"}, "+05:45"},
		{presence.Zone{Name: "Mars/Olympus", Offset: -7200}, "-02:00"},
		{presence.Zone{Name: "../../etc/localtime", Offset: 3600}, "+01:00"},
		{presence.Zone{Name: "Local", Offset: 1800}, "+00:30"},
		{presence.Zone{Offset: 1 << 30}, ""},
	} {
		sam.Do(told.zone.Draft())
		m.Owner().Take(sam)
		local := harness.Call(m, api.ShowProfile, api.ProfileInput{Person: "sam"}).LocalTime
		if local.IsZero() != (told.want == "") || !strings.HasSuffix(local.Format(time.RFC3339), told.want) {
			t.Errorf("in %+v it is %v", told.zone, local)
		}
	}
	for name, want := range map[string]string{"rin\n\x1b[2J": "sam (rin ␛[2J)", strings.Repeat("x", 61): "sam"} {
		sam.Do(presence.DisplayNameDraft(name))
		m.Owner().Take(sam)
		if title := m.Sheet(api.PersonSheet, "sam").Title; title != want {
			t.Errorf("%q is shown as %q", name, title)
		}
	}
}

func TestAMachineTellsItsZoneOnceAndNotOverSSH(t *testing.T) {
	m := harness.New(t)
	attendIn := func(zone string) string {
		t.Setenv("TZ", zone)
		harness.Call(m, api.Attend, api.Place{})
		return harness.Call(m, api.Members, api.None{}).TimeZone
	}
	if zone := attendIn(":/usr/share/zoneinfo/Asia/Tokyo"); zone != "Asia/Tokyo" {
		t.Errorf("the zone is %q", zone)
	}
	events := len(m.Owner().All())
	attendIn("Asia/Tokyo")
	m.Client.Remote = true
	if zone := attendIn("UTC"); zone != "Asia/Tokyo" || len(m.Owner().All()) != events {
		t.Errorf("the zone is %q, after %d more events", zone, len(m.Owner().All())-events)
	}
	if !m.Overview().People[0].LocalTime.IsZero() {
		t.Error("the overview changes every minute")
	}
}
