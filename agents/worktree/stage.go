package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// staging is what is to be done to the index.
type staging struct {
	entries  map[string]entry // are set first
	fromDisk []string
}

// take has the index get a path as it is on disk.
func (s *staging) take(d difference, filtered bool) {
	switch {
	case d.mark == untracked:
		s.fromDisk = append(s.fromDisk, d.path)
	case d.mark[1] == ' ' && (d.index.isAbsent() || !filtered):
		// The agent has staged it, perhaps with a mode or a spelling that the file system cannot hold.
	case d.diskMode == modeAbsent:
		s.entries[d.path] = entry{modeAbsent, d.index.id}
	default:
		if filtered && !d.index.isAbsent() {
			s.entries[d.path] = d.index // so that git stores it again, whatever the agent's git stored
		}
		s.fromDisk = append(s.fromDisk, d.path)
	}
}

// leave has the index keep a path as the commit has it.
func (s *staging) leave(d difference) {
	if d.mark != untracked && d.index != d.head || d.isStaged() || d.mark == " A" {
		s.entries[d.path] = d.head
	}
}

// stager decides which of a tree's files are the work, and puts those in the index.
type stager struct {
	g       git.Runner
	files   Files
	filters filters
	// given and before are those of Start.
	given, before Loose
	// report gets the files that are left out.
	report *Report
}

// stageFiles puts the work's files in the index, takes out all others, and reports what it leaves out.
func (s stager) stageFiles(ctx context.Context, differences []difference) error {
	// Attributes go first, as git still obeys a deleted .gitattributes while the index has it.
	var attributes, others []difference
	for _, d := range differences {
		if isAttributes(d.path) {
			attributes = append(attributes, d)
		} else {
			others = append(others, d)
		}
	}
	if err := s.stageBatch(ctx, attributes); err != nil {
		return err
	}
	return s.stageBatch(ctx, others)
}

func (s stager) stageBatch(ctx context.Context, differences []difference) error {
	plan := staging{entries: map[string]entry{}}
	work, err := s.sortOut(ctx, differences, &plan)
	if err != nil {
		return err
	}
	var paths, added []string
	for _, d := range work {
		paths = append(paths, d.path)
		if d.head.isAbsent() {
			added = append(added, d.path)
		}
	}
	ignoredByOwner, err := s.ignoredByOwner(ctx, added)
	if err != nil {
		return err
	}
	ours, err := s.filters.ofPaths(ctx, s.g, s.files.Repo, paths)
	if err != nil {
		return err
	}
	owners, err := s.filters.ofPaths(ctx, s.g, s.files.Project, paths)
	if err != nil {
		return err
	}
	for _, d := range work {
		filter := ours[d.path]
		dropsFilter := owners[d.path] != "" && owners[d.path] != filter && exists(s.files.path(d.path))
		switch {
		case ignoredByOwner[d.path]:
			s.report.Ignored = append(s.report.Ignored, d.path)
			plan.leave(d)
		case dropsFilter || s.filters.withholds(filter):
			s.report.Filtered = append(s.report.Filtered, d.path)
			plan.leave(d)
		default:
			plan.take(d, filter != "" && exists(s.files.path(d.path)))
		}
	}
	if err := setEntries(ctx, s.g, s.files.Repo, plan.entries); err != nil {
		return err
	}
	// Git would store a file as it is if a filter that is not required fails.
	return updateIndex(ctx, s.filters.requiring(owners).runner(s.g), s.files.Repo, plan.fromDisk, "--add", "--replace", "--stdin")
}

// sortOut returns the differences that are the work's own files, and deals with the others.
func (s stager) sortOut(ctx context.Context, differences []difference, plan *staging) ([]difference, error) {
	intact, err := s.files.intactFiles(ctx, s.g, differences)
	if err != nil {
		return nil, err
	}
	var work []difference
	for _, d := range differences {
		switch {
		case d.mark == ignored:
			if err := s.noteIgnored(d.path); err != nil {
				return nil, err
			}
		case d.index.isSubmodule() && d.diskMode == modeSubmodule:
			// stageSubmodules has dealt with it.
		case d.head.isAbsent() && s.files.unchangedSince(s.before, untracked, d.path):
			plan.leave(d)
		case strings.HasSuffix(d.path, "/") || d.diskMode == modeSubmodule:
			s.report.Repositories = append(s.report.Repositories, d.path)
			plan.leave(d)
		case d.mark == untracked && s.files.isMountPoint(d.path):
			s.report.Removed = append(s.report.Removed, d.path)
			if err := os.Remove(s.files.path(d.path)); err != nil {
				return nil, err
			}
		case intact[d.path] || !d.head.isAbsent() && s.files.unchangedSince(s.given, d.mark, d.path):
			// A line-end rule or the set-up command makes it differ.
			plan.leave(d)
		default:
			work = append(work, d)
		}
	}
	return work, nil
}

// intactFiles returns the files that git calls modified, though they have the very bytes that are committed.
func (w Files) intactFiles(ctx context.Context, g git.Runner, differences []difference) (map[string]bool, error) {
	modified := slices.DeleteFunc(slices.Clone(differences), func(d difference) bool {
		return d.mark != " M" || !d.head.isFile() || d.diskMode != d.head.mode
	})
	intact := map[string]bool{}
	for batch := range slices.Chunk(modified, 500) {
		args := []string{"hash-object", "--no-filters", "--"}
		for _, d := range batch {
			args = append(args, d.path)
		}
		out, err := g.Run(ctx, w.Repo, args...)
		if err != nil {
			return nil, err
		}
		for i, id := range strings.Fields(out) {
			intact[batch[i].path] = id == batch[i].head.id
		}
	}
	return intact, nil
}

// ignoredIn returns those of some paths that a repository's rules ignore.
func ignoredIn(ctx context.Context, g git.Runner, repo git.Repo, paths []string) (map[string]bool, error) {
	var asked []string
	isReal := map[string]bool{}
	for _, path := range paths {
		folder := filepath.Join(repo.Dir, filepath.Dir(path))
		if _, known := isReal[folder]; !known {
			isReal[folder] = git.Real(folder) == folder
		}
		// Git refuses a path that leads through a link, and takes some names for pathspec magic.
		if isReal[folder] {
			asked = append(asked, "./"+path)
		}
	}
	found := map[string]bool{}
	if len(asked) == 0 {
		return found, nil
	}
	matches, err := g.FedList(asked).List(ctx, repo, "check-ignore", "-z", "--stdin", "--no-index")
	if err != nil && !git.FoundNothing(err) {
		return nil, err
	}
	for _, path := range matches {
		found[strings.TrimPrefix(path, "./")] = true
	}
	return found, nil
}
