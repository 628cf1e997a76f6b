package schedule_test

import (
	"strings"
	"testing"
	"time"

	"teamroom/internal/schedule"
)

func TestATimeGoneByIsReadAsPeopleTypeIt(t *testing.T) {
	zone := time.FixedZone("east", 2*60*60)
	monday := time.Date(2027, 1, 4, 13, 30, 0, 0, zone)
	for typed, want := range map[string]string{
		"2h": "2027-01-04 11:30", "3d": "2027-01-01 13:30", "1h30m": "2027-01-04 12:00", "2 Days ago": "2027-01-02 13:30",
		"last week": "2026-12-28 13:30", "09:00": "2027-01-04 09:00", "at 9": "2027-01-04 09:00", "11 pm": "2027-01-03 23:00",
		"noon": "2027-01-04 12:00", "today": "2027-01-04 00:00", " Yesterday ": "2027-01-03 00:00", "yesterday at 6pm": "2027-01-03 18:00",
		"fri 14:30": "2027-01-01 14:30", "monday": "2027-01-04 00:00", "last monday": "2026-12-28 00:00",
		"jan 2": "2027-01-02 00:00", "5th January": "2026-01-05 00:00", "Dec 24, 2020 9am": "2020-12-24 09:00", "feb 29": "2024-02-29 00:00",
		"2027-01-02": "2027-01-02 00:00", "2027/1/2 9:15": "2027-01-02 09:15", "2027-01-02T09:15": "2027-01-02 09:15",
		"2027-01-02 09:15:00": "2027-01-02 09:15", "2027-01-02T09:15:00.5Z": "2027-01-02 11:15", "2027-01-02T09:15:00-05:00": "2027-01-02 16:15",
		"2031-01-01": "2031-01-01 00:00",
	} {
		got, err := schedule.ParsePast(typed, monday)
		if err != nil || got.In(zone).Format("2006-01-02 15:04") != want {
			t.Errorf("%q is %v, %v; want %s", typed, got, err, want)
		}
	}
	for _, typed := range []string{"", "9", "soon", "tomorrow", "25:00", "2027-13-01", "feb 30", "ago", "last", "someday 09:00", "-2h"} {
		if got, err := schedule.ParsePast(typed, monday); err == nil || !strings.Contains(err.Error(), "is not a date or a time") {
			t.Errorf("%q is %v, %v", typed, got, err)
		}
	}
	for typed, want := range map[string]string{"3d": "2027-01-01 00:00", "a week ago": "2026-12-28 00:00", "2h": "2027-01-04 11:30"} {
		if got, err := schedule.ParsePastDay(typed, monday); err != nil || got.Format("2006-01-02 15:04") != want {
			t.Errorf("as a day, %q is %v, %v; want %s", typed, got, err, want)
		}
	}
}
