package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"unicode"

	"teamroom/internal/base/git"
	"teamroom/internal/base/paths"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// A space's project is known on other machines by its first commits and by
// hashes of its remotes' addresses, which may hold a password. No path is sent.

// maxCandidates is how many checkouts are compared with a project.
const maxCandidates = 200

// usualPlaces are where people keep checkouts, under their home.
var usualPlaces = []string{".", "code", "src", "dev", "projects", "work", "git", "repos"}

// Link tells a space how to know the checkout in a folder, unless it knows.
func (p *Projects) Link(ctx context.Context, space room.SpaceID, folder string) error {
	repo, err := p.git.Discover(ctx, folder)
	if err != nil {
		return err
	}
	found := rules.Project{Roots: p.git.Roots(ctx, repo), Remotes: p.remoteHashes(ctx, repo, space)}
	return p.store.Update(func(tx *store.Tx) error {
		known := tx.Rules().Space(space).Project
		if reflect.DeepEqual(known.With(found), known) {
			return nil
		}
		_, err := tx.Write(rules.Linked.Draft(tx.Rules().On(room.RulesOf(space)), rules.Project{}.With(found)))
		return err
	})
}

// Checkouts returns, for each of some spaces, a checkout of its project on this
// machine if one is found: at or beside near, or in a usual place under home.
func (p *Projects) Checkouts(ctx context.Context, spaces []rules.Space, near, home string) map[room.SpaceID]string {
	found := map[room.SpaceID]string{}
	for _, dir := range candidates(near, home) {
		if len(found) == len(spaces) {
			break
		}
		repo, err := p.git.Discover(ctx, dir)
		if err != nil || paths.Within(filepath.Dir(p.worktrees), repo.Dir) {
			continue
		}
		for _, space := range spaces {
			if found[space.ID] == "" && p.isProjectOf(ctx, repo, space) {
				found[space.ID] = repo.Dir
			}
		}
	}
	return found
}

// isProjectOf reports whether a repository has a first commit or a remote of a space's project.
func (p *Projects) isProjectOf(ctx context.Context, repo git.Repo, space rules.Space) bool {
	if p.git.HasCommit(ctx, repo, space.Project.Roots...) {
		return true
	}
	known := func(hash string) bool { return slices.Contains(space.Project.Remotes, hash) }
	return slices.ContainsFunc(p.remoteHashes(ctx, repo, space.ID), known)
}

func (p *Projects) remoteHashes(ctx context.Context, repo git.Repo, space room.SpaceID) []string {
	var hashes []string
	for _, address := range p.git.Remotes(ctx, repo) {
		hashes = append(hashes, fmt.Sprintf("%.16x", room.Hash("remote", space[:], []byte(address))))
	}
	return hashes
}

// candidates lists near, and the checkouts that are in it, beside it or in the usual places.
func candidates(near, home string) []string {
	parents := []string{near, filepath.Dir(near)}
	for _, place := range usualPlaces {
		parents = append(parents, filepath.Join(home, place))
	}
	dirs := []string{near}
	for _, parent := range parents {
		// Most of these folders do not exist, and one that cannot be read has no candidates.
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			// On macOS a look into the home's own capitalised folders asks for permission.
			if !entry.IsDir() || parent == home && unicode.IsUpper(rune(entry.Name()[0])) {
				continue
			}
			dir := filepath.Join(parent, entry.Name())
			_, err := os.Stat(filepath.Join(dir, ".git"))
			if err == nil && !slices.Contains(dirs, dir) && len(dirs) < maxCandidates {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
