package link

import (
	"context"
	"errors"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
)

const reconnectEvery = 200 * time.Millisecond

// Watch keeps a stream going until stop is called, across the daemon's restarts. It starts a
// daemon that died, but not one that was stopped. The callbacks run on the update loop, and
// never after stop. onError, which may be nil, is not told of the same failure twice in a row.
func Watch[In, Out any](
	l *Link, client api.Client, command api.Command[In, Out], in In, onRow func(Out), onError func(error),
) (stop func()) {
	ctx, stop := context.WithCancel(l.ctx)
	post := func(step func()) {
		l.loop.PostNews(func() {
			if ctx.Err() == nil {
				step()
			}
		})
	}
	go func() {
		neverStart := client.NoStart
		lastFailure := ""
		for {
			err := command.Stream(ctx, client, in, func(row Out) error {
				lastFailure = ""
				post(func() { onRow(row) })
				return nil
			})
			// Only a daemon that was answering is started again, so one that cannot start is not tried five times a second.
			client.NoStart = neverStart || lastFailure != "" || errors.Is(err, api.ErrStopped)
			if err != nil && err.Error() != lastFailure {
				lastFailure = err.Error()
				if onError != nil {
					post(func() { onError(err) })
				}
			}
			if !wake.Sleep(ctx, reconnectEvery) {
				return
			}
		}
	}()
	return stop
}
