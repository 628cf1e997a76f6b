package worktree

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"teamroom/internal/base/git"
	"teamroom/room/blob"
)

// A file that would bring a secret into the project is held: it stays in the tree,
// and is in no commit of the branch. So no diff, bundle, push or landing has it.

const (
	// maxScanned is the largest file whose content is looked at, and about the most that is in memory at once.
	maxScanned = 64 << 20
	// maxLookedUp is the most secrets that the project is searched for. Any more count as new.
	maxLookedUp = 1000
)

// squashIfSecret takes commits off the branch if one of them has a secret, even one
// that a later commit removed. Their files stay staged. It returns the branch's commit.
func (c *committing) squashIfSecret(ctx context.Context, tip string) (string, error) {
	since := c.start.Commit
	if c.start.Checked != "" && Within(ctx, c.g, c.Repo, c.start.Checked, tip) {
		since = c.start.Checked
	}
	if err := c.forgetSecretMerge(ctx, tip); err != nil {
		return "", err
	}
	if since == "" || since == tip {
		return tip, nil
	}
	found, err := c.historyHasSecret(ctx, tip, since)
	if err != nil || !found {
		return tip, err
	}
	c.report.SquashedSecret = true
	return since, c.squash(ctx, tip, since)
}

// forgetSecretMerge makes a merge that is under way a plain change, if the commits that it brings have a secret.
func (c *committing) forgetSecretMerge(ctx context.Context, tip string) error {
	merging, err := resolve(ctx, c.g, c.Repo, "MERGE_HEAD")
	if err != nil || merging == "" {
		return err
	}
	found, err := c.historyHasSecret(ctx, merging, tip)
	if err != nil || !found {
		return err
	}
	c.report.SquashedSecret = true
	_, err = c.g.Run(ctx, c.Repo, "merge", "--quit")
	return err
}

// historyHasSecret reports whether the commits from since to tip bring a secret, in a file or in a message.
func (c *committing) historyHasSecret(ctx context.Context, tip, since string) (bool, error) {
	owners, err := resolve(ctx, c.g, c.Project, "HEAD")
	if err != nil {
		return false, err
	}
	g := c.g.WithEnv("GIT_NO_REPLACE_OBJECTS=1")
	messages, err := g.Run(ctx, c.Repo, "rev-list", "--format=%B", "--ignore-missing", tip, "--not", since, owners, "--remotes", "--")
	if err != nil {
		return false, err
	}
	if len(c.start.Secrets.InFile(messages)) > 0 {
		return true, nil
	}
	edits, err := editsIn(ctx, g, c.Repo, tip, since, owners, "--remotes")
	if err != nil {
		return false, err
	}
	paths, err := c.secretPaths(ctx, edits, since)
	return len(paths) > 0, err
}

// holdSecrets takes the files that bring a secret out of the index, and reports them.
func (c *committing) holdSecrets(ctx context.Context, tip string) error {
	staged, err := c.filters.runner(c.g).Run(ctx, c.Repo, "write-tree")
	if err != nil {
		return err
	}
	edits, err := diffTree(ctx, c.g, c.Repo, tip, staged)
	if err != nil {
		return err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return slices.Contains(c.start.Released, e.path) })
	held, err := c.secretPaths(ctx, edits, tip)
	if err != nil {
		return err
	}
	entries := map[string]entry{}
	for _, e := range edits {
		if held[e.path] {
			entries[e.path] = e.old
			c.report.Held = append(c.report.Held, e.path)
		}
	}
	return setEntries(ctx, c.g, c.Repo, entries)
}

// secretPaths returns the paths at which some edits bring a secret that is neither in a commit nor in the owner's HEAD.
func (c *committing) secretPaths(ctx context.Context, edits []edit, commit string) (map[string]bool, error) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return !e.new.isFile() || e.new.id == e.old.id })
	if len(edits) == 0 {
		return nil, nil
	}
	project := []string{commit}
	owners, err := resolve(ctx, c.g, c.Project, "HEAD")
	if err != nil {
		return nil, err
	}
	if owners != commit && Has(ctx, c.g, c.Repo, owners) {
		project = append(project, owners)
	}
	held, err := c.newKeyFiles(ctx, edits, project)
	if err != nil {
		return nil, err
	}
	pathsOfSecret := map[string][]string{}
	err = c.eachContent(ctx, edits, func(e edit, content string) {
		for _, secret := range c.start.Secrets.InFile(content) {
			pathsOfSecret[secret] = append(pathsOfSecret[secret], e.path)
		}
	})
	if err != nil {
		return nil, err
	}
	old, err := c.alreadyIn(ctx, project, slices.Sorted(maps.Keys(pathsOfSecret)))
	if err != nil {
		return nil, err
	}
	for secret, paths := range pathsOfSecret {
		if strings.Contains(old, secret) {
			continue
		}
		for _, path := range paths {
			held[path] = true
		}
	}
	return held, nil
}

