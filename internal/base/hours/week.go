package hours

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/lazyregexp"
)

const (
	minutesPerDay  = 24 * 60
	minutesPerWeek = 7 * minutesPerDay
	allDay         = "all day"
)

// Week is hours that come every week, by the clock on the wall. The zero value has none.
type Week struct {
	entries []entry
}

// entry is some days, and the hours of each.
type entry struct {
	days []time.Weekday
	// dayNames is the words that named the days, and hasHours says that hours were given too.
	dayNames []string
	hasHours bool
	// from and to are minutes since midnight. If to is the smaller, the hours end on the next morning.
	from, to int
}

func (e entry) isAllDay() bool    { return e.to-e.from == minutesPerDay }
func (e entry) isOvernight() bool { return e.to < e.from }

var (
	rangeMark   = lazyregexp.New(`\s*[-–—]\s*|\s+(?:to|until|till)\s+`)
	spacedHalf  = lazyregexp.New(`(\d)\s+([ap]m)\b`)
	everyDay    = []time.Weekday{time.Sunday, time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday}
	namedGroups = map[string][]time.Weekday{
		"daily":    everyDay,
		"weekdays": everyDay[time.Monday:time.Saturday],
		"weekends": {time.Saturday, time.Sunday},
		"weekend":  {time.Saturday, time.Sunday},
	}
)

// ParseWeek reads entries that are parted by commas, such as "mon-fri 18:00-09:00, sat, sun". An entry has days, a range
// of hours, or both. With no days it is for every day, and with no hours for the whole day. Single days that are listed
// before another with hours share those, as in "mon, wed, fri 12:00-13:00". "off" has no entries.
func ParseWeek(typed string) (Week, error) {
	var week Week
	typed = strings.ToLower(strings.TrimSpace(typed))
	if typed == "off" || typed == "none" || typed == "false" {
		return week, nil
	}
	for _, part := range strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		if strings.TrimSpace(part) == "" {
			continue
		}
		parsed, err := parseEntry(strings.TrimSpace(part))
		if err != nil {
			return Week{}, fmt.Errorf("%w; write it as `mon-fri 18:00-09:00, sat, sun`, or off", err)
		}
		week.add(parsed)
	}
	return week, nil
}

// add appends an entry. If that is a single day with hours, it takes in the single days without any that come just before it.
func (w *Week) add(added entry) {
	takesList := added.hasHours && len(added.days) == 1 && !added.isAllDay()
	for takesList && len(w.entries) > 0 {
		last := w.entries[len(w.entries)-1]
		if last.hasHours || len(last.days) != 1 {
			break
		}
		added.days = slices.Concat(last.days, added.days)
		added.dayNames = slices.Concat(last.dayNames, added.dayNames)
		w.entries = w.entries[:len(w.entries)-1]
	}
	w.entries = append(w.entries, added)
}

func parseEntry(typed string) (parsed entry, err error) {
	parsed.to = minutesPerDay
	words := strings.ReplaceAll(spacedHalf.ReplaceAllString(typed, "$1$2"), allDay, "0-24")
	for word := range strings.FieldsSeq(rangeMark.ReplaceAllString(words, "-")) {
		if parsed.hasHours {
			return parsed, fmt.Errorf("%.40q goes on after its hours, so it may lack a comma", typed)
		}
		if days, isDays := parseDays(word); isDays {
			parsed.days = append(parsed.days, days...)
			parsed.dayNames = append(parsed.dayNames, word)
			continue
		}
		parsed.from, parsed.to, err = parseHours(word)
		if err != nil {
			return parsed, err
		}
		parsed.hasHours = true
	}
	if parsed.days == nil {
		parsed.days = everyDay
		parsed.dayNames = []string{"daily"}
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

func parseHours(word string) (from, to int, err error) {
	start, end, _ := strings.Cut(word, "-")
	// In "6-9pm" the 6 would be read as the morning, which is hardly meant.
	hasHalf := strings.Contains(word, "am") || strings.Contains(word, "pm")
	from, startOK := ParseClock(start, !hasHalf)
	to, endOK := ParseClock(end, !hasHalf)
	if end == "24" || end == "24:00" {
		to, endOK = minutesPerDay, true
	}

	const onePM = 13 * 60
	mayMeanAfternoon := !hasHalf && from < onePM && to > 0 && !strings.HasPrefix(end, "0")
	switch {
	case !startOK || !endOK:
		return 0, 0, fmt.Errorf("%.40q is neither days nor a range of hours", word)
	case from == to:
		return 0, 0, fmt.Errorf("%.40q ends as it begins", word)
	case to < from && mayMeanAfternoon:
		return 0, 0, fmt.Errorf("%.40q could end on that day or the next, so give am and pm or the 24-hour clock", word)
	}
	return from, to, nil
}

// String says the hours back as they were understood, in a form that ParseWeek reads.
func (w Week) String() string {
	var entries []string
	for _, e := range w.entries {
		hours := fmt.Sprintf("%02d:%02d-%02d:%02d", e.from/60, e.from%60, e.to/60, e.to%60)
		if e.isAllDay() {
			hours = allDay
		}
		entries = append(entries, strings.Join(e.dayNames, " ")+" "+hours)
	}
	return strings.Join(entries, ", ")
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
