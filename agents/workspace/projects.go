package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"teamroom/agents/driver"
	"teamroom/internal/base/git"
	"teamroom/internal/base/paths"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// folders holds this machine's checkout for each space. Paths are never sent.
var folders = store.NewTable[string]("agents.folders")

// FoldersTable returns the name of the table of the spaces' folders.
func FoldersTable() string { return folders.Name() }

// Folder returns this machine's checkout for a space, or "".
func Folder(tx *store.Tx, space room.SpaceID) string {
	folder, _ := folders.Get(tx, space[:])
	return folder
}

// SetFolder names this machine's checkout for a space.
func SetFolder(tx *store.Tx, space room.SpaceID, folder string) { folders.Put(tx, space[:], folder) }

// ProjectSpaces lists the spaces, neither direct nor archived, for which this machine has a folder.
func ProjectSpaces(tx *store.Tx) []rules.Space {
	return slices.DeleteFunc(tx.Rules().SpacesOf(tx.Me().ID), func(space rules.Space) bool {
		return space.Direct != nil || space.Archived || Folder(tx, space.ID) == ""
	})
}

// SpacesWithoutFolder lists the spaces that have a project and are not archived, but have no folder on this machine.
func SpacesWithoutFolder(tx *store.Tx) []rules.Space {
	return slices.DeleteFunc(tx.Rules().SpacesOf(tx.Me().ID), func(space rules.Space) bool {
		return len(space.Project.Roots) == 0 || space.Archived || Folder(tx, space.ID) != ""
	})
}

// Projects is this machine's checkouts of one team's projects.
type Projects struct {
	store *store.Store
	git   git.Runner
	// worktrees is where the team's worktrees are made.
	worktrees string
}

// treesOf returns where the worktrees of a space are made.
func (p *Projects) treesOf(space room.SpaceID) string {
	return filepath.Join(p.worktrees, space.Short())
}

// Git returns the runner whose commits are the owner's: by the name and address that
// git's settings give in each repository, and else by their handle and login.
func (p *Projects) Git() git.Runner {
	me := p.store.Me()
	return p.git.WithDefaultUser(me.Handle, me.Login)
}

// Open finds the repository of a space's folder. Its error is fit for the room.
func (p *Projects) Open(ctx context.Context, folder string) (git.Repo, error) {
	project, err := p.git.Discover(ctx, folder)
	if errors.Is(err, git.ErrMissing) {
		return project, driver.Failure("its owner's machine has no git")
	}
	if err != nil {
		return project, driver.Failure("its owner's folder for this space is no longer a git repository with a commit; " +
			"they can name another with `teamroom space add`")
	}
	return project, nil
}

// SpaceAt returns the innermost space whose folder or worktree holds a directory, or the zero id.
func (p *Projects) SpaceAt(tx *store.Tx, dir string) room.SpaceID {
	spaces := p.SpacesAt(tx, dir)
	if len(spaces) == 0 {
		return room.SpaceID{}
	}
	return spaces[0]
}

// SpacesAt returns the spaces whose folder or worktree holds a directory, the innermost first.
func (p *Projects) SpacesAt(tx *store.Tx, dir string) []room.SpaceID {
	root, gitDir := git.Checkout(dir)
	inAgentsTree := paths.Within(p.worktrees, dir)
	var found []room.SpaceID
	folderLength := map[room.SpaceID]int{}
	for _, space := range tx.Rules().SpacesOf(tx.Me().ID) {
		if inAgentsTree && paths.Within(p.treesOf(space.ID), dir) {
			return []room.SpaceID{space.ID}
		}
		folder := Folder(tx, space.ID)
		if folder == "" {
			continue
		}
		// In a worktree of the owner's own making, the folder is at the same place.
		folderRoot, folderGitDir := git.Checkout(folder)
		if gitDir != "" && folderGitDir == gitDir {
			folder = root + folder[len(folderRoot):]
		}
		if paths.Within(folder, dir) {
			found = append(found, space.ID)
			folderLength[space.ID] = len(folder)
		}
	}
	slices.SortStableFunc(found, func(a, b room.SpaceID) int { return folderLength[b] - folderLength[a] })
	return found
}

// LostFolders says which of the folders named for spaces are no longer of use.
func (p *Projects) LostFolders(ctx context.Context) []error {
	var problems []error
	for _, space := range p.store.Rules().SpacesOf(p.store.Me().ID) {
		folder, err := store.Read(p.store, func(tx *store.Tx) string { return Folder(tx, space.ID) })
		if err != nil {
			return append(problems, err)
		}
		if folder == "" || space.Archived {
			continue
		}
		if _, err := p.git.Discover(ctx, folder); err != nil {
			problems = append(problems, fmt.Errorf("your folder for #%s: %w, with `teamroom space add %[1]s FOLDER`", space.Name, err))
		}
	}
	return problems
}
