package team

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/internal/base/worker"
	"teamroom/internal/caller"
	"teamroom/internal/features/ssh"
	"teamroom/internal/serve"
	"teamroom/sync/tailnet"
)

// Options are all that a machine's teams take from outside.
type Options struct {
	// Home is teamroom's folder, with no link in its path.
	Home string
	// Program is teamroom's own, which agents are given for its tools.
	Program string
	Env     proc.Env
	Build   api.Build
	// Tailnet is nil for a machine that neither listens nor dials.
	Tailnet *tailnet.Tailnet
	// Stop ends the context that Open was given.
	Stop func()
	// RunTUI runs the TUI for a session of the SSH port, until its context ends.
	RunTUI func(context.Context, api.Client, ssh.Terminal) error
	Log    *slog.Logger
}

// Open starts every team, and founds a team of one if there is none. They run until ctx ends.
func Open(ctx context.Context, options Options) (*Set, error) {
	shared, err := newShared(options)
	if err != nil {
		return nil, err
	}
	s := &Set{Shared: shared, life: ctx, services: worker.NewGroup(ctx, options.Log)}
	s.Server = &serve.Server{
		Teams:    directory{s},
		Build:    s.Build,
		Stop:     s.Stop,
		FindTurn: caller.TurnFinder(s.Machine),
		TeamAt:   directory{s}.teamAt,
		UserHome: s.Env.Get("HOME"),
		Changed:  s.Changed,
		Log:      s.Log,
	}
	for _, feature := range features() {
		s.registrars = append(s.registrars, feature.start(s))
	}

	s.services.Go(s.watchSettings)
	s.services.Go(s.commitOwnFiles)
	s.services.Go(s.Machine.Drivers.Run)
	if err := s.openAll(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	// The port opens after the teams, or their peers would be turned away.
	s.services.Go(s.Node.Run)
	return s, nil
}

// watchSettings reads the settings again when their files change, or every second if the system has no watches left.
func (s *Set) watchSettings(ctx context.Context) {
	for {
		if err := s.Settings.Watch(ctx); err != nil {
			s.Settings.Reload()
		}
		if !wake.Sleep(ctx, time.Second) {
			return
		}
	}
}

// commitOwnFiles commits each change that the owner makes to their own files by hand.
func (s *Set) commitOwnFiles(ctx context.Context) {
	// This fails only when ctx ends.
	_ = s.Settings.Touched.Until(ctx, func() (bool, error) {
		s.Self.CommitByHand(ctx)
		return false, nil
	})
}

// Run runs the features' workers that are the machine's own and no team's. It returns once all have ended, after ctx.
func (s *Set) Run(ctx context.Context) {
	workers := worker.NewGroup(ctx, s.Log)
	for name, job := range s.workers.All() {
		workers.Supervise(name, job)
	}
	<-ctx.Done()
	workers.Stop()
}

// Close stops every team, and what they share.
func (s *Set) Close() error {
	defer s.services.Stop()
	s.changing.Lock()
	defer s.changing.Unlock()
	var failures []error
	for _, t := range s.All() {
		failures = append(failures, t.close())
	}
	return errors.Join(failures...)
}
