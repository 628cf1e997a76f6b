package loop

import "time"

// Bubble Tea draws a frame at once only if the last one is a tick old. In a busy room every tick has a frame of news,
// so each key would wait for the next. While you type, news is therefore drawn just after a key, when no other is likely.
const (
	// typingLasts is how long after a key you count as typing.
	typingLasts = time.Second
	// newsEvery is the longest that news waits for a key.
	newsEvery = 250 * time.Millisecond
	// afterEcho is how long after a key its own frame has been drawn.
	afterEcho = 4 * time.Millisecond
)

// news is the steps that give way to typing.
type news struct {
	waiting []Step
	// typedAt is the time of the last input, if that was typing.
	typedAt time.Time
	// takenAt is when steps were last run.
	takenAt time.Time
}

// wait is how long news that comes at a time must wait, if no key follows. In a quiet room none does.
func (n *news) wait(now time.Time) time.Duration {
	if now.Sub(n.typedAt) > typingLasts {
		return 0
	}
	return max(0, n.takenAt.Add(newsEvery).Sub(now))
}

// PostNews is Post for what the daemon sends unasked. Such steps run in order, but may wait while you type.
func (l *Loop) PostNews(step Step) {
	l.Post(func() {
		l.news.waiting = append(l.news.waiting, step)
		wait := l.news.wait(time.Now())
		if wait == 0 {
			l.takeNews()
		} else if len(l.news.waiting) == 1 {
			l.takeNewsAfter(wait)
		}
	})
}

// NoteInput tells the loop of a key or a click that has been routed, and whether it only typed in the field.
func (l *Loop) NoteInput(typed bool) {
	if !typed {
		l.news.typedAt = time.Time{}
		l.takeNews()
		return
	}
	l.news.typedAt = time.Now()
	if len(l.news.waiting) > 0 {
		l.takeNewsAfter(afterEcho)
	}
}

// takeNewsAfter runs the waiting steps after a delay, unless they have been run by then.
func (l *Loop) takeNewsAfter(delay time.Duration) {
	takenAt := l.news.takenAt
	l.After(delay, func() {
		if l.news.takenAt.Equal(takenAt) {
			l.takeNews()
		}
	})
}

func (l *Loop) takeNews() {
	steps := l.news.waiting
	if len(steps) == 0 {
		return
	}
	l.news.waiting = nil
	l.news.takenAt = time.Now()
	for _, step := range steps {
		step()
	}
}
