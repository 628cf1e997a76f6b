package workspace

import (
	"context"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// spareFolder is a space's spare, beside its trees.
const spareFolder = ".spare"

// spares keeps a [worktree.Spare] for each space in which a tree was made in the last week.
type spares struct {
	store    *store.Store
	git      git.Runner
	env      proc.Env
	projects *Projects
	log      *slog.Logger
	// asked is fired when a space is added to wanted, and daily.
	asked wake.Signal

	mu     sync.Mutex
	wanted map[room.SpaceID]bool
	// inUse has a lock for each space's spare.
	inUse map[room.SpaceID]*sync.Mutex
}

// keptSpare is a spare that is ready. folder is its space's as it was made.
type keptSpare struct {
	folder  string
	expires time.Time
}

func newSpares(config Config, projects *Projects) *spares {
	return &spares{
		store: config.Store, git: config.Git, env: config.Env, projects: projects, log: config.Log,
		wanted: map[room.SpaceID]bool{}, inUse: map[room.SpaceID]*sync.Mutex{},
	}
}

func (s *spares) of(space room.SpaceID) worktree.Spare {
	return worktree.Spare{Dir: filepath.Join(s.projects.treesOf(space), spareFolder), Env: s.env}
}

func (s *spares) lockOf(space room.SpaceID) *sync.Mutex {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inUse[space] == nil {
		s.inUse[space] = &sync.Mutex{}
	}
	return s.inUse[space]
}

// borrow returns a space's spare until release is called. It returns one with no files, and does not wait, if that is in use.
func (s *spares) borrow(space room.SpaceID) (spare worktree.Spare, release func()) {
	lock := s.lockOf(space)
	if !lock.TryLock() {
		return worktree.Spare{}, func() {}
	}
	return s.of(space), lock.Unlock
}

// want has run make a space's spare.
func (s *spares) want(space room.SpaceID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wanted[space] = true
	s.asked.Fire()
}

func (s *spares) takeWanted() map[room.SpaceID]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := maps.Clone(s.wanted)
	clear(s.wanted)
	return wanted
}

// run makes the spares that are wanted and removes those of no more use, until ctx ends. Only while it has one does it follow the store.
func (s *spares) run(ctx context.Context) {
	kept := s.findKept()
	for ctx.Err() == nil {
		asked := s.asked.Next()
		changed := s.store.Changed().Next()
		for space := range s.takeWanted() {
			kept[space] = s.fill(ctx, space)
		}
		if ctx.Err() != nil {
			return
		}
		s.removeUseless(kept)
		if len(kept) == 0 {
			changed = nil
		}
		select {
		case <-asked:
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// findKept returns the spares that an earlier daemon has left, whole or not. It removes those whose space has been closed.
func (s *spares) findKept() map[room.SpaceID]keptSpare {
	kept := map[room.SpaceID]keptSpare{}
	spaces := s.store.Rules().Spaces()
	found, _ := fs.Glob(os.DirFS(s.projects.worktrees), "*/"+spareFolder) // the pattern is well formed
	for _, path := range found {
		spare := worktree.Spare{Dir: filepath.Join(s.projects.worktrees, path)}
		index := slices.IndexFunc(spaces, func(space rules.Space) bool { return s.of(space.ID).Dir == spare.Dir })
		if index < 0 {
			s.remove(spare)
			continue
		}
		space := spaces[index].ID
		kept[space] = keptSpare{folder: s.folderOf(space), expires: spare.Made().Add(maxIdle)}
	}
	return kept
}

// fill makes a space's spare. If there is none afterwards, the one that it returns has expired.
func (s *spares) fill(ctx context.Context, space room.SpaceID) keptSpare {
	folder := s.folderOf(space)
	if folder == "" {
		return keptSpare{}
	}
	lock := s.lockOf(space)
	lock.Lock()
	defer lock.Unlock()
	project, err := s.projects.Open(ctx, folder)
	if err == nil {
		err = s.of(space).Fill(ctx, s.git, project)
	}
	if err != nil && ctx.Err() == nil {
		s.log.Warn("cannot check a project out ahead, so its next thread starts later", "why", err)
	}
	return keptSpare{folder: folder, expires: s.of(space).Made().Add(maxIdle)}
}

// removeUseless removes each spare that has expired, or whose space no longer has the folder that it was made for.
func (s *spares) removeUseless(kept map[room.SpaceID]keptSpare) {
	for space, spare := range kept {
		folder := s.folderOf(space)
		if folder != "" && folder == spare.folder && s.store.Now().Before(spare.expires) {
			continue
		}
		delete(kept, space)
		lock := s.lockOf(space)
		lock.Lock()
		s.remove(s.of(space))
		lock.Unlock()
	}
}

func (s *spares) remove(spare worktree.Spare) {
	if err := spare.Remove(); err != nil {
		s.log.Warn("cannot remove a project's spare files", "why", err)
	}
}

// folderOf returns a space's folder, or "" if no agent of this machine's can work there any more.
func (s *spares) folderOf(space room.SpaceID) string {
	state := s.store.Rules()
	if state.Space(space).Archived || state.Space(space).Closed || !state.MayRead(s.store.Me().ID, room.TalkIn(space)) {
		return ""
	}
	// If the store cannot be read, the spare goes.
	return store.ReadOr(s.store, "", func(tx *store.Tx) string { return Folder(tx, space) })
}
