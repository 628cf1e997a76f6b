package room

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?|an?\b)\s*([a-z]+)[\s,]*(?:and\s+)?`)
	units        = []struct {
		size  time.Duration
		names string
	}{
		{7 * 24 * time.Hour, "w wk wks week weeks"},
		{24 * time.Hour, "d day days"},
		{time.Hour, "h hr hrs hour hours"},
		{time.Minute, "m min mins minute minutes"},
		{time.Second, "s sec secs second seconds"},
	}
)

const maxDuration = 10 * 365 * 24 * time.Hour

// ParseDurationOrOff is ParseDuration, but takes "off" and its like for zero.
func ParseDurationOrOff(typed string) (time.Duration, error) {
	switch strings.ToLower(typed) {
	case "off", "0", "0s", "none", "lift":
		return 0, nil
	}
	return ParseDuration(typed)
}

// ParseDuration reads a length of time as people type it: 30s, 1h30m, 3 days.
func ParseDuration(typed string) (time.Duration, error) {
	var total float64
	rest := strings.ToLower(strings.TrimSpace(typed))
	for m := durationPart.FindStringSubmatch(rest); m != nil && unitOf(m[2]) > 0; m = durationPart.FindStringSubmatch(rest) {
		n, err := strconv.ParseFloat(m[1], 64)
		if err != nil {
			n = 1 // "an hour"
		}
		total, rest = total+n*float64(unitOf(m[2])), rest[len(m[0]):]
	}
	if rest != "" || total < float64(time.Second) || total > float64(maxDuration) {
		return 0, fmt.Errorf("%.40q is not a duration; give one such as 30s, 10m, 1h30m or 3d, of up to ten years", typed)
	}
	return time.Duration(total), nil
}

func unitOf(name string) time.Duration {
	for _, u := range units {
		if strings.Contains(" "+u.names+" ", " "+name+" ") {
			return u.size
		}
	}
	return 0
}

// Duration writes a length of time as ParseDuration reads it, rounded up to a second.
func Duration(d time.Duration) string {
	d = max(d+time.Second-1, time.Second)
	var b strings.Builder
	for _, u := range units[1:] {
		if d >= u.size {
			fmt.Fprint(&b, int64(d/u.size), u.names[:1])
			d %= u.size
		}
	}
	return b.String()
}
