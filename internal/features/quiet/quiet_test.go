package quiet_test

import (
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/wake"
	"teamroom/internal/features/quiet"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
)

func TestLiftingEndsOneNightAndOutlastsARestart(t *testing.T) {
	data := t.TempDir()
	changed := &wake.Signal{}
	owners := crew.Must(settings.Load(t.TempDir(), changed))(t)
	if err := owners.Set(settings.QuietHours, "22:00-07:00"); err != nil {
		t.Fatal(err)
	}
	night := time.Date(2027, time.January, 6, 23, 0, 0, 0, time.Local)
	if err := quiet.NewHours(data, owners, changed).Lift(night); err != nil {
		t.Fatal(err)
	}

	restarted := quiet.NewHours(data, owners, changed)
	for later, want := range map[time.Duration]bool{time.Hour: false, 12 * time.Hour: false, 24 * time.Hour: true} {
		if restarted.HoldsAt(night.Add(later)) != want {
			t.Errorf("%v later, quiet is not %t", later, want)
		}
	}
	if err := owners.Set(settings.QuietHours, "21:00-07:00"); err != nil {
		t.Fatal(err)
	}
	if !restarted.HoldsAt(night) {
		t.Error("new hours stay lifted")
	}
}

func TestQuietHoursAreSetAndEndedFromYourMenu(t *testing.T) {
	m := harness.New(t)
	m.Refuse("config quiet_hours evenings", `"evenings" is neither days nor a range of hours`)
	for _, step := range []struct{ label, answer, want string }{
		{"Quiet hours", "mon-fri, sat, sun", "Busy"},
		{"End quiet hours for now", "", "Here"},
		{"Quiet hours", "daily", "Busy"},
		{"Quiet hours", "off", "Here"},
	} {
		m.Choose(m.Sheet(api.YouSheet, ""), step.label, step.answer)
		if note := m.Sheet(api.YouSheet, "").Note; !strings.HasPrefix(note, step.want) {
			t.Errorf("after %q %q the menu says %q", step.label, step.answer, note)
		}
	}
}

func TestHoursThatAreRemovedAndSetAgainAreNoLongerLifted(t *testing.T) {
	m := harness.New(t)
	m.Run("config quiet_hours daily")
	m.Run("resume")
	m.Run("config quiet_hours off")
	await.That(t, "the lifting to be forgotten", func() bool { return !strings.Contains(m.Read(".teamroom/data/quiet.json"), "daily") })
	m.Expect("config quiet_hours daily", "daily all day")
	m.Expect("members", "busy")
}
