package agents

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"unicode"

	"teamroom/internal/base/git"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// A space's project is known on other machines by its first commits and by
// hashes of its remotes' addresses, which may hold a password. No path is sent.

const maxCandidates = 200

// usualPlaces are where people keep checkouts, under their home.
var usualPlaces = []string{".", "code", "src", "dev", "projects", "work", "git", "repos"}

func remoteMarks(ctx context.Context, g git.Runner, repo git.Repo, space room.SpaceID) (marks []string) {
	for _, address := range g.Remotes(ctx, repo) {
		marks = append(marks, fmt.Sprintf("%.16x", room.Hash("remote", space[:], []byte(address))))
	}
	return marks
}

// Link tells a space how to know the checkout in a folder, unless it knows.
func (a *Agents) Link(ctx context.Context, space room.SpaceID, folder string) error {
	g := a.machine.git
	repo, err := g.Discover(ctx, folder)
	if err != nil {
		return err
	}
	found := rules.Project{Roots: g.Roots(ctx, repo), Remotes: remoteMarks(ctx, g, repo, space)}
	return a.store.Update(func(tx *store.Tx) error {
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
func (a *Agents) Checkouts(ctx context.Context, spaces []rules.Space, near, home string) map[room.SpaceID]string {
	g, found := a.machine.git, map[room.SpaceID]string{}
	for _, dir := range candidates(near, home) {
		if len(found) == len(spaces) {
			break
		}
		repo, err := g.Discover(ctx, dir)
		if err != nil || within(filepath.Dir(a.dir), repo.Dir) {
			continue
		}
		for _, space := range spaces {
			known := func(mark string) bool { return slices.Contains(space.Project.Remotes, mark) }
			if found[space.ID] == "" && (g.HasCommit(ctx, repo, space.Project.Roots...) || slices.ContainsFunc(remoteMarks(ctx, g, repo, space.ID), known)) {
				found[space.ID] = repo.Dir
			}
		}
	}
	return found
}

func candidates(near, home string) []string {
	dirs, parents := []string{near}, []string{near, filepath.Dir(near)}
	for _, place := range usualPlaces {
		parents = append(parents, filepath.Join(home, place))
	}
	for _, parent := range parents {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			dir := filepath.Join(parent, entry.Name())
			// On macOS a look into the home's own capitalised folders asks for permission.
			if parent == home && unicode.IsUpper(rune(entry.Name()[0])) || !entry.IsDir() {
				continue
			}
			if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil && !slices.Contains(dirs, dir) && len(dirs) < maxCandidates {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// LostFolders says which of the folders named for spaces are no longer of use.
func (a *Agents) LostFolders(ctx context.Context) (problems []error) {
	for _, space := range a.store.Rules().SpacesOf(a.store.Me().ID) {
		folder, err := store.Read(a.store, func(tx *store.Tx) string { return Folder(tx, space.ID) })
		if err != nil {
			return append(problems, err)
		}
		if folder == "" || space.Archived {
			continue
		}
		if _, err := a.machine.git.Discover(ctx, folder); err != nil {
			problems = append(problems, fmt.Errorf("your folder for #%s: %w, with `teamroom space add %[1]s FOLDER`", space.Name, err))
		}
	}
	return problems
}

// Projects lists the spaces, not archived, for which this machine has a folder.
func Projects(tx *store.Tx) []rules.Space {
	return slices.DeleteFunc(tx.Rules().SpacesOf(tx.Me().ID), func(s rules.Space) bool { return s.Direct != nil || s.Archived || Folder(tx, s.ID) == "" })
}
