package hours

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	minutesPerDay  = 24 * 60
	minutesPerWeek = 7 * minutesPerDay
)

// Week is hours that come every week, by the clock on the wall. The zero value has none.
type Week struct {
	entries []entry
}

// entry is some days, and the hours of each.
type entry struct {
	typed string
	days  []time.Weekday
	// from and to are minutes since midnight. If to is the smaller, the hours end on the next morning.
	from, to int
}

func (e entry) isAllDay() bool    { return e.to-e.from == minutesPerDay }
func (e entry) isOvernight() bool { return e.to < e.from }

var (
	rangeMark   = regexp.MustCompile(`\s*[-–—]\s*|\s+(?:to|until|till)\s+`)
	spacedHalf  = regexp.MustCompile(`(\d)\s+([ap]m)\b`)
	everyDay    = []time.Weekday{time.Sunday, time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday}
	namedGroups = map[string][]time.Weekday{
		"daily":    everyDay,
		"weekdays": everyDay[time.Monday:time.Saturday],
		"weekends": {time.Saturday, time.Sunday},
		"weekend":  {time.Saturday, time.Sunday},
	}
)

// ParseWeek reads entries that are parted by commas, such as "mon-fri 18:00-09:00, sat, sun". An entry has days, a range
// of hours, or both. With no days it is for every day, and with no hours for the whole day. "off" has no entries.
func ParseWeek(typed string) (Week, error) {
	var week Week
	if word := strings.ToLower(strings.TrimSpace(typed)); word == "off" || word == "none" || word == "false" {
		return week, nil
	}
	for _, part := range strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		part = strings.Join(strings.Fields(part), " ")
		if part == "" {
			continue
		}
		parsed, err := parseEntry(part)
		if err != nil {
			return Week{}, fmt.Errorf("%w; write it as `mon-fri 18:00-09:00, sat, sun`, or off", err)
		}
		week.entries = append(week.entries, parsed)
	}
	return week, nil
}

func parseEntry(typed string) (entry, error) {
	parsed := entry{typed: typed, to: minutesPerDay}
	words := spacedHalf.ReplaceAllString(strings.ToLower(typed), "$1$2")
	hasHours := false
	for word := range strings.FieldsSeq(rangeMark.ReplaceAllString(words, "-")) {
		if days, isDays := parseDays(word); isDays && !hasHours {
			parsed.days = append(parsed.days, days...)
			continue
		}
		if hasHours {
			return parsed, fmt.Errorf("%.40q goes on after its hours, so it may lack a comma", typed)
		}
		from, to, isHours := parseHours(word)
		if !isHours {
			return parsed, fmt.Errorf("%.40q is neither days nor a range of hours", word)
		}
		if from == to {
			return parsed, fmt.Errorf("%.40q ends as it begins", word)
		}
		parsed.from, parsed.to = from, to
		hasHours = true
	}
	if parsed.days == nil {
		parsed.days = everyDay
	}
	return parsed, nil
}

// parseDays reads "sat", "mon-fri", "fri-mon" or the name of a group.
func parseDays(word string) ([]time.Weekday, bool) {
	if group, found := namedGroups[word]; found {
		return group, true
	}
	firstName, lastName, isRange := strings.Cut(word, "-")
	if !isRange {
		lastName = firstName
	}
	first, firstFound := parseDay(firstName)
	last, lastFound := parseDay(lastName)
	if !firstFound || !lastFound {
		return nil, false
	}
	days := []time.Weekday{first}
	for day := first; day != last; {
		day = (day + 1) % 7
		days = append(days, day)
	}
	return days, true
}

// parseDay takes a day's name, its plural, or its first three letters or more.
func parseDay(word string) (time.Weekday, bool) {
	for _, day := range everyDay {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String())+"s", word) {
			return day, true
		}
	}
	return 0, false
}

func parseHours(word string) (from, to int, ok bool) {
	start, end, _ := strings.Cut(word, "-")
	// In "6-9pm" the 6 would be read as the morning, which is hardly meant.
	bareHours := !strings.Contains(word, "am") && !strings.Contains(word, "pm")
	from, startOK := ParseClock(start, bareHours)
	if end == "24" || end == "24:00" {
		return from, minutesPerDay, startOK
	}
	to, endOK := ParseClock(end, bareHours)
	return from, to, startOK && endOK
}

// String returns the entries as they were typed.
func (w Week) String() string {
	var typed []string
	for _, e := range w.entries {
		typed = append(typed, e.typed)
	}
	return strings.Join(typed, ", ")
}

// Contains reports whether the hours hold a time, by the clock of its location.
//
// Hours that pass midnight begin on their day and end on the next morning. They also cover the morning after a day that is
// held whole, so that "mon-fri 18:00-09:00, sat, sun" has no gap between Sunday night and Monday at nine.
func (w Week) Contains(t time.Time) bool {
	today := t.Weekday()
	yesterday := (today + 6) % 7
	minute := t.Hour()*60 + t.Minute()
	afterWholeDay := slices.ContainsFunc(w.entries, func(e entry) bool { return e.isAllDay() && slices.Contains(e.days, yesterday) })

	return slices.ContainsFunc(w.entries, func(e entry) bool {
		hasToday := slices.Contains(e.days, today)
		if !e.isOvernight() {
			return hasToday && e.from <= minute && minute < e.to
		}
		hasMorning := slices.Contains(e.days, yesterday) || hasToday && afterWholeDay
		return hasToday && minute >= e.from || hasMorning && minute < e.to
	})
}

// End returns the first minute from a time on that the hours do not hold. It is false if they hold the whole week.
func (w Week) End(t time.Time) (time.Time, bool) {
	t = t.Truncate(time.Minute)
	for range minutesPerWeek {
		if !w.Contains(t) {
			return t, true
		}
		t = t.Add(time.Minute)
	}
	return t, false
}
