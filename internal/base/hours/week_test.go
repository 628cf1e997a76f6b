package hours

import (
	"strings"
	"testing"
	"time"
)

// stretches returns each run of held minutes in the week from a Wednesday noon, as "Wed 18:00-Thu 09:00".
func stretches(week Week) string {
	var all []string
	start := time.Date(2027, time.January, 6, 12, 0, 0, 0, time.UTC)
	for t := start; t.Before(start.AddDate(0, 0, 7)); t = t.Add(time.Minute) {
		if week.Contains(t) {
			end, _ := week.End(t)
			all = append(all, t.Format("Mon 15:04")+"-"+end.Format("Mon 15:04"))
			t = end
		}
	}
	return strings.Join(all, ", ")
}

func TestHoursAreTakenAsPeopleTypeThem(t *testing.T) {
	const outOfOffice = "Wed 18:00-Thu 09:00, Thu 18:00-Fri 09:00, Fri 18:00-Mon 09:00, Mon 18:00-Tue 09:00, Tue 18:00-Wed 09:00"
	for typed, want := range map[string]string{
		"mon-fri 18:00-09:00, sat, sun":               outOfOffice,
		" Monday – Friday  6 pm to 9 AM; Sat-Sun, ":   outOfOffice,
		"weekdays 18-9, weekends":                     outOfOffice,
		"6pm-9am\nsaturdays sundays":                  outOfOffice,
		"fri 22:00-06:00":                             "Fri 22:00-Sat 06:00",
		"fri-mon":                                     "Fri 00:00-Tue 00:00",
		"tues thurs noon-13.30":                       "Thu 12:00-Thu 13:30, Tue 12:00-Tue 13:30",
		"sat 20:00-24:00, sun 8pm-midnight, mon 0-24": "Sat 20:00-Sun 00:00, Sun 20:00-Tue 00:00",
		"mon,wed, fri 12:00-13:00":                    "Wed 12:00-Wed 13:00, Fri 12:00-Fri 13:00, Mon 12:00-Mon 13:00",
		"sat, sun, mon-fri 18:00-09:00":               outOfOffice,
		"sat all day, sun 10-12":                      "Sat 00:00-Sun 00:00, Sun 10:00-Sun 12:00",
		"sat 09:00-05:00":                             "Sat 09:00-Sun 05:00",
		"OFF":                                         "",
	} {
		week, err := ParseWeek(typed)
		if got := stretches(week); err != nil || got != want {
			t.Errorf("%q holds %s (%v), want %s", typed, got, err, want)
		}
		again, err := ParseWeek(week.String())
		if err != nil || stretches(again) != want {
			t.Errorf("%q is said back as %q, which holds %s (%v)", typed, week, stretches(again), err)
		}
	}
}

func TestWrongHoursNameTheirFault(t *testing.T) {
	for typed, want := range map[string]string{
		"mon-fry":                 `"mon-fry" is neither days nor a range of hours`,
		"mon 18:00":               `"18:00" is neither`,
		"25:00-09:00":             `"25:00-09:00" is neither`,
		"6-9pm":                   `"6-9pm" is neither`,
		"sat 9-5":                 "could end on that day or the next",
		"09:00-9am":               "ends as it begins",
		"mon-fri 18:00-09:00 sat": "may lack a comma",
	} {
		if _, err := ParseWeek(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", typed, err, want)
		}
	}
}

func TestNineStaysNineWhenTheClocksChange(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	nights, err := ParseWeek("22:00-09:00")
	if err != nil {
		t.Fatal(err)
	}
	eve := time.Date(2027, time.March, 13, 22, 0, 0, 0, newYork)
	if end, _ := nights.End(eve); end.Hour() != 9 || end.Sub(eve) != 10*time.Hour {
		t.Errorf("the night ends at %v", end)
	}
}
