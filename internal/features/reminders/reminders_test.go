package reminders_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestTimersAreSetListedAndCancelled(t *testing.T) {
	m := harness.New(t)
	m.Run("remind me in 1h to stretch")
	m.Run("later 2h good morning")
	m.Refuse("remind @sam in 1h to stretch", "you can remind only yourself")
	m.Refuse("later 2h @sam.claude hello", "nobody in the team is called sam")
	timers := harness.List(m, api.Laters, api.None{})
	if len(timers) != 2 || timers[0].Text != "stretch" || timers[1].Space != "general" {
		t.Fatalf("the timers are %+v", timers)
	}

	m.Expect("remind cancel "+timers[0].ID.Short(), "Cancelled: stretch")
	m.Choose(m.Sheet(api.TimerSheet, timers[1].ID.String()), "Cancel it", "")
	if left := m.Run("remind list"); left != "" {
		t.Errorf("left: %s", left)
	}
}

func TestLaterAloneSavesTheNewestMessage(t *testing.T) {
	m := harness.New(t)
	m.Refuse("later", "nothing has been said there")
	m.Say("read this")
	m.Expect("later", "Saved for later: read this")
	if count := m.Overview().Later; count != 1 {
		t.Errorf("%d are put off", count)
	}
	m.Run("notice the build is done")
	m.Expect("inbox", "the build is done")
}
