package team

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"teamroom/internal/base/wake"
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

// persist runs a job again after a failure, such as a full disk, or a panic.
func (j *group) persist(log *slog.Logger, name string, job func(context.Context) error) {
	j.wg.Go(func() {
		for ok := true; ok; ok = wake.Sleep(j.ctx, 5*time.Second) {
			if err := runJob(j.ctx, job); j.ctx.Err() == nil {
				log.Error("held up", "job", name, "why", err)
			}
		}
	})
}

// runJob returns a job's panic as an error, with its stack.
func runJob(ctx context.Context, job func(context.Context) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return job(ctx)
}
