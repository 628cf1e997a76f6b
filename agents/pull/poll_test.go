package pull

import (
	"testing"
	"time"
)

func TestPollsSlowDownWhileNothingChanges(t *testing.T) {
	const host = "github.com"
	opened := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	quiet := []watched{{watch: watch{Changed: opened}}}
	r := &Requests{polled: map[string]time.Time{host: opened}}
	polls := 0
	for ; r.polled[host].Before(opened.Add(24 * time.Hour)); polls++ {
		r.polled[host] = r.nextPoll(host, quiet)
	}
	if polls > 170 {
		t.Errorf("a quiet day takes %d polls", polls)
	}

	now := r.polled[host]
	mixed := []watched{quiet[0], {watch: watch{Changed: now}}}
	if pause := r.nextPoll(host, mixed).Sub(now); pause != shortestPause {
		t.Errorf("after a change the pause is %v", pause)
	}
	r.limitedUntil = map[string]time.Time{host: now.Add(time.Hour)}
	if pause := r.nextPoll(host, mixed).Sub(now); pause != time.Hour {
		t.Errorf("during a rate limit the pause is %v", pause)
	}
}

func TestNoPollIsPlannedWithNoPullRequest(t *testing.T) {
	if next, err := new(Requests).pollDue(t.Context(), nil); err != nil || !next.IsZero() {
		t.Errorf("the next poll is at %v, with %v", next, err)
	}
}
