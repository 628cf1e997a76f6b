package notify

import (
	"testing"
	"time"

	"teamroom/internal/base/wake"
)

func TestAPushIsDueOnlyForWhatYouCannotHaveSeen(t *testing.T) {
	away, active := false, time.Now().Add(-time.Minute)
	p := &Push{Changed: &wake.Signal{}, Settings: func() (string, bool) { return "set", false }, Away: func() (bool, time.Time) { return away, active }}
	p.Offer(Alert{Title: "seen", Aimed: true})
	if active = time.Now().Add(time.Millisecond); p.due() != nil {
		t.Error("it was due while you were here")
	}
	active = time.Now().Add(-time.Minute)
	p.Offer(Alert{Title: "chatter"})
	p.Offer(Alert{Title: "after you left", Aimed: true})
	early := p.due()
	away = true
	if due := p.due(); early != nil || len(due) != 1 || due[0].Title != "after you left" || p.due() != nil {
		t.Errorf("%v was due at once, and %v once you were away", early, due)
	}
}
