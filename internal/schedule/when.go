package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/hours"
	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
)

// morning is the hour meant by a day with no time.
const morning = 9

var filler = []string{"in", "for", "at", "on", "until", "till", "next", "this"}

// ParseWhen reads a time to come as people type it: 20m, in 2 hours, 9am, 09:00,
// tomorrow, friday 14:30, 2031-01-05 noon. A time of day is the next such, and a
// day with no time is its morning.
func ParseWhen(typed string, now time.Time) (time.Time, error) {
	all := strings.Fields(dated(strings.NewReplacer(",", " ", "a.m.", "am", "p.m.", "pm", "next week", "next monday").Replace(strings.ToLower(typed)), now))
	parts := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return slices.Contains(filler, w) })
	if len(parts) == 0 || slices.Contains(filler, all[len(all)-1]) {
		return time.Time{}, errNoTime
	}
	if d, err := room.ParseDuration(strings.Join(parts, " ")); err == nil && !strings.HasSuffix(typed, " and") {
		// Whole days keep the time of day across a change of the clocks.
		const day = 24 * time.Hour
		if d%day == 0 && !strings.Contains(strings.Join(parts, ""), "h") {
			return now.AddDate(0, 0, int(d/day)), nil
		}
		return now.Add(d), nil
	}
	var day time.Time
	minutes, repeat := -1, 1
	for i := 0; i < len(parts); i++ {
		word := parts[i]
		if i+1 < len(parts) && (parts[i+1] == "am" || parts[i+1] == "pm") {
			word, i = word+parts[i+1], i+1
		}
		if d, every, ok := dayOf(word, now); ok && day.IsZero() {
			day, repeat = d, every
		} else if m, ok := hours.ParseClock(word, slices.Contains(all, "at")); ok && minutes < 0 {
			minutes = m
		} else {
			return time.Time{}, errNoTime
		}
	}
	if minutes < 0 {
		minutes = morning * 60
	}
	if day.IsZero() {
		day = now
	}
	at := func(later int) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day()+later, 0, minutes, 0, 0, now.Location())
	}
	if at(0).After(now) && (repeat != 7 || day.YearDay() != now.YearDay() || !slices.Contains(all, "next")) {
		return at(0), nil
	}
	if repeat == 0 {
		return time.Time{}, fmt.Errorf("%s has passed; give a time in the future", Format(at(0), now))
	}
	return at(repeat), nil
}

const months = `jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?`

var monthDay = lazyregexp.New(`(^| )(?:(` + months + `) +(\d\d?)(?:st|nd|rd|th)?|` +
	`(\d\d?)(?:st|nd|rd|th)? +(` + months + `))(?: +(20\d\d))?( |$)`)

// dated rewrites "jan 5" or "5th january" as the next such date.
func dated(typed string, now time.Time) string {
	m := monthDay.FindStringSubmatch(typed)
	if m == nil {
		return typed
	}
	for year := now.Year(); year <= now.Year()+8; year++ { // as far as the next 29 February
		day, err := time.ParseInLocation("Jan 2 2006", fmt.Sprint((m[2] + m[5])[:3], " ", m[3]+m[4], " ", cmp.Or(m[6], fmt.Sprint(year))), now.Location())
		if err == nil && (m[6] != "" || day.AddDate(0, 0, 1).After(now)) {
			return strings.Replace(typed, m[0], " "+day.Format(time.DateOnly)+" ", 1)
		}
	}
	return typed
}

var errNoTime = errors.New("no time was understood; try in 20m, 1h30m, at 9am, 09:00, tomorrow or friday 14:30")

// dayOf returns the day that a word names, and after how many days it comes again.
func dayOf(word string, now time.Time) (day time.Time, every int, ok bool) {
	if ahead := slices.Index([]string{"today", "tomorrow"}, word); ahead >= 0 {
		return now.AddDate(0, 0, ahead), 0, true
	}
	for ahead := range 7 {
		day = now.AddDate(0, 0, ahead)
		if name := strings.ToLower(day.Weekday().String()); len(word) >= 3 && strings.HasPrefix(name, word) {
			return day, 7, true
		}
	}
	day, err := time.ParseInLocation("2006-1-2", word, now.Location())
	return day, 0, err == nil
}

var (
	word = lazyregexp.New(`\S+`)
	// These are words too, and at the end of a time are days only after "on" or the like.
	doubtfulDay = lazyregexp.New(`(?i)\b(sat|sun|wed|mon)$`)
	plainDay    = lazyregexp.New(`(?i)\b(on|next|this) +\w+$`)
	endingTime  = lazyregexp.New(`(?i) at (\d[\d:.]* ?([ap]m)?|noon|midnight)$`)
	wrongTime   = lazyregexp.New(`(?i)^ +((at|on) +\d\S*|\d+:\d+\S*)`)
)

// maxWords is the most words in a time.
const maxWords = 6

// CutWhen takes the longest time that begins a text, or else ends it, and returns
// the rest as it was typed. With marked, the time must end the text and begin
// with "for" or "until".
func CutWhen(text string, now time.Time, marked bool) (at time.Time, rest string, err error) {
	places := word.FindAllStringIndex(text, -1)
	for _, leading := range []bool{true, false} {
		for n := min(maxWords, len(places)); n > 0; n-- {
			cut := places[len(places)-n][0]
			when, rest := text[cut:], text[:cut]
			if leading {
				cut = places[n-1][1]
				when, rest = text[:cut], text[cut:]
			}
			if first := strings.ToLower(strings.Fields(when)[0]); marked && (leading || first != "for" && first != "until" && first != "till") {
				continue
			}
			if at, err = ParseWhen(when, now); errors.Is(err, errNoTime) || rest != "" && !marked && doubtfulDay.MatchString(when) && !plainDay.MatchString(when) {
				continue
			}
			// "tomorrow to call sam at 3pm" is one time.
			if end := endingTime.FindString(rest); leading && end != "" {
				if whole, err := ParseWhen(when+end, now); !errors.Is(err, errNoTime) {
					return whole, strings.TrimSpace(strings.TrimSuffix(rest, end)), err
				}
			}
			if wrong := wrongTime.FindString(rest); leading && wrong != "" {
				return at, text, fmt.Errorf("%q was not understood as part of the time; write it as at 14:30 or on jan 5", strings.TrimSpace(wrong))
			}
			return at, strings.TrimSpace(rest), err
		}
	}
	return time.Time{}, text, errNoTime
}

// Format says a time back, so that a misreading is seen.
func Format(at, now time.Time) string {
	at = at.In(now.Location())
	switch date := at.Format(time.DateOnly); {
	case date == now.Format(time.DateOnly):
		return at.Format("today at 15:04")
	case date == now.AddDate(0, 0, 1).Format(time.DateOnly):
		return at.Format("tomorrow at 15:04")
	}
	return at.Format("Mon 2 Jan 2006 at 15:04")
}