// newKeyFiles returns the added files that have a key file's name, such as .env.local. It passes
// over one that is stored encrypted, and one that some commits have at that path or with that content.
func (c *committing) newKeyFiles(ctx context.Context, edits []edit, commits []string) (map[string]bool, error) {
	found := map[string]bool{}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.old.isFile() || !blob.IsKeyFile(e.path) })
	if len(edits) == 0 {
		return found, nil
	}
	filterOf, err := c.filters.ofPaths(ctx, c.g, c.Project, pathsOf(edits))
	if err != nil {
		return nil, err
	}
	paths, ids := map[string]bool{}, map[string]bool{}
	for _, commit := range commits {
		lines, err := c.g.List(ctx, c.Repo, "ls-tree", "-r", "-z", commit)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			fields, path, _ := strings.Cut(line, "\t")
			paths[path], ids[strings.Fields(fields)[2]] = true, true
		}
	}
	for _, e := range edits {
		encrypted := filterOf[e.path] != "" && mayDecrypt(c.filters.byName[filterOf[e.path]])
		if !encrypted && !paths[e.path] && !ids[e.new.id] {
			found[e.path] = true
		}
	}
	return found, nil
}

// alreadyIn returns those of some secrets that the files of some commits have, as lines.
func (c *committing) alreadyIn(ctx context.Context, commits, secrets []string) (string, error) {
	if len(secrets) == 0 {
		return "", nil
	}
	patterns := strings.NewReader(strings.Join(secrets[:min(len(secrets), maxLookedUp)], "\n") + "\n")
	args := []string{"grep", "--fixed-strings", "--text", "--only-matching", "-h", "--no-color", "--no-line-number", "--no-column", "-f", "-"}
	found, err := c.g.Fed(patterns).Run(ctx, c.Repo, slices.Concat(args, commits, []string{"--"})...)
	if git.FoundNothing(err) {
		return "", nil
	}
	return found, err
}

// eachContent gives what each of some edits leaves in its file, as it would be published.
func (c *committing) eachContent(ctx context.Context, edits []edit, give func(edit, string)) error {
	sizes, err := c.g.Fed(idsOf(edits)).Run(ctx, c.Repo, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	var batch []edit
	var batchSize int
	for i, line := range strings.Split(sizes, "\n") {
		size, err := strconv.Atoi(line)
		if err != nil {
			return fmt.Errorf("cannot read %s: %s", edits[i].path, line)
		}
		if size > maxScanned {
			continue
		}
		if batchSize+size > maxScanned {
			if err := c.readBatch(ctx, batch, give); err != nil {
				return err
			}
			batch, batchSize = nil, 0
		}
		batch, batchSize = append(batch, edits[i]), batchSize+size
	}
	return c.readBatch(ctx, batch, give)
}

func idsOf(edits []edit) io.Reader {
	var ids strings.Builder
	for _, e := range edits {
		ids.WriteString(e.new.id + "\n")
	}
	return strings.NewReader(ids.String())
}

func (c *committing) readBatch(ctx context.Context, edits []edit, give func(edit, string)) error {
	out, err := c.g.Fed(idsOf(edits)).Read(ctx, c.Repo, math.MaxInt, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	// Each comes as its size and its content, each followed by a line break.
	rest := string(out)
	for _, e := range edits {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			return fmt.Errorf("cannot read %s: %s", e.path, header)
		}
		content := body[:size]
		rest = body[size+1:]
		give(e, content)
		if strings.HasPrefix(content, pointerStart) {
			// A push sends what an LFS pointer stands for.
			give(e, c.readSmallFile(e.path, maxScanned))
		}
	}
	return nil
}

// readSmallFile returns an ordinary file of the tree that has at most some bytes, or else "".
func (t Tree) readSmallFile(name string, most int64) string {
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > most {
		return ""
	}
	content, err := io.ReadAll(io.LimitReader(file, most))
	if err != nil {
		return ""
	}
	return string(content)
}

// WithUntracked returns some entries of Loose, and those that some paths have if they are untracked.
func WithUntracked(keys, paths []string) []string {
	all := slices.Clone(keys)
	for _, path := range paths {
		all = append(all, looseKey(untracked, path))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// maxKeyFile is the largest file that KeyFiles reads.
const maxKeyFile = 64 << 10

// KeyFiles returns the contents of those loose files that have a key file's name, such as the .env that the tree was given.
func (t Tree) KeyFiles(loose ...Loose) []string {
	var contents []string
	for _, files := range loose {
		for key := range files {
			_, path := splitLooseKey(key)
			if blob.IsKeyFile(path) {
				contents = append(contents, t.readSmallFile(path, maxKeyFile))
			}
		}
	}
	return contents
}
