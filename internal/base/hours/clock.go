// Package hours reads times of day, and hours that come every week, as people type them.
package hours

import (
	"strconv"

	"teamroom/internal/base/lazyregexp"
)

var clockTime = lazyregexp.New(`^(\d{1,2})(?:[:.](\d\d))?(am|pm)?$`)

// ParseClock reads a time of day in lower case, such as 9am, 09:30 or noon, and returns its minutes since midnight.
// It takes an hour with nothing after it only if bareHour is set.
func ParseClock(word string, bareHour bool) (minutes int, ok bool) {
	switch word {
	case "midnight":
		return 0, true
	case "noon":
		return 12 * 60, true
	}
	match := clockTime.FindStringSubmatch(word)
	if match == nil {
		return 0, false
	}
	hour, _ := strconv.Atoi(match[1])   // the pattern has only digits there
	minute, _ := strconv.Atoi(match[2]) // none are zero minutes
	half := match[3]
	switch {
	case match[2] == "" && half == "" && !bareHour, minute > 59, hour > 23:
		return 0, false
	case half == "":
		return hour*60 + minute, true
	case hour < 1 || hour > 12:
		return 0, false
	case half == "pm":
		return (hour%12+12)*60 + minute, true
	}
	return hour%12*60 + minute, true
}
