package worktree

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
)

// A tree has encrypted files in the clear. One that is moved or copied to a path
// with no such filter would be committed so, and be in the diff that teammates get.

// minTelling is the shortest line that is taken as a sign of a copy.
const minTelling = 6

// plaintext is the content of a file that is stored encrypted.
type plaintext struct {
	// lines is those that are long enough to tell it by, and size their length in all.
	lines []string
	size  int
}

func newPlaintext(content string) plaintext {
	var p plaintext
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if len(line) >= minTelling {
			p.lines = append(p.lines, line)
			p.size += len(line)
		}
	}
	return p
}

// isGained reports whether a file that changed from old to content gained at least half of the plaintext.
func (p plaintext) isGained(old, content string) bool {
	missing := 0
	for _, line := range p.lines {
		if strings.Contains(content, line) && !strings.Contains(old, line) {
			continue
		}
		missing += len(line)
		if 2*missing > p.size {
			return false
		}
	}
	return p.size > 0
}

// holdDecrypted takes the copies of decrypted files out of the index, and out of the agent's
// own commits, and reports them. It returns the branch's commit.
func (c *committer) holdDecrypted(ctx context.Context, tip string) (string, error) {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(c.filters.byName)), c.filters.decrypts) {
		return tip, nil
	}
	since := c.since(ctx, tip)
	owners, err := resolve(ctx, c.g, c.files.Project, "HEAD")
	if err != nil {
		return "", err
	}
	committed, err := editsIn(ctx, c.g, c.files.Repo, tip, since, owners, "--remotes")
	if err != nil {
		return "", err
	}
	files, err := c.filters.runner(c.g).Run(ctx, c.files.Repo, "write-tree")
	if err != nil {
		return "", err
	}
	staged, err := diffTree(ctx, c.g, c.files.Repo, tip, files)
	if err != nil || len(committed)+len(staged) == 0 {
		return tip, err
	}
	secrets, err := c.plaintexts(ctx, tip, staged)
	if err != nil || len(secrets) == 0 {
		return tip, err
	}
	copies, err := c.copiesAmong(ctx, committed, secrets)
	if err != nil {
		return "", err
	}
	if len(copies) > 0 {
		if err := c.squash(ctx, tip, since); err != nil {
			return "", err
		}
		tip, c.report.Squashed = since, true
		staged, err = diffTree(ctx, c.g, c.files.Repo, tip, files)
		if err != nil {
			return "", err
		}
	}
	copies, err = c.copiesAmong(ctx, staged, secrets)
	if err != nil {
		return "", err
	}
	entries := map[string]entry{}
	for _, e := range copies {
		entries[e.path] = e.old
	}
	c.report.Decrypted = append(c.report.Decrypted, pathsOf(copies)...)
	return tip, setEntries(ctx, c.g, c.files.Repo, entries)
}

// decrypts reports whether a filter may encrypt, and the tree has its files in the clear.
func (f filters) decrypts(name string) bool { return mayDecrypt(f.byName[name]) && !f.withholds(name) }

// plaintexts returns those of the tree's encrypted files, and of those that the branch has changed or deleted.
func (c *committer) plaintexts(ctx context.Context, tip string, staged []edit) ([]plaintext, error) {
	paths, err := c.g.List(ctx, c.files.Repo, "ls-files", "-z", "--", ":(exclude,attr:!filter)")
	if err != nil {
		return nil, err
	}
	base := c.base
	if base == "" {
		base = "--remotes"
	}
	earlier, err := editsIn(ctx, c.g, c.files.Repo, tip, base)
	if err != nil {
		return nil, err
	}
	earlier = append(earlier, staged...)
	filterOf, err := c.filters.ofPaths(ctx, c.g, c.files.Repo, slices.Concat(paths, pathsOf(earlier)))
	if err != nil {
		return nil, err
	}
	owners, err := c.filters.ofPaths(ctx, c.g, c.files.Project, pathsOf(earlier))
	if err != nil {
		return nil, err
	}
	var all []plaintext
	for _, path := range paths {
		if !c.filters.decrypts(filterOf[path]) {
			continue
		}
		all = append(all, newPlaintext(c.files.readSmallFile(path, maxScanned)))
	}
	for _, e := range earlier {
		// The filter is chosen by the attributes of the repository that git runs in.
		repo, name := c.files.Repo, filterOf[e.path]
		if name == "" {
			repo, name = c.files.Project, owners[e.path]
		}
		if !e.old.isFile() || !c.filters.decrypts(name) {
			continue
		}
		content, err := c.filters.runner(c.g).Read(ctx, repo, math.MaxInt, "cat-file", "--filters", "--path="+e.path, e.old.id)
		if err != nil {
			return nil, err
		}
		all = append(all, newPlaintext(string(content)))
	}
	return all, nil
}

// copiesAmong returns the edits that bring one of some plaintexts to a path that is not encrypted.
func (c *committer) copiesAmong(ctx context.Context, edits []edit, secrets []plaintext) ([]edit, error) {
	filterOf, err := c.filters.ofPaths(ctx, c.g, c.files.Repo, pathsOf(edits))
	if err != nil {
		return nil, err
	}
	var copies []edit
	for _, e := range edits {
		if !e.new.isFile() || c.filters.decrypts(filterOf[e.path]) {
			continue
		}
		// After `git mv`, or under LFS, only the file on disk is in the clear.
		onDisk := c.files.readSmallFile(e.path, maxScanned)
		stored, err := c.blobOf(ctx, e.new)
		if err != nil {
			return nil, err
		}
		gained := func(old string) bool {
			return slices.ContainsFunc(secrets, func(p plaintext) bool { return p.isGained(old, stored) || p.isGained(old, onDisk) })
		}
		if !gained("") {
			continue
		}
		old, err := c.blobOf(ctx, e.old)
		if err != nil {
			return nil, err
		}
		if gained(old) {
			copies = append(copies, e)
		}
	}
	return copies, nil
}

// blobOf returns an entry's content as git stores it, or "" if it is no file.
func (c *committer) blobOf(ctx context.Context, e entry) (string, error) {
	if !e.isFile() {
		return "", nil
	}
	content, err := c.g.Read(ctx, c.files.Repo, math.MaxInt, "cat-file", "blob", e.id)
	return string(content), err
}

// since returns where the agent's own commits begin, with those of an earlier turn that could not be committed.
// Outside a turn it is tip, as commits that the owner makes by hand stay as they are.
func (c *committer) since(ctx context.Context, tip string) string {
	if c.start.Commit == "" {
		return tip
	}
	if c.start.Checked != "" && Within(ctx, c.g, c.files.Repo, c.start.Checked, tip) {
		return c.start.Checked
	}
	return c.start.Commit
}
