package composer

import (
	"context"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/tui/loop"
	"teamroom/tui/state"
)

// announceEvery is how often, at most, the daemon is told that you are still there.
const announceEvery = 3 * time.Second

// announcement is what the daemon was last told: when, and where you were typing if you were.
type announcement struct {
	at       time.Time
	typingIn api.Place
}

// Announce tells the daemon that you are there, and where you are typing. That you have
// begun or stopped to type is told at once, and otherwise only input since the last time is.
func (c *Composer) Announce() {
	last := c.announced
	typedSince := c.lastTyped.After(last.at)
	if !typedSince && !c.State.LastInput.After(last.at) {
		return
	}
	written := c.field.Text()
	var typingIn api.Place
	if typedSince && written != "" && !strings.HasPrefix(written, "/") && !c.Editing() && c.State.Focus == state.OnField {
		typingIn = c.State.Place
	}
	beganOrStopped := typingIn != last.typingIn && (written == "" || !typingIn.Space.IsZero())
	if !beganOrStopped && time.Since(last.at) < announceEvery {
		return
	}
	c.announced = announcement{at: time.Now(), typingIn: typingIn}
	client := c.Link.BackgroundClient()
	c.Link.Queue(func(ctx context.Context) loop.Step {
		// A failure needs no handling: the next key announces again.
		_, _ = api.Attend.Call(ctx, client, typingIn)
		return nil
	})
}
