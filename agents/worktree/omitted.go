package worktree

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// Omitted is what a tree lacks of the project.
type Omitted struct {
	// Withheld files are as git stores them, which may be encrypted.
	Withheld []string
	// Pointers are LFS files whose content could not be had.
	Pointers []string
	// Submodules are empty or at another commit, as the checkout has no copy with the right one.
	Submodules []string
}

// Omitted says what the tree lacks.
func (w Files) Omitted(ctx context.Context, g git.Runner) (Omitted, error) {
	omitted, err := w.omittedFiles(ctx, g)
	if err != nil {
		return Omitted{}, err
	}
	submodules, err := w.submodules(ctx, g)
	if err != nil {
		return Omitted{}, err
	}
	for _, folder := range slices.Sorted(maps.Keys(submodules)) {
		sub := submodules[folder]
		if !sub.isFilled() {
			omitted.Submodules = append(omitted.Submodules, folder)
			continue
		}
		behind, err := w.isBehind(ctx, g, folder, sub)
		if err != nil {
			return Omitted{}, err
		}
		if behind {
			omitted.Submodules = append(omitted.Submodules, folder)
		}
		inner, err := sub.Omitted(ctx, g)
		if err != nil {
			return Omitted{}, err
		}
		omitted.Withheld = append(omitted.Withheld, under(folder, inner.Withheld)...)
		omitted.Pointers = append(omitted.Pointers, under(folder, inner.Pointers)...)
		omitted.Submodules = append(omitted.Submodules, under(folder, inner.Submodules)...)
	}
	return omitted, nil
}

// isBehind reports whether a submodule lacks the commit that the tree records for it.
func (w Files) isBehind(ctx context.Context, g git.Runner, folder string, sub submodule) (bool, error) {
	link, err := w.indexLink(ctx, g, folder)
	return link != "" && !Has(ctx, g, sub.Repo, link), err
}

func (w Files) omittedFiles(ctx context.Context, g git.Runner) (Omitted, error) {
	filters, err := w.filters(ctx, g)
	if err != nil {
		return Omitted{}, err
	}
	paths, err := pathsWithFilter(ctx, g, w.Repo)
	if err != nil {
		return Omitted{}, err
	}
	filterOf, err := filters.ofPaths(ctx, g, w.Repo, paths)
	if err != nil {
		return Omitted{}, err
	}
	var omitted Omitted
	for _, path := range paths {
		name, filtered := filterOf[path]
		switch {
		case !filtered || !exists(w.path(path)):
		case name == "lfs" && isPointerFile(w.path(path)):
			omitted.Pointers = append(omitted.Pointers, path)
		case filters.withholds(name):
			omitted.Withheld = append(omitted.Withheld, path)
		}
	}
	return omitted, nil
}

func isPointerFile(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxPointer {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && strings.HasPrefix(string(content), pointerStart)
}

// under returns some paths of a submodule as its parent names them.
func under(folder string, paths []string) []string {
	var whole []string
	for _, path := range paths {
		whole = append(whole, folder+"/"+path)
	}
	return whole
}
