package self

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"teamroom/internal/base/lazyregexp"
)

// lookEvery bounds how late a routine is after a sleep, in which Go's timers stand still.
const lookEvery = 20 * time.Second

// sunday is 7 in a schedule's last field, which cron takes and the library does not.
var sunday = lazyregexp.New(`^((?:\S+ +){4}(?:\S*,)?)(\d-)?7\b`)

func (r Routine) schedule() (cron.Schedule, error) {
	line := r.Schedule
	if m := sunday.FindStringSubmatch(line); m != nil && m[2] != "" {
		line = m[1] + m[2] + "6,0" + line[len(m[0]):]
	} else if m != nil {
		line = m[1] + "0" + line[len(m[0]):]
	}
	if strings.Contains(line, "TZ=") && !strings.Contains(line, " ") { // on which the library panics
		return nil, errSchedule
	}
	return cron.ParseStandard(line)
}

// Next is when its schedule first names after a time, or zero if never.
func (r Routine) Next(after time.Time) time.Time {
	schedule, err := r.schedule()
	if err != nil {
		return time.Time{}
	}
	return schedule.Next(after)
}

// Schedule starts each routine when it is due, until ctx ends. Times that a sleep
// passed over make one run, and so do those that come while it still runs.
func (s *Files) Schedule(ctx context.Context, run func(context.Context, Routine)) {
	var runs sync.WaitGroup
	var running sync.Map
	defer runs.Wait()
	due := map[[2]string]time.Time{}
	for ctx.Err() == nil {
		changed, now, next := s.Changed.Next(), time.Now().Round(0), map[[2]string]time.Time{}
		wait := time.Duration(1 << 62)
		for _, r := range s.Lists().Routines {
			key := [2]string{r.Name, r.Schedule}
			at, known := due[key]
			if !at.IsZero() && !now.Before(at) {
				if _, busy := running.LoadOrStore(r.Name, true); !busy {
					runs.Go(func() { defer running.Delete(r.Name); run(ctx, r) })
				}
				known = false
			}
			if !known {
				at = r.Next(now)
			}
			if next[key] = at; !at.IsZero() {
				wait = min(wait, lookEvery, at.Sub(now))
			}
		}
		due = next
		select {
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}
