package team

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"teamroom/internal/wake"
)

// group is goroutines that are stopped together.
type group struct {
	ctx    context.Context
	cancel context.CancelFunc
	wg     sync.WaitGroup
}

func newGroup(ctx context.Context) *group {
	j := &group{}
	j.ctx, j.cancel = context.WithCancel(ctx)
	return j
}

func (j *group) stop() {
	j.cancel()
	j.wg.Wait()
}

// persist runs a job again after a failure, such as a full disk.
func (j *group) persist(log *slog.Logger, name string, job func(context.Context) error) {
	j.wg.Go(func() {
		for ok := true; ok; ok = wake.Sleep(j.ctx, 5*time.Second) {
			if err := job(j.ctx); j.ctx.Err() == nil {
				log.Error("held up", "job", name, "why", err)
			}
		}
	})
}
