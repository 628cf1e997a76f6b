// Package worker runs the daemon's background jobs, and starts one again when it fails.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"teamroom/internal/base/wake"
)

// restartDelay keeps a job that fails at once, as on a full disk, from spinning.
const restartDelay = 2 * time.Second

// Job is work that goes on until its context ends.
type Job func(ctx context.Context) error

// Retry runs a job until it returns nil or ctx ends. Each failure or panic is logged under the job's name.
func Retry(ctx context.Context, log *slog.Logger, name string, job Job) {
	for {
		err := runRecovering(ctx, job)
		if err == nil || ctx.Err() != nil {
			return
		}
		log.Error("held up", "job", name, "why", err)
		if !wake.Sleep(ctx, restartDelay) {
			return
		}
	}
}

// runRecovering returns a job's panic as an error, with its stack.
func runRecovering(ctx context.Context, job Job) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return job(ctx)
}

// Group is jobs that are stopped together.
type Group struct {
	ctx     context.Context
	cancel  context.CancelFunc
	log     *slog.Logger
	running sync.WaitGroup
}

// NewGroup returns an empty group, whose jobs end with ctx at the latest.
func NewGroup(ctx context.Context, log *slog.Logger) *Group {
	ctx, cancel := context.WithCancel(ctx)
	return &Group{ctx: ctx, cancel: cancel, log: log}
}

// Context ends when the group is stopped.
func (g *Group) Context() context.Context { return g.ctx }

// Go runs a function once. It is for work that cannot be begun again, so a panic in it ends the daemon.
func (g *Group) Go(run func(context.Context)) {
	g.running.Go(func() { run(g.ctx) })
}

// Supervise runs a job in the background, as Retry does.
func (g *Group) Supervise(name string, job Job) {
	g.running.Go(func() { Retry(g.ctx, g.log, name, job) })
}

// Stop ends all the jobs, and waits for them.
func (g *Group) Stop() {
	g.cancel()
	g.running.Wait()
}
