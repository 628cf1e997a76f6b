package workspace

import (
	"context"
	"log/slog"
	"time"

	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room/blob"
	"teamroom/room/store"
)

const (
	// maxIdle is how long after its last turn a tree is removed, if nothing would be lost.
	maxIdle    = 7 * 24 * time.Hour
	sweepEvery = 24 * time.Hour
)

// Config is what a team's workspaces need.
type Config struct {
	Store *store.Store
	Files *blob.Files
	Git   git.Runner
	// Env is the environment that Git runs in.
	Env proc.Env
	// Dir is where the team's worktrees are made.
	Dir string
	// Secrets returns those of the daemon's environment.
	Secrets func() text.Secrets
	// Changed is fired when the owner has finished with a workspace, so that a turn may claim it.
	Changed *wake.Signal
	Log     *slog.Logger
}

// Manager hands out one team's workspaces, and removes those that are no longer used.
type Manager struct {
	Projects *Projects
	Branches *Branches

	config Config
	locks  *locks
	spares *spares
}

// NewManager returns the manager of a team's workspaces.
func NewManager(config Config) *Manager {
	projects := &Projects{store: config.Store, git: config.Git, worktrees: config.Dir}
	branches := &Branches{store: config.Store, files: config.Files, git: config.Git, secrets: config.Secrets}
	return &Manager{
		Projects: projects, Branches: branches,
		config: config, locks: newLocks(config.Changed), spares: newSpares(config, projects),
	}
}

// Workspace returns a workspace for one turn, which writes lines for its owner to logf.
func (m *Manager) Workspace(spec Spec, logf func(format string, args ...any)) *Workspace {
	st := m.config.Store
	log := m.config.Log.With("ask", spec.Ask.ID.Short())
	w := &Workspace{
		spec: spec, store: st, git: m.config.Git, projects: m.Projects, branches: m.Branches, locks: m.locks, spares: m.spares,
		machineSecrets: m.config.Secrets, daemonLog: log, logf: logf,
		stored: storedRecord{store: st, key: []byte(spec.key()), log: log},
	}
	w.view = gitView{spec: spec, store: st, ownerGit: m.Projects.Git, notes: &w.Notes, log: log}
	return w
}

// Sweep removes the trees that have been idle for a week, at once and then daily, until ctx ends.
func (m *Manager) Sweep(ctx context.Context) {
	for {
		m.removeIdle(ctx)
		// Spares expire too.
		m.spares.asked.Fire()
		if !wake.Sleep(ctx, sweepEvery) {
			return
		}
	}
}

// KeepSpares checks large projects out ahead of their next thread, until ctx ends.
func (m *Manager) KeepSpares(ctx context.Context) { m.spares.run(ctx) }

func (m *Manager) removeIdle(ctx context.Context) {
	all, err := store.Read(m.config.Store, records.All)
	if err != nil {
		m.config.Log.Warn("cannot list the worktrees, so no idle one is removed", "why", err)
		return
	}
	for _, record := range all {
		if record.Tree.Dir != "" && record.Key != "" && m.config.Store.Now().Sub(record.Used) >= maxIdle {
			m.remove(ctx, record)
		}
	}
}

// remove deletes a workspace's tree and record, unless a turn has it or work would be lost.
func (m *Manager) remove(ctx context.Context, record Record) {
	release, err := m.locks.hold(record.Key)
	if err != nil {
		return
	}
	defer release()
	if !record.Tree.Remove(ctx, m.config.Git, record.Given) {
		return
	}
	err = m.config.Store.Update(func(tx *store.Tx) error {
		records.Delete(tx, []byte(record.Key))
		return nil
	})
	if err != nil {
		m.config.Log.Warn("cannot forget a removed worktree; the next turn finds it gone", "why", err)
	}
}
