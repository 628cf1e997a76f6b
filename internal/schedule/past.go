package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/hours"
	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
)

// ParsePast reads a time gone by as people type it: 2h, 3 days ago, 09:00, yesterday, friday 2pm, jan 5, 2031-01-05, or
// RFC 3339. A time of day, a weekday or a date with no year is the latest such, and a day with no time is its start.
func ParsePast(typed string, now time.Time) (time.Time, error) {
	if at, ok := exactTime(strings.TrimSpace(typed), now.Location()); ok {
		return at, nil
	}
	if length, ok := lengthAgo(typed); ok {
		return now.Add(-length), nil
	}
	if at, ok := pastDayAndTime(typed, now); ok {
		return at, nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date or a time; try 2h, 3d, 09:00, yesterday, friday, jan 5 or %s",
		typed, now.Format(time.DateOnly))
}

// ParsePastDay is ParsePast, but a number of days or weeks means the start of the day that it leads to.
func ParsePastDay(typed string, now time.Time) (time.Time, error) {
	const day = 24 * time.Hour
	if length, ok := lengthAgo(typed); ok && length%day == 0 {
		return dayStart(now, -int(length/day)), nil
	}
	return ParsePast(typed, now)
}

func exactTime(typed string, zone *time.Location) (time.Time, bool) {
	typed = strings.Replace(strings.ToUpper(typed), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, typed, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

func lengthAgo(typed string) (time.Duration, bool) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	typed = strings.Replace(typed, "last week", "1w", 1)
	length, err := room.ParseDuration(strings.TrimSuffix(typed, " ago"))
	return length, err == nil
}

// dayStart returns the start of the day that is some days after that of a time.
func dayStart(at time.Time, later int) time.Time {
	return time.Date(at.Year(), at.Month(), at.Day()+later, 0, 0, 0, 0, at.Location())
}

// clockAtEnd parts what was typed into a day and a time of day, which may have "at" before it.
var clockAtEnd = lazyregexp.New(`^(?:(.*?) )??(at )?(\d[\d:.]* ?[ap]m|\d[\d:.]*|noon|midnight)$`)

func pastDayAndTime(typed string, now time.Time) (time.Time, bool) {
	typed = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(typed), ",", " ")), " ")
	if day, ok := pastDay(typed, now); ok {
		return day, true
	}
	match := clockAtEnd.FindStringSubmatch(typed)
	if match == nil {
		return time.Time{}, false
	}
	minutes, isClock := hours.ParseClock(strings.ReplaceAll(match[3], " ", ""), match[2] != "")
	day, isDay := pastDay(cmp.Or(match[1], "today"), now)
	at := time.Date(day.Year(), day.Month(), day.Day(), 0, minutes, 0, 0, now.Location())
	if match[1] == "" && at.After(now) {
		at = at.AddDate(0, 0, -1)
	}
	return at, isClock && isDay
}

// pastDay returns the start of the day that some words in lower case name.
func pastDay(typed string, now time.Time) (time.Time, bool) {
	if back := slices.Index([]string{"today", "yesterday"}, typed); back >= 0 {
		return dayStart(now, -back), true
	}
	weekday, beforeToday := strings.CutPrefix(typed, "last ")
	for back := range 8 {
		day := dayStart(now, -back)
		isNamed := len(weekday) >= 3 && strings.HasPrefix(strings.ToLower(day.Weekday().String()), weekday)
		if isNamed && (back > 0 || !beforeToday) {
			return day, true
		}
	}
	if match := monthDay.FindStringSubmatch(typed); match != nil && match[0] == typed {
		return pastDate(match[2]+match[5], match[3]+match[4], match[6], now)
	}
	day, err := time.ParseInLocation("2006-1-2", strings.ReplaceAll(typed, "/", "-"), now.Location())
	return day, err == nil
}

// pastDate returns a day of a month in some year, or with none in the latest in which it has begun.
func pastDate(month, day, year string, now time.Time) (time.Time, bool) {
	for back := range 9 { // as far as the last 29 February
		typed := fmt.Sprint(month[:3], " ", day, " ", cmp.Or(year, fmt.Sprint(now.Year()-back)))
		date, err := time.ParseInLocation("Jan 2 2006", typed, now.Location())
		if err == nil && (year != "" || !date.After(now)) {
			return date, true
		}
	}
	return time.Time{}, false
}
