// Package workspace keeps the place where an agent works on a thread: its worktree, its branch and its session.
//
// A [Manager] gives each turn a [Workspace], whose [Record] in the store lets a follow-up go on where the last turn
// left off. A turn uses it in this order:
//
//	Claim      keeps landings and clean-ups away, until Release
//	Open       decides whether the turn is the owner's own, lent, a review or without files, and makes or reopens its tree
//	Prepare    gives a new tree its ignored files, runs the set-up command, and gives a lent turn a git of its own
//	WantSpare  has the files of the space's next tree written ahead
//	Finish     commits what the turn left, and returns what the thread is shown
//
// Each step adds to the workspace's [Notes] what the thread should know of it.
//
// Between turns the owner handles the same tree as a [Work], to land it, propose it or release a held file.
// [Manager.Checkout] gives them a Work of their own, which goes on from a thread's [Newest] as any agent's does.
// [Projects] knows this machine's checkouts, and [Branches] carries branches between machines as files of messages.
package workspace

import (
	"log/slog"
	"path/filepath"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// Spec says whose workspace is meant.
type Spec struct {
	// Ask is the message or the task that asked Agent.
	Ask   room.Event
	Agent string
	// Isolated gives the request a conversation and a tree for itself alone, in place of those of its thread.
	Isolated bool
}

// key is the same for all requests that share a workspace.
func (s Spec) key() string {
	if s.Isolated {
		return s.Ask.ID.String()
	}
	return s.Ask.Stream.Space.String() + s.Ask.Root().String() + s.Agent
}

// Workspace is one agent's place of work, as one turn or one command of the owner's uses it.
type Workspace struct {
	// Notes collects what the thread is told under the answer.
	Notes Notes

	spec           Spec
	store          *store.Store
	stored         storedRecord
	view           gitView
	git            git.Runner
	projects       *Projects
	branches       *Branches
	locks          *locks
	spares         *spares
	machineSecrets func() text.Secrets
	daemonLog      *slog.Logger
	// logf adds a line to the turn's log, which only the owner sees.
	logf func(format string, args ...any)

	// Open sets these.
	startCommit string
	conflict    worktree.Conflict
	ownerFiles  string
	made        madeTree
}

// Key is the same for all turns that share the workspace.
func (w *Workspace) Key() string { return w.spec.key() }

// Claim reserves the workspace for a turn. It reports false if it is in use.
func (w *Workspace) Claim() bool { return w.locks.claim(w.Key()) }

// MarkEnding says that the turn is done with the workspace, so that the owner's commands wait for Release and do not fail.
// The turn calls it once, before its end can be seen.
func (w *Workspace) MarkEnding() { w.locks.markEnding(w.Key()) }

// Release ends a Claim.
func (w *Workspace) Release() { w.locks.release(w.Key()) }

// WantSpare has the files of the space's next tree written in the background, if Open made a tree.
func (w *Workspace) WantSpare() {
	if w.made.dir != "" {
		w.spares.want(w.spec.Ask.Stream.Space)
	}
}

// Load returns the workspace's record as it is stored now.
func (w *Workspace) Load() (Record, error) { return store.Read(w.store, w.stored.read) }

// Forget deletes the workspace's record.
func (w *Workspace) Forget(tx *store.Tx) { records.Delete(tx, w.stored.key) }

// SaveSession records the driver's conversation.
func (w *Workspace) SaveSession(id string) {
	w.stored.tryUpdate(func(record *Record) {
		if record.Session != id {
			record.Told = 0
		}
		record.Session = id
		record.Own = w.ownerFiles
	})
}

// SaveTold records that the conversation has the thread up to a request. It is for a run that
// has finished: an agent that fails or is killed may not have saved what it was last given.
func (w *Workspace) SaveTold(request store.Seq) {
	w.stored.tryUpdate(func(record *Record) { record.Told = request })
}

// SaveCost records what the session has cost so far.
func (w *Workspace) SaveCost(dollars float64) {
	w.stored.tryUpdate(func(record *Record) { record.Cost = dollars })
}

// OwnerFiles returns the owner's own files as this turn is told them, or "" if it is not.
func (w *Workspace) OwnerFiles() string { return w.ownerFiles }

// Conflict returns the files that the tree begins with conflicts in.
func (w *Workspace) Conflict() worktree.Conflict { return w.conflict }

// Dir returns where the agent runs: its tree, or else a folder that stays empty.
func (w *Workspace) Dir(record Record) string {
	if record.Kind == driver.AnswersOnly {
		return filepath.Join(w.projects.worktrees, "empty")
	}
	return record.Tree.Dir
}

// CacheDir returns where the lent turns of the space keep their builds and downloads.
func (w *Workspace) CacheDir() string { return filepath.Join(w.treesDir(), ".cache") }

func (w *Workspace) treesDir() string { return w.projects.treesOf(w.spec.Ask.Stream.Space) }

// agentName is the agent's name as the author of commits.
func (w *Workspace) agentName() string { return room.Speaker(w.store.Me().Handle, w.spec.Agent) }

// agentGit returns the runner whose commits have the agent's name and the owner's address.
func (w *Workspace) agentGit() git.Runner { return w.projects.Git().Named(w.agentName()) }

// Secrets knows the secrets of the files such as .env that the tree began its last turn with. Only the
// owner's own turn knows the machine's too: others could guess one letter by letter, by seeing what is masked.
func (w *Workspace) Secrets(record Record) text.Secrets {
	var secrets text.Secrets
	if record.Kind == driver.Yours {
		secrets = w.machineSecrets()
	}
	for _, content := range record.Tree.Files().KeyFiles(record.Given, record.Before) {
		secrets = secrets.Learn(content)
	}
	return secrets
}
