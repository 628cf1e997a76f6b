package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/hours"
	"teamroom/internal/base/lazyregexp"
)

// Days is a set of weekdays, with a bit for each from Sunday up.
type Days uint8

const (
	weekdays Days = 0b0111110
	weekend  Days = 0b1000001
	everyDay      = weekdays | weekend
)

func (d Days) has(day time.Weekday) bool { return d&(1<<day) != 0 }

// Repeat is a time of day on some days of the week. It goes by the clock on the wall, so nine stays nine when that is changed.
type Repeat struct {
	Days Days `cbor:"1,keyasint"`
	// Minute is counted from midnight.
	Minute int `cbor:"2,keyasint"`
}

// IsSet reports whether there is a day to repeat on.
func (r Repeat) IsSet() bool { return r.Days&everyDay != 0 }

// Next returns the first of its times after another, in that one's zone. It must be set.
func (r Repeat) Next(after time.Time) time.Time {
	for ahead := 0; ; ahead++ {
		// This is the reading of the wall clock, which UTC holds without a gap.
		wall := time.Date(after.Year(), after.Month(), after.Day()+ahead, 0, r.Minute, 0, 0, time.UTC)
		if at := whenClockReads(wall, after.Location()); r.Days.has(wall.Weekday()) && at.After(after) {
			return at
		}
	}
}

// whenClockReads returns the instant of a reading in a zone. One that is skipped, as 02:30 may be, comes as much later.
func whenClockReads(wall time.Time, zone *time.Location) time.Time {
	at := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, zone)
	reads := time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), 0, 0, time.UTC)
	return at.Add(max(0, wall.Sub(reads)))
}

// String words it as it can be typed: "every weekday at 09:00".
func (r Repeat) String() string {
	return fmt.Sprintf("every %s at %02d:%02d", r.Days, r.Minute/60, r.Minute%60)
}

func (d Days) String() string {
	switch d {
	case everyDay:
		return "day"
	case weekdays:
		return "weekday"
	}
	var names []string
	for i := range time.Weekday(7) {
		if day := (time.Monday + i) % 7; d.has(day) {
			names = append(names, day.String())
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

const (
	dayName = `(?:day|weekday|weekend|week|mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|` +
		`thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)s?`
	dayList     = dayName + `(?:(?:, *| +and +|, +and +| +)` + dayName + `)*`
	clockDigits = `\d[\d:.]*`
	// A number is a time of day only after "at", or with minutes or a half of the day.
	timeOfDay = `(?:at +` + clockDigits + `(?: ?[ap]m)?|` + clockDigits + ` ?[ap]m|\d+:\d+|(?:at +)?(?:noon|midnight))`
	repeating = `(?:(` + timeOfDay + `) +)?every +(` + dayList + `)(?:,? +(` + timeOfDay + `))?`
)

var (
	leadingRepeat  = lazyregexp.New(`(?i)^` + repeating + `(?:,?\s+|$)`)
	trailingRepeat = lazyregexp.New(`(?i)\s` + repeating + `$`)
	leadingClock   = lazyregexp.New(`(?i)^(` + timeOfDay + `)(?:\s+|$)`)
	trailingClock  = lazyregexp.New(`(?i)\s(at +` + clockDigits + `(?: ?[ap]m)?|at +(?:noon|midnight))$`)
	// otherRepeat is a way to repeat that is not known, and must not be taken for a single time.
	otherRepeat = lazyregexp.New(`(?i)^(?:` + timeOfDay + ` +)?every\s|\severy +(?:other|\d+) +\w+(?: +` + timeOfDay + `)?$`)
)

var errNoRepeat = errors.New("that way to repeat was not understood; " +
	"try every day, every weekday at 9:00 or every monday and friday at 4pm")

// CutRepeat takes a repeating time that begins or ends a text, and returns the rest. If there is none, the Repeat is not set.
// A text that begins with a single time, as in "tomorrow to say that I run every day", has none.
func CutRepeat(text string, now time.Time) (repeat Repeat, rest string, err error) {
	text = strings.TrimSpace(text)
	match := leadingRepeat.FindStringSubmatch(text)
	otherClock := trailingClock
	if match != nil {
		rest = text[len(match[0]):]
	} else {
		if beginsWithDay(text, now) {
			return Repeat{}, text, nil
		}
		match = trailingRepeat.FindStringSubmatch(text)
		if match == nil && otherRepeat.MatchString(text) {
			return Repeat{}, text, errNoRepeat
		}
		if match == nil {
			return Repeat{}, text, nil
		}
		rest = strings.TrimSuffix(text, match[0])
		otherClock = leadingClock
	}

	clock := match[1] + match[3]
	// "every day to stretch at 3pm" is one time.
	if apart := otherClock.FindStringSubmatch(rest); clock == "" && apart != nil {
		clock = apart[1]
		rest = otherClock.ReplaceAllString(rest, "")
	}
	repeat = Repeat{Days: daysOf(match[2], now), Minute: morning * 60}
	if clock == "" {
		return repeat, strings.TrimSpace(rest), nil
	}
	var isClock bool
	repeat.Minute, isClock = ParseClock(clock)
	if !isClock {
		return Repeat{}, text, fmt.Errorf("%.30q is no time of day; write it as at 14:30 or at 9am", clock)
	}
	return repeat, strings.TrimSpace(rest), nil
}

// BeginsWithRepeat reports whether a text begins as "every day" does.
func BeginsWithRepeat(text string) bool { return leadingRepeat.MatchString(text) }

// beginsWithDay reports whether a text begins with a single time that is more than a time of day.
func beginsWithDay(text string, now time.Time) bool {
	words := strings.Fields(leadingClock.ReplaceAllString(text, ""))
	for count := min(maxWords, len(words)); count > 0; count-- {
		if _, err := ParseWhen(strings.Join(words[:count], " "), now); !errors.Is(err, errNoTime) {
			return true
		}
	}
	return false
}

// ParseClock reads a time of day alone, such as "at 9" or "4:30 pm", as minutes from midnight.
func ParseClock(typed string) (minute int, ok bool) {
	words := strings.Fields(strings.ToLower(typed))
	hasAt := slices.Index(words, "at") == 0
	if hasAt {
		words = words[1:]
	}
	return hours.ParseClock(strings.Join(words, ""), hasAt)
}

// daysOf reads what dayList has matched. A week is today's day of it.
func daysOf(list string, now time.Time) (days Days) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		switch strings.TrimSuffix(name, "s") {
		case "and":
		case "day":
			days |= everyDay
		case "weekday":
			days |= weekdays
		case "weekend":
			days |= weekend
		case "week":
			days |= 1 << now.Weekday()
		default:
			day, _, _ := dayOf(name[:3], now) // the pattern has only weekdays left
			days |= 1 << day.Weekday()
		}
	}
	return days
}
