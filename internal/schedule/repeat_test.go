package schedule_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/internal/schedule"
	"teamroom/room/store"
)

func TestARepeatIsReadAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"every day to stretch":                     "every day at 09:00|to stretch",
		"every weekday at 9:30 stand up":           "every weekday at 09:30|stand up",
		"Every Monday 4pm, plan":                   "every Monday at 16:00|plan",
		"at 8 every tues and thursday run":         "every Tuesday and Thursday at 08:00|run",
		"every sun, mon, and fri at noon eat":      "every Monday, Friday and Sunday at 12:00|eat",
		"every weekend at 10 am rest":              "every Saturday and Sunday at 10:00|rest",
		"every week to tidy":                       "every Saturday at 09:00|to tidy",
		"every day 2 pills":                        "every day at 09:00|2 pills",
		"every day to stretch at 3pm":              "every day at 15:00|to stretch",
		"to stretch every day at 15:00":            "every day at 15:00|to stretch",
		"at 3pm to stretch every day":              "every day at 15:00|to stretch",
		"every friday monitor the queue":           "every Friday at 09:00|monitor the queue",
		"every monday":                             "every Monday at 09:00|",
		"tomorrow to say that I run every day":     "once",
		"at 9 on friday to ask who runs every day": "once",
		"in 1h to check every 5 rows":              "once",
		"to read every page tomorrow":              "once",
		"every month to pay":                       "refused",
		"every 2 weeks on monday plan":             "refused",
		"to plan every other monday":               "refused",
		"every day at 25:00 x":                     "refused",
	} {
		repeat, rest, err := schedule.CutRepeat(typed, eve(t))
		got := repeat.String() + "|" + rest
		switch {
		case err != nil:
			got = "refused"
		case !repeat.IsSet():
			got = "once"
		default:
			if again, _, _ := schedule.CutRepeat(repeat.String(), eve(t)); again != repeat {
				t.Errorf("%q reads back as %q", repeat, again)
			}
		}
		if got != want {
			t.Errorf("%q is %q (%v), want %q", typed, got, err, want)
		}
	}
}

// In Santiago the clocks skip midnight, and on Lord Howe Island they move by half an hour.
func TestADailyRepeatComesOnceOnEachDayOfAYear(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"} {
		zone := crew.Must(time.LoadLocation(name))(t)
		for _, typed := range []string{"every day at midnight", "every day at 1:30", "every day at 2:15", "every day at 9:00"} {
			at := time.Date(2030, 12, 31, 12, 0, 0, 0, zone)
			repeat, _, _ := schedule.CutRepeat(typed, at)
			late := 0
			for day := 1; day <= 365; day++ {
				at = repeat.Next(at)
				minutesLate := at.Hour()*60 + at.Minute() - repeat.Minute
				if at.YearDay() != day || minutesLate < 0 || minutesLate > 60 {
					t.Fatalf("in %s, day %d of %q is %v", name, day, typed, at)
				}
				late += min(1, minutesLate)
			}
			if late > 1 {
				t.Errorf("in %s, %q is late on %d days", name, typed, late)
			}
		}
	}
}

func (c *clocked) expect(t *testing.T, state schedule.State, want ...string) {
	t.Helper()
	var got []string
	for _, timer := range crew.Look(c.Member, func(tx *store.Tx) []schedule.Timer { return schedule.List(tx, state) }) {
		got = append(got, timer.Time().In(c.Now().Location()).Format("Mon 2 15:04"))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("at %v, those in state %d are %q, want %q", c.Now(), state, got, want)
	}
}

func TestARepeatKeepsItsHourAndFiresOnceAfterALongSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClocked(t)
		daily, _, _ := schedule.CutRepeat("every day at 13:00", c.Now())
		first := c.set(t, "13:00", schedule.Timer{Text: "walk", Repeat: daily})
		c.after(t, time.Hour, "walk")
		c.expect(t, schedule.Due, "Sat 8 13:00")
		c.slept.Add(int64(23*time.Hour - time.Minute)) // the night is an hour short
		c.after(t, time.Minute-time.Second, "walk")
		c.after(t, time.Second, "walk", "walk")

		c.slept.Add(int64(4*24*time.Hour + time.Hour))
		c.after(t, time.Minute, "walk", "walk", "walk")
		c.expect(t, schedule.Due, "Mon 10 13:00")
		c.expect(t, schedule.Waiting, "Fri 14 13:00")
		if next := crew.Look(c.Member, schedule.Pending)[0]; next.ID() != first.ID() {
			t.Errorf("its id was %s, and is %s", first.ID(), next.ID())
		}
	})
}

func TestATimerThatTwoMachinesChangeAtOnceStaysOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClocked(t)
		timer := c.set(t, "1h", schedule.Timer{Text: "tea"})
		other := c.Pair()
		for _, machine := range []*crew.Member{other, c.Member} {
			time.Sleep(time.Second)
			timer.At += 3600
			if err := machine.Update(func(tx *store.Tx) error { _, err := schedule.Change(tx, timer, ""); return err }); err != nil {
				t.Fatal(err)
			}
		}
		c.Take(other)
		c.expect(t, schedule.Waiting, "Sat 8 15:00")
		c.after(t, 3*time.Hour, "tea")
		c.expect(t, schedule.Waiting)
	})
}
